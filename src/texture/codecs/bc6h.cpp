// Reads and writes the bits of BC6H blocks, in all fourteen modes.
#include "codecs/bc6h.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "texture/codec.hpp"

namespace kiln::offline {
namespace bc6h {
namespace {

/// Consecutive bits of one channel of one endpoint.
struct Field {
    std::uint8_t endpoint, channel, first, count;
};

struct Mode {
    unsigned number, subsets, endpoint_bits;
    std::array<unsigned, 3> other_bits;  ///< Of each endpoint but the first. If fewer, they hold a difference from it.
    std::array<Field, 24> fields = {};

    /// `layout` lists what follows the mode's number, as ARB_texture_compression_bptc does: "g2:3-0" is bits 3 to 0
    /// of the third endpoint's green, and a rising range is stored in reverse.
    constexpr Mode(unsigned mode, unsigned subset_count, unsigned bits, std::array<unsigned, 3> others,
                   std::string_view layout)
        : number(mode), subsets(subset_count), endpoint_bits(bits), other_bits(others) {
        std::size_t at = 0, count = 0;
        const auto take_number = [&] {
            std::uint8_t value = 0;
            for (++at; at < layout.size() && layout[at] >= '0' && layout[at] <= '9'; ++at)
                value = static_cast<std::uint8_t>(10 * value + layout[at] - '0');
            return value;
        };
        for (; at < layout.size(); ++at) {
            const auto channel = static_cast<std::uint8_t>(layout[at] == 'r' ? 0 : layout[at] == 'g' ? 1 : 2);
            const std::uint8_t endpoint = take_number(), left = take_number();
            std::uint8_t right = at < layout.size() && layout[at] == '-' ? take_number() : left;
            for (; right > left; --right) fields[count++] = {endpoint, channel, right, 1};
            fields[count++] = {endpoint, channel, right, static_cast<std::uint8_t>(left - right + 1)};
        }
    }

    bool has_differences() const { return other_bits[0] < endpoint_bits; }
};

constexpr std::array<Mode, 14> modes{{
    {0,
     2,
     10,
     {5, 5, 5},
     "g2:4 b2:4 b3:4 r0:9-0 g0:9-0 b0:9-0 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:4-0 b3:2 r3:4-0 "
     "b3:3"},
    {1,
     2,
     7,
     {6, 6, 6},
     "g2:5 g3:4 g3:5 r0:6-0 b3:0 b3:1 b2:4 g0:6-0 b2:5 b3:2 g2:4 b0:6-0 b3:3 b3:5 b3:4 r1:5-0 g2:3-0 g1:5-0 g3:3-0 "
     "b1:5-0 b2:3-0 r2:5-0 r3:5-0"},
    {2,
     2,
     11,
     {5, 4, 4},
     "r0:9-0 g0:9-0 b0:9-0 r1:4-0 r0:10 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:3-0 b0:10 b3:1 b2:3-0 r2:4-0 b3:2 r3:4-0 "
     "b3:3"},
    {6,
     2,
     11,
     {4, 5, 4},
     "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 g3:4 g2:3-0 g1:4-0 g0:10 g3:3-0 b1:3-0 b0:10 b3:1 b2:3-0 r2:3-0 b3:0 b3:2 "
     "r3:3-0 g2:4 b3:3"},
    {10,
     2,
     11,
     {4, 4, 5},
     "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 b2:4 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:4-0 b0:10 b2:3-0 r2:3-0 b3:1 b3:2 "
     "r3:3-0 b3:4 b3:3"},
    {14,
     2,
     9,
     {5, 5, 5},
     "r0:8-0 b2:4 g0:8-0 g2:4 b0:8-0 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:4-0 b3:2 r3:4-0 "
     "b3:3"},
    {18,
     2,
     8,
     {6, 5, 5},
     "r0:7-0 g3:4 b2:4 g0:7-0 b3:2 g2:4 b0:7-0 b3:3 b3:4 r1:5-0 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:5-0 "
     "r3:5-0"},
    {22,
     2,
     8,
     {5, 6, 5},
     "r0:7-0 b3:0 b2:4 g0:7-0 g2:5 g2:4 b0:7-0 g3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:5-0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:4-0 "
     "b3:2 r3:4-0 b3:3"},
    {26,
     2,
     8,
     {5, 5, 6},
     "r0:7-0 b3:1 b2:4 g0:7-0 b2:5 g2:4 b0:7-0 b3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:5-0 b2:3-0 r2:4-0 "
     "b3:2 r3:4-0 b3:3"},
    {30,
     2,
     6,
     {6, 6, 6},
     "r0:5-0 g3:4 b3:0 b3:1 b2:4 g0:5-0 g2:5 b2:5 b3:2 g2:4 b0:5-0 g3:5 b3:3 b3:5 b3:4 r1:5-0 g2:3-0 g1:5-0 g3:3-0 "
     "b1:5-0 b2:3-0 r2:5-0 r3:5-0"},
    {3, 1, 10, {10, 10, 10}, "r0:9-0 g0:9-0 b0:9-0 r1:9-0 g1:9-0 b1:9-0"},
    {7, 1, 11, {9, 9, 9}, "r0:9-0 g0:9-0 b0:9-0 r1:8-0 r0:10 g1:8-0 g0:10 b1:8-0 b0:10"},
    {11, 1, 12, {8, 8, 8}, "r0:9-0 g0:9-0 b0:9-0 r1:7-0 r0:10-11 g1:7-0 g0:10-11 b1:7-0 b0:10-11"},
    {15, 1, 16, {4, 4, 4}, "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10-15 g1:3-0 g0:10-15 b1:3-0 b0:10-15"},
}};

int sign_extended(int value, unsigned bits) {
    return value << (32 - bits) >> (32 - bits);
}

/// Returns an endpoint's channel on the scale of 16 bits.
int unquantised(int value, unsigned bits, bool is_signed) {
    if (is_signed) value = sign_extended(value, bits);
    if (bits == 16 || value == 0) return value;
    const int magnitude = std::abs(value), highest = (1 << (is_signed ? bits - 1 : bits)) - 1;
    const int result = magnitude < highest ? ((magnitude << 15) + 0x4000) >> (bits - 1) : is_signed ? 0x7FFF : 0xFFFF;
    return value < 0 ? -result : result;
}

std::uint16_t as_half(int value, bool is_signed) {
    return static_cast<std::uint16_t>(std::abs(value) * 31 >> (is_signed ? 5 : 6) | (value < 0 ? 0x8000 : 0));
}

void decode(const char* bytes, bool is_signed, std::span<HalfTexel, 16> texels) {
    bptc::BitReader bits(bytes);
    const unsigned number = bits.take((bytes[0] & 2) == 0 ? 2 : 5);
    const auto mode = std::ranges::find(modes, number, &Mode::number);
    if (mode == modes.end()) {
        std::ranges::fill(texels, HalfTexel{});  // A reserved mode.
        return;
    }
    std::array<std::array<int, 3>, 4> endpoints{};
    for (const Field& field : mode->fields)
        endpoints[field.endpoint][field.channel] |= static_cast<int>(bits.take(field.count) << field.first);
    const bptc::Partition partition{mode->subsets, bits.take(mode->subsets == 2 ? 5 : 0)};
    const bptc::Indices indices = bits.take_indices(index_bits(mode->subsets), partition);
    for (std::size_t i = 2 * mode->subsets; i-- > 0;) {
        for (std::size_t k = 0; k < 3; ++k) {
            int& value = endpoints[i][k];
            if (i != 0 && mode->has_differences())
                value =
                    (endpoints[0][k] + sign_extended(value, mode->other_bits[k])) & ((1 << mode->endpoint_bits) - 1);
            value = unquantised(value, mode->endpoint_bits, is_signed);
        }
    }
    for (unsigned i = 0; i < 16; ++i) {
        const unsigned first = 2 * partition.subset_of(i);
        const int share = bptc::weight(index_bits(mode->subsets), bptc::index_at(indices, i));
        for (std::size_t k = 0; k < 3; ++k)
            texels[i][k] = as_half(bptc::interpolate(endpoints[first][k], endpoints[first + 1][k], share), is_signed);
    }
}

void decode_all(std::span<const char> blocks, bool is_signed, std::span<HalfTexel> texels) {
    for (std::size_t i = 0; i < texels.size() / 16; ++i)
        decode(&blocks[i * bptc::block_bytes], is_signed, texels.subspan(16 * i).first<16>());
}

void decode_all(std::span<const char> blocks, bool is_signed, std::span<Texel> texels) {
    std::array<HalfTexel, 16> block{};
    for (std::size_t i = 0; i < texels.size() / 16; ++i) {
        decode(&blocks[i * bptc::block_bytes], is_signed, block);
        std::ranges::transform(block, &texels[16 * i], to_srgb8);
    }
}

bool holds(const Mode& mode, const Block& block) {
    if (mode.subsets != block.partition.subsets || mode.endpoint_bits != block.endpoint_bits) return false;
    for (std::size_t i = 1; mode.has_differences() && i < 2 * mode.subsets; ++i) {
        for (std::size_t k = 0; k < 3; ++k) {
            const int difference = sign_extended(block.endpoints[i][k] - block.endpoints[0][k], mode.endpoint_bits);
            if (difference != sign_extended(difference, mode.other_bits[k])) return false;
        }
    }
    return true;
}

}  // namespace

bool pack(Block block, char* bytes) {
    const unsigned subsets = block.partition.subsets;
    const unsigned turned = bptc::orient(block.indices, index_bits(subsets), block.partition);
    for (unsigned subset = 0; subset < subsets; ++subset) {
        if ((turned >> subset & 1) != 0) std::swap(block.endpoints[2 * subset], block.endpoints[2 * subset + 1]);
    }
    const auto mode = std::ranges::find_if(modes, [&](const Mode& each) { return holds(each, block); });
    if (mode == modes.end()) return false;
    bptc::BitWriter bits;
    bits.put(mode->number, mode->number < 2 ? 2 : 5);
    for (const Field& field : mode->fields) {
        const int base = field.endpoint != 0 && mode->has_differences() ? block.endpoints[0][field.channel] : 0;
        bits.put(static_cast<unsigned>(block.endpoints[field.endpoint][field.channel] - base) >> field.first,
                 field.count);
    }
    bits.put(block.partition.number, subsets == 2 ? 5 : 0);
    bits.put_indices(block.indices, index_bits(subsets), block.partition);
    bits.store(bytes);
    return true;
}

}  // namespace bc6h

void decode_bc6h(std::span<const char> blocks, std::span<HalfTexel> texels) {
    bc6h::decode_all(blocks, false, texels);
}

void decode_bc6h_signed(std::span<const char> blocks, std::span<HalfTexel> texels) {
    bc6h::decode_all(blocks, true, texels);
}

void decode_bc6h_as_srgb(std::span<const char> blocks, std::span<Texel> texels) {
    bc6h::decode_all(blocks, false, texels);
}

void decode_bc6h_signed_as_srgb(std::span<const char> blocks, std::span<Texel> texels) {
    bc6h::decode_all(blocks, true, texels);
}

}  // namespace kiln::offline
