// Encodes blocks of one or two colours without error. Fitting a line would round their endpoints, but a colour that
// no endpoint can hold often lies on a step between two that can.
#include <algorithm>
#include <bit>

#include "codecs/bc7.hpp"

namespace kiln::offline::bc7 {
namespace {

using ColorPair = std::array<Texel, 2>;

/// Two colours, and the shares of the second endpoint at which they must lie. The first share is the smaller.
struct Wanted {
    ColorPair colors;
    std::array<int, 2> shares;

    /// Returns an endpoint's value in a channel, were it not rounded.
    int ideal(std::size_t end, std::size_t k) const {
        return colors[0][k] +
               (colors[1][k] - colors[0][k]) * ((end == 0 ? 0 : 64) - shares[0]) / (shares[1] - shares[0]);
    }
};

/// Tries the endpoint values around the ideal ones. `p_bits` has a bit for each endpoint.
bool solve_channel(const Wanted& wanted, const ColorPair& ideal, const Mode& mode, unsigned p_bits, std::size_t k,
                   ColorPair& endpoints) {
    const unsigned precision = mode.precision(k), p_size = mode.p_bits == PBits::none ? 0 : 1;
    const int highest = (1 << (precision - p_size)) - 1;
    const auto near_ideal = [&](std::size_t end, int offset) {
        const int stored = std::clamp((ideal[end][k] >> (8 - precision + p_size)) + offset, 0, highest);
        return widened(static_cast<unsigned>(stored) << p_size | (p_bits >> end & 1), precision);
    };
    const std::array seconds{near_ideal(1, 0), near_ideal(1, 1), near_ideal(1, -1)};
    for (const std::uint8_t from : {near_ideal(0, 0), near_ideal(0, 1), near_ideal(0, -1)}) {
        for (const std::uint8_t to : seconds) {
            if (bptc::interpolate(from, to, wanted.shares[0]) != wanted.colors[0][k]) continue;
            if (bptc::interpolate(from, to, wanted.shares[1]) != wanted.colors[1][k]) continue;
            endpoints[0][k] = from;
            endpoints[1][k] = to;
            return true;
        }
    }
    return false;
}

/// Solves the channels that share the colour's indices.
std::optional<ColorPair> solve_endpoints(const Wanted& wanted, const Mode& mode) {
    const std::size_t channels = mode.alpha_bits != 0 && mode.second_index_bits == 0 ? 4 : 3;
    const int slack = 64 / (wanted.shares[1] - wanted.shares[0]);  // The colours may have been rounded.
    ColorPair ideal{}, endpoints = wanted.colors;
    for (std::size_t i = 0; i < 2 * channels; ++i) {
        const int value = wanted.ideal(i % 2, i / 2);
        if (value < -slack || value > 255 + slack) return std::nullopt;
        ideal[i % 2][i / 2] = static_cast<std::uint8_t>(std::clamp(value, 0, 255));
    }
    for (unsigned p_bits = 0; p_bits < (mode.p_bits == PBits::none ? 1U : 4U); ++p_bits) {
        if (mode.p_bits == PBits::each_subset && p_bits % 3 != 0) continue;
        std::size_t k = 0;
        while (k < channels && solve_channel(wanted, ideal, mode, p_bits, k, endpoints)) ++k;
        if (k == channels) return endpoints;
    }
    return std::nullopt;
}

constexpr bptc::Indices every_texel = 0x1111111111111111;

/// `seconds` has an index of 1 for each texel of the second colour. Every subset gets the same line.
std::optional<Block> on_one_line(ColorPair colors, bptc::Indices seconds, unsigned mode_number, unsigned rotation) {
    const Mode& mode = modes[mode_number];
    for (Texel& color : colors) std::swap(color[alpha_channel], color[rotated_channel(rotation)]);
    // The closer the indices, the finer the steps that endpoints can make there. Closer than a quarter of the line
    // gains nothing, so those come last.
    const unsigned count = 1U << mode.first_index_bits;
    for (unsigned attempt = 0; attempt < count - 1; ++attempt) {
        const unsigned gap = 1 + (attempt + count / 4 - 1) % (count - 1);
        for (unsigned first = 0; first + gap < count; ++first) {
            const std::array shares{bptc::weight(mode.first_index_bits, first),
                                    bptc::weight(mode.first_index_bits, first + gap)};
            const std::optional<ColorPair> ends = solve_endpoints({colors, shares}, mode);
            if (!ends) continue;
            const auto [from, to] = *ends;
            return Block{.mode = mode_number,
                         .rotation = rotation,
                         .endpoints = {from, to, from, to},
                         .color_indices = first * every_texel + gap * seconds,
                         .alpha_indices = 3 * seconds};
        }
    }
    return std::nullopt;
}

/// In mode 5, index 1 reaches every colour: the first endpoint lies below it and the second above, or the reverse.
Block flat_block(const Texel& color) {
    static const auto pairs = [] {
        std::array<std::array<std::uint8_t, 2>, 256> table{};
        for (unsigned from = 0; from < 128; ++from) {
            for (unsigned to = std::max(from, 1U) - 1; to < std::min(from + 2, 128U); ++to) {
                const std::array pair{widened(from, 7), widened(to, 7)};
                table[static_cast<std::size_t>(bptc::interpolate(pair[0], pair[1], bptc::weight(2, 1)))] = pair;
            }
        }
        return table;
    }();
    Block block{.mode = 5, .endpoints = {color, color}, .color_indices = every_texel};
    for (std::size_t k = 0; k < alpha_channel; ++k) {
        for (std::size_t end = 0; end < 2; ++end) block.endpoints[end][k] = pairs[color[k]][end];
    }
    return block;
}

/// Gives each colour a subset, if a partition of mode 3 has their pattern.
std::optional<Block> on_two_lines(const ColorPair& colors, std::uint32_t pattern) {
    const auto found = std::ranges::find(bptc::partitions[1], pattern);
    if (found == bptc::partitions[1].end()) return std::nullopt;
    Block block{.mode = 3,
                .partition = static_cast<unsigned>(found - bptc::partitions[1].begin()),
                .color_indices = every_texel};
    for (std::size_t subset = 0; subset < 2; ++subset) {
        // Opposite P-bits: an even channel is hit by the even endpoint, and an odd one from a step further apart.
        for (std::size_t k = 0; k < alpha_channel; ++k) {
            const int value = colors[subset][k];
            const bool odd = value % 2 != 0;
            block.endpoints[2 * subset][k] = static_cast<std::uint8_t>(odd ? value - 1 : value);
            block.endpoints[2 * subset + 1][k] = static_cast<std::uint8_t>(odd ? value + 2 : value + 1);
        }
        if (std::ranges::count(std::span(colors[subset]).first<3>(), 255) == 0) continue;
        // 255 needs the odd endpoint to be the nearer, which fails only for a channel of 0.
        for (std::size_t k = 0; k < alpha_channel; ++k) {
            const int value = colors[subset][k];
            if (value == 0) return std::nullopt;
            const bool odd = value % 2 != 0;
            block.endpoints[2 * subset][k] = static_cast<std::uint8_t>(odd ? value : value + 1);
            block.endpoints[2 * subset + 1][k] = static_cast<std::uint8_t>(odd ? value - 1 : value - 2);
        }
    }
    return block;
}

}  // namespace

std::optional<Block> exact_block(std::span<const Texel, 16> texels) {
    const auto same = [](const Texel& a, const Texel& b) {
        return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
    };
    ColorPair colors{texels[0], texels[0]};
    bptc::Indices seconds = 0;
    std::uint32_t pattern = 0;
    for (unsigned i = 1; i < 16; ++i) {
        if (same(texels[i], colors[0])) continue;
        if (seconds != 0 && !same(texels[i], colors[1])) return std::nullopt;
        colors[1] = texels[i];
        seconds |= bptc::Indices{1} << (4 * i);
        pattern |= 1U << (2 * i);
    }
    if (seconds == 0) return flat_block(colors[0]);
    const bool opaque = colors[0][alpha_channel] == 255 && colors[1][alpha_channel] == 255;
    std::optional<Block> block = opaque ? on_two_lines(colors, pattern) : std::nullopt;
    for (unsigned rotation = 0; rotation < 4 && !block; ++rotation) block = on_one_line(colors, seconds, 5, rotation);
    if (!block && opaque) block = on_one_line(colors, seconds, 3, 0);
    if (!block) block = on_one_line(colors, seconds, 6, 0);
    if (!block && opaque) block = on_one_line(colors, seconds, 1, 0);
    return block;
}

}  // namespace kiln::offline::bc7
