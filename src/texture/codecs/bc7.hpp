// The fields of a BC7 block, apart from how its bits hold them.
#pragma once

#include <optional>
#include <span>

#include "codecs/bptc.hpp"
#include "codecs/widened.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline::bc7 {

/// A P-bit is a further, lowest bit that all channels of an endpoint have in common.
enum class PBits : std::uint8_t { none, each_subset, each_endpoint };

struct Mode {
    unsigned subsets, partition_bits, rotation_bits, selector_bits;
    unsigned color_bits, alpha_bits;  ///< Without the P-bit.
    PBits p_bits;
    unsigned first_index_bits, second_index_bits;

    /// Returns the bits of an endpoint's channel, with the P-bit. The channel is not stored if that is zero.
    unsigned precision(std::size_t channel) const {
        const unsigned bits = channel == alpha_channel ? alpha_bits : color_bits;
        return bits != 0 && p_bits != PBits::none ? bits + 1 : bits;
    }
    unsigned color_index_bits(unsigned selector) const { return selector != 0 ? second_index_bits : first_index_bits; }
    /// Zero if alpha has no indices of its own.
    unsigned alpha_index_bits(unsigned selector) const { return selector != 0 ? first_index_bits : second_index_bits; }
};

inline constexpr std::array<Mode, 8> modes{{
    {3, 4, 0, 0, 4, 0, PBits::each_endpoint, 3, 0},
    {2, 6, 0, 0, 6, 0, PBits::each_subset, 3, 0},
    {3, 6, 0, 0, 5, 0, PBits::none, 2, 0},
    {2, 6, 0, 0, 7, 0, PBits::each_endpoint, 2, 0},
    {1, 0, 2, 1, 5, 6, PBits::none, 2, 3},
    {1, 0, 2, 0, 7, 8, PBits::none, 2, 2},
    {1, 0, 0, 0, 7, 7, PBits::each_endpoint, 4, 0},
    {2, 6, 0, 0, 5, 5, PBits::each_endpoint, 2, 0},
}};

/// Returns the channel that changes places with alpha.
inline std::size_t rotated_channel(unsigned rotation) {
    return (rotation + 3) % 4;
}

struct Block {
    unsigned mode = 0, partition = 0, rotation = 0, selector = 0;
    /// Two for each subset, widened to eight bits, with their channels rotated.
    std::array<Texel, 6> endpoints = {};
    bptc::Indices color_indices = 0, alpha_indices = 0;
};

/// Writes a block's 16 bytes. Its endpoints may be in either order.
void pack(Block block, char* bytes);

/// Returns a block that decodes to just these texels, if they have one colour, or two that a mode can hold.
std::optional<Block> exact_block(std::span<const Texel, 16> texels);

}  // namespace kiln::offline::bc7
