#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <span>

#include "base/parallel.hpp"
#include "mesh/group_by.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {

inline std::uint64_t hash_in(std::uint64_t hash, std::uint32_t word) {
    return (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15;
}

template <glm::length_t Size>
std::uint64_t hash_in(std::uint64_t hash, const glm::vec<Size, float>& value) {
    // Adding zero turns -0 into 0, which it equals.
    for (glm::length_t i = 0; i < Size; ++i) hash = hash_in(hash, std::bit_cast<std::uint32_t>(value[i] + 0.0F));
    return hash;
}

/// Items dealt into parts by hash, each small enough for a table in the cache of one core.
class HashParts {
public:
    struct Item {
        std::uint32_t hash, index;
    };

    explicit HashParts(std::size_t count);

    /// Takes the hashes of one block of default_grain items. Tasks may add different blocks at the same time.
    void add_block(std::size_t begin, std::span<const std::uint32_t> hashes);

    /// For each item that equals an earlier one, sets firsts[item] to the lowest such.
    void find_equal(const std::function<bool(std::uint32_t, std::uint32_t)>& equal, std::span<std::uint32_t> firsts);

private:
    std::size_t part_count() const { return std::size_t{1} << part_bits_; }

    unsigned part_bits_;
    Buffer<Item> items_;            ///< By block, then by part.
    Buffer<std::uint32_t> starts_;  ///< For each block, where each part begins in `items_`, and where the last ends.
};

/// Returns, for each item below `count`, the lowest item that equals it. hash(i) must be made with hash_in().
template <class Hash, class Equal>
Buffer<std::uint32_t> first_equal(std::size_t count, const Hash& hash, const Equal& equal) {
    Buffer<std::uint32_t> result(count);
    HashParts parts(count);
    parallel_blocks(count, default_grain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) result[i] = static_cast<std::uint32_t>(hash(i) >> 32);
        parts.add_block(begin, {&result[begin], end - begin});
        for (std::size_t i = begin; i < end; ++i) result[i] = static_cast<std::uint32_t>(i);
    });
    parts.find_equal(std::cref(equal), result);
    return result;
}

}  // namespace kiln::offline
