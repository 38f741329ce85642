// What BC6H and BC7 have in common. The tables are those of Khronos's ARB_texture_compression_bptc.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace kiln::offline::bptc {

inline constexpr std::size_t block_bytes = 16;

/// For one, two and three subsets: each texel's subset in two bits, the first texel lowest.
inline constexpr std::array<std::array<std::uint32_t, 64>, 3> partitions{{
    {},
    {0x50505050, 0x40404040, 0x54545454, 0x54505040, 0x50404000, 0x55545450, 0x55545040, 0x54504000,
     0x50400000, 0x55555450, 0x55544000, 0x54400000, 0x55555440, 0x55550000, 0x55555500, 0x55000000,
     0x55150100, 0x00004054, 0x15010000, 0x00405054, 0x00004050, 0x15050100, 0x05010000, 0x40505054,
     0x00404050, 0x05010100, 0x14141414, 0x05141450, 0x01155440, 0x00555500, 0x15014054, 0x05414150,
     0x44444444, 0x55005500, 0x11441144, 0x05055050, 0x05500550, 0x11114444, 0x41144114, 0x44111144,
     0x15055054, 0x01055040, 0x05041050, 0x05455150, 0x14414114, 0x50050550, 0x41411414, 0x00141400,
     0x00041504, 0x00105410, 0x10541000, 0x04150400, 0x50410514, 0x41051450, 0x05415014, 0x14054150,
     0x41050514, 0x41505014, 0x40011554, 0x54150140, 0x50505500, 0x00555050, 0x15151010, 0x54540404},
    {0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
     0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
     0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
     0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
     0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
     0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
     0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
     0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254},
}};

/// How a block's texels are shared among its lines of colours.
struct Partition {
    unsigned subsets = 1, number = 0;

    constexpr unsigned subset_of(unsigned texel) const { return partitions[subsets - 1][number] >> (2 * texel) & 3; }

    /// Returns the texel of a subset whose index is stored without its highest bit, which must be zero.
    unsigned anchor(unsigned subset) const {
        static constexpr std::array<std::array<std::uint8_t, 64>, 3> anchors{{
            {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
             8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
             2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15},
            {3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
             6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
             15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3},
            {15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
             15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
             3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8},
        }};
        return subset == 0 ? 0 : anchors[subsets + subset - 3][number];
    }

    /// Returns a bit for each texel that is an anchor.
    unsigned anchor_mask() const {
        unsigned mask = 1;
        for (unsigned subset = 1; subset < subsets; ++subset) mask |= 1U << anchor(subset);
        return mask;
    }
};

/// Returns the second endpoint's share in 64ths, for an index of two to four bits.
inline int weight(unsigned index_bits, unsigned index) {
    static constexpr std::array<std::array<std::uint8_t, 16>, 3> weights{{
        {0, 21, 43, 64},
        {0, 9, 18, 27, 37, 46, 55, 64},
        {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
    }};
    return weights[index_bits - 2][index];
}

inline int interpolate(int from, int to, int share) {
    return (from * (64 - share) + to * share + 32) >> 6;
}

/// A block's sixteen indices, in four bits each whatever their size, the first texel lowest.
using Indices = std::uint64_t;

inline unsigned index_at(Indices indices, unsigned texel) {
    return static_cast<unsigned>(indices >> (4 * texel) & 15);
}

/// Makes the indices of each subset count from the other endpoint if its anchor needs that. Returns a bit for each
/// such subset, whose endpoints the caller must swap.
inline unsigned orient(Indices& indices, unsigned index_bits, Partition partition) {
    unsigned turned = 0;
    for (unsigned subset = 0; subset < partition.subsets; ++subset)
        turned |= index_at(indices, partition.anchor(subset)) >> (index_bits - 1) << subset;
    Indices flips = 0;
    for (unsigned texel = 0; texel < 16; ++texel)
        flips |= Indices{turned >> partition.subset_of(texel) & 1} << (4 * texel);
    indices ^= flips * ((1U << index_bits) - 1);
    return turned;
}

/// Reads a block's fields, from its lowest bit up.
class BitReader {
public:
    explicit BitReader(const char* block) {
        std::memcpy(&low_, block, sizeof low_);
        std::memcpy(&high_, block + sizeof low_, sizeof high_);
    }

    /// `count` is below 64.
    std::uint64_t take_long(unsigned count) {
        const std::uint64_t value = low_ & ((std::uint64_t{1} << count) - 1);
        low_ = low_ >> count | high_ << 1 << (63 - count);
        high_ >>= count;
        return value;
    }

    unsigned take(unsigned count) { return static_cast<unsigned>(take_long(count)); }

    Indices take_indices(unsigned index_bits, Partition partition) {
        std::uint64_t packed = take_long(16 * index_bits - partition.subsets);
        const unsigned anchors = partition.anchor_mask();
        Indices indices = 0;
        for (unsigned texel = 0; texel < 16; ++texel) {
            const unsigned count = index_bits - (anchors >> texel & 1);
            indices |= (packed & ((1U << count) - 1)) << (4 * texel);
            packed >>= count;
        }
        return indices;
    }

private:
    std::uint64_t low_ = 0, high_ = 0;
};

/// Collects a block's fields, from its lowest bit up. They must add up to 128 bits.
class BitWriter {
public:
    /// Appends the lowest `count` bits of `value`. `count` is below 64.
    void put(std::uint64_t value, unsigned count) {
        low_ = low_ >> count | high_ << 1 << (63 - count);
        high_ = high_ >> count | value << 1 << (63 - count);
    }

    /// The indices must have been through orient().
    void put_indices(Indices indices, unsigned index_bits, Partition partition) {
        const unsigned anchors = partition.anchor_mask();
        std::uint64_t packed = 0;
        unsigned count = 0;
        for (unsigned texel = 0; texel < 16; ++texel) {
            packed |= std::uint64_t{index_at(indices, texel)} << count;
            count += index_bits - (anchors >> texel & 1);
        }
        put(packed, count);
    }

    void store(char* block) const {
        std::memcpy(block, &low_, sizeof low_);
        std::memcpy(block + sizeof low_, &high_, sizeof high_);
    }

private:
    std::uint64_t low_ = 0, high_ = 0;
};

}  // namespace kiln::offline::bptc
