#pragma once

#include <atomic>
#include <span>

#include "base/parallel.hpp"

namespace kiln::offline {

/// Counts the values that pass a cheap test, in parallel, with a loop that vectorises.
template <class T, class Test>
std::size_t count_where(std::span<const T> values, const Test& test) {
    std::atomic<std::size_t> total = 0;
    parallel_blocks(values.size(), 8 * default_grain, [&](std::size_t begin, std::size_t end) {
        unsigned count = 0;
        for (const T value : values.subspan(begin, end - begin)) count += test(value) ? 1U : 0U;
        total += count;
    });
    return total;
}

}  // namespace kiln::offline
