#pragma once

#include <atomic>
#include <cstdint>

#include "gltf/json.hpp"

namespace kiln::offline::gltf {

/// Limits how much data an import may produce, in proportion to its input. Many accessors can share the same bytes, or
/// have none, so without a limit a small file could demand any amount of memory.
class Budget {
public:
    explicit Budget(std::uint64_t source_size) : input_size_(source_size) {}

    /// Raises the limit for an external file that has been read.
    void add_input(std::uint64_t bytes) { input_size_ += bytes; }
    /// The size in bytes of the source and of the external files read so far.
    std::uint64_t input_size() const { return input_size_; }

    /// Counts numbers that are about to be allocated for the value `cause`, and throws if the total passes the limit.
    /// A name counts as a number for each byte, and a record as about a number for every four bytes. Thread-safe.
    void charge(const Json& cause, std::uint64_t numbers) {
        constexpr std::uint64_t base = 1 << 24, per_input_byte = 64;
        const std::uint64_t total = charged_ += numbers;
        if (total <= base + per_input_byte * input_size_) return;
        cause.fail(Code::too_large, "brings the file to {} numbers, which its {} bytes cannot back", total,
                   input_size_);
    }

private:
    std::uint64_t input_size_;
    std::atomic<std::uint64_t> charged_ = 0;
};

}  // namespace kiln::offline::gltf
