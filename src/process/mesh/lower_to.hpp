#pragma once

#include <atomic>
#include <cstdint>

namespace kiln::offline {

/// Sets `shared` to the lesser of itself and `value`. Tasks may do so at the same time.
inline void lower_to(std::uint32_t& shared, std::uint32_t value) {
    const std::atomic_ref<std::uint32_t> lowest(shared);
    std::uint32_t seen = lowest.load(std::memory_order_relaxed);
    while (value < seen && !lowest.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
}

}  // namespace kiln::offline
