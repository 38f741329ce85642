// Reads and writes the bits of BC7 blocks, in all eight modes.
#include "codecs/bc7.hpp"

#include <algorithm>
#include <bit>

#include "texture/codec.hpp"

namespace kiln::offline {
namespace bc7 {
namespace {

/// The first byte must not be zero.
Block unpack(const char* bytes) {
    bptc::BitReader bits(bytes);
    Block block{.mode = static_cast<unsigned>(std::countr_zero(static_cast<std::uint8_t>(bytes[0])))};
    const Mode& mode = modes[block.mode];
    bits.take(block.mode + 1);
    block.partition = bits.take(mode.partition_bits);
    block.rotation = bits.take(mode.rotation_bits);
    block.selector = bits.take(mode.selector_bits);
    const std::span<Texel> endpoints(block.endpoints.data(), 2 * mode.subsets);
    for (std::size_t k = 0; k < 4; ++k) {
        for (Texel& endpoint : endpoints)
            endpoint[k] = static_cast<std::uint8_t>(bits.take(k == alpha_channel ? mode.alpha_bits : mode.color_bits));
    }
    const unsigned p_size = mode.p_bits == PBits::none ? 0 : 1;
    unsigned p_bit = 0;
    for (std::size_t i = 0; i < endpoints.size(); ++i) {
        if (mode.p_bits == PBits::each_endpoint || i % 2 == 0) p_bit = bits.take(p_size);
        for (std::size_t k = 0; k < 4; ++k) {
            const unsigned precision = mode.precision(k), value = unsigned{endpoints[i][k]} << p_size | p_bit;
            endpoints[i][k] = precision == 0 ? std::uint8_t{255} : widened(value, precision);
        }
    }
    block.color_indices = bits.take_indices(mode.first_index_bits, {mode.subsets, block.partition});
    if (mode.second_index_bits != 0) block.alpha_indices = bits.take_indices(mode.second_index_bits, {});
    if (block.selector != 0) std::swap(block.color_indices, block.alpha_indices);
    return block;
}

/// Gives each channel 16 bits, so that one multiplication serves all four.
std::uint64_t spread(const Texel& texel) {
    return texel[0] | std::uint64_t{texel[1]} << 16 | std::uint64_t{texel[2]} << 32 | std::uint64_t{texel[3]} << 48;
}

Texel mixed(std::uint64_t from, std::uint64_t to, int share) {
    const auto part = static_cast<std::uint64_t>(share);
    std::uint64_t sum = (from * (64 - part) + to * part + 0x0020002000200020) >> 6 & 0x00FF00FF00FF00FF;
    sum |= sum >> 8;
    return std::bit_cast<Texel>(static_cast<std::uint32_t>((sum & 0xFFFF) | (sum >> 16 & 0xFFFF0000)));
}

void decode(const Block& block, std::span<Texel, 16> texels) {
    const Mode& mode = modes[block.mode];
    const bptc::Partition partition{mode.subsets, block.partition};
    std::array<std::uint64_t, 6> endpoints{};
    std::ranges::transform(block.endpoints, endpoints.begin(), spread);
    const unsigned color_bits = mode.color_index_bits(block.selector),
                   alpha_bits = mode.alpha_index_bits(block.selector);
    for (unsigned i = 0; i < 16; ++i) {
        const unsigned first = 2 * partition.subset_of(i);
        texels[i] = mixed(endpoints[first], endpoints[first + 1],
                          bptc::weight(color_bits, bptc::index_at(block.color_indices, i)));
    }
    if (alpha_bits == 0) return;
    for (unsigned i = 0; i < 16; ++i) {
        const int alpha = bptc::interpolate(block.endpoints[0][alpha_channel], block.endpoints[1][alpha_channel],
                                            bptc::weight(alpha_bits, bptc::index_at(block.alpha_indices, i)));
        texels[i][alpha_channel] = static_cast<std::uint8_t>(alpha);
        std::swap(texels[i][alpha_channel], texels[i][rotated_channel(block.rotation)]);
    }
}

/// Orders each pair of endpoints as its anchor needs.
void orient(Block& block) {
    const Mode& mode = modes[block.mode];
    const unsigned turned =
        bptc::orient(block.color_indices, mode.color_index_bits(block.selector), {mode.subsets, block.partition});
    for (unsigned subset = 0; subset < mode.subsets; ++subset) {
        if ((turned >> subset & 1) != 0) std::swap(block.endpoints[2 * subset], block.endpoints[2 * subset + 1]);
    }
    const unsigned alpha_bits = mode.alpha_index_bits(block.selector);
    if (alpha_bits != 0 && bptc::orient(block.alpha_indices, alpha_bits, {}) != turned)
        std::swap(block.endpoints[0][alpha_channel], block.endpoints[1][alpha_channel]);
}

}  // namespace

void pack(Block block, char* bytes) {
    orient(block);
    const Mode& mode = modes[block.mode];
    bptc::BitWriter bits;
    bits.put(1U << block.mode, block.mode + 1);
    bits.put(block.partition, mode.partition_bits);
    bits.put(block.rotation, mode.rotation_bits);
    bits.put(block.selector, mode.selector_bits);
    const std::span<const Texel> endpoints(block.endpoints.data(), 2 * mode.subsets);
    for (std::size_t k = 0; k < 4; ++k) {
        const unsigned size = k == alpha_channel ? mode.alpha_bits : mode.color_bits;
        for (const Texel& endpoint : endpoints) bits.put(unsigned{endpoint[k]} >> (8 - size), size);
    }
    if (mode.p_bits != PBits::none) {
        for (std::size_t i = 0; i < endpoints.size(); i += mode.p_bits == PBits::each_subset ? 2 : 1)
            bits.put(unsigned{endpoints[i][0]} >> (7 - mode.color_bits), 1);
    }
    if (block.selector != 0) std::swap(block.color_indices, block.alpha_indices);
    bits.put_indices(block.color_indices, mode.first_index_bits, {mode.subsets, block.partition});
    if (mode.second_index_bits != 0) bits.put_indices(block.alpha_indices, mode.second_index_bits, {});
    bits.store(bytes);
}

}  // namespace bc7

void decode_bc7(std::span<const char> blocks, std::span<Texel> texels) {
    for (std::size_t i = 0; i < texels.size() / 16; ++i) {
        const char* bytes = &blocks[i * bptc::block_bytes];
        const std::span<Texel, 16> block = texels.subspan(16 * i).first<16>();
        if (bytes[0] == 0) {
            std::ranges::fill(block, Texel{});  // The reserved mode.
        } else {
            bc7::decode(bc7::unpack(bytes), block);
        }
    }
}

}  // namespace kiln::offline
