#pragma once

#include <cstdint>
#include <span>

namespace kiln::offline {

/// XXH3, 64 bits.
std::uint64_t hash_bytes(std::span<const char> bytes);

}  // namespace kiln::offline
