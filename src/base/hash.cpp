#include "base/hash.hpp"

#include <vector>

#include "base/parallel.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kiln::offline {

std::uint64_t hash_bytes(std::span<const char> bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

std::uint64_t hash_of_blocks(std::span<const std::uint64_t> hashes) {
    return XXH3_64bits(hashes.data(), hashes.size_bytes());
}

std::uint64_t hash_content(std::span<const char> bytes) {
    std::vector<std::uint64_t> hashes(block_count(bytes.size(), hash_block_size));
    parallel_blocks(bytes.size(), 256 * hash_block_size, [&](std::size_t begin, std::size_t end) {
        for (; begin < end; begin += hash_block_size) {
            hashes[begin / hash_block_size] = hash_bytes(bytes.subspan(begin, std::min(hash_block_size, end - begin)));
        }
    });
    return hash_of_blocks(hashes);
}

}  // namespace kiln::offline
