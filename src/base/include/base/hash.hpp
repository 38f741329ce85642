#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::offline {

/// XXH3, 64 bits.
std::uint64_t hash_bytes(std::span<const char> bytes);

/// A file's hash is that of its blocks' hashes, so the blocks can be hashed in any order, each while it is in the
/// processor's cache for another reason.
inline constexpr std::size_t hash_block_size = std::size_t{16} << 10;
std::uint64_t hash_of_blocks(std::span<const std::uint64_t> hashes);
std::uint64_t hash_content(std::span<const char> bytes);

}  // namespace kiln::offline
