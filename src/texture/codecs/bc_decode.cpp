// Decodes BC1 to BC5, which the Khronos Data Format Specification defines as S3TC and RGTC.
#include <cstring>

#include "codecs/unit_normal.hpp"
#include "codecs/widened.hpp"
#include "texture/codec.hpp"

namespace kiln::offline {
namespace {

using DecodedBlock = std::span<Texel, 16>;

std::uint8_t interpolate(unsigned from, unsigned to, unsigned step, unsigned steps) {
    return static_cast<std::uint8_t>((from * (steps - step) + to * step + steps / 2) / steps);
}

/// The palette is two 5:6:5 endpoints and two colours between them. In BC1, endpoints in rising order select one
/// colour between them and transparent black instead.
void decode_colors(std::uint64_t bits, bool is_bc1, DecodedBlock block) {
    const std::array<unsigned, 2> ends{static_cast<std::uint16_t>(bits), static_cast<std::uint16_t>(bits >> 16)};
    std::array<Texel, 4> palette{};
    for (std::size_t i = 0; i < 2; ++i) {
        palette[i] = {widened(ends[i] >> 11, 5), widened(ends[i] >> 5 & 63, 6), widened(ends[i] & 31, 5), 255};
    }
    const unsigned steps = is_bc1 && ends[0] <= ends[1] ? 2 : 3;
    for (unsigned step = 1; step < steps; ++step) {
        for (std::size_t k = 0; k < 4; ++k)
            palette[1 + step][k] = interpolate(palette[0][k], palette[1][k], step, steps);
    }
    for (std::size_t i = 0; i < block.size(); ++i) block[i] = palette[bits >> (32 + 2 * i) & 3];
}

/// The palette is two endpoints and six values between them. Endpoints in rising order select four values between
/// them, 0 and 255 instead.
void decode_channel(std::uint64_t bits, std::size_t channel, DecodedBlock block) {
    std::array<std::uint8_t, 8> palette{static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8)};
    palette[7] = 255;
    const unsigned steps = palette[0] <= palette[1] ? 5 : 7;
    for (unsigned step = 1; step < steps; ++step) palette[1 + step] = interpolate(palette[0], palette[1], step, steps);
    for (std::size_t i = 0; i < block.size(); ++i) block[i][channel] = palette[bits >> (16 + 3 * i) & 7];
}

/// Calls `decode(words, block)` for each block, which is stored as `Words` 64-bit words.
template <std::size_t Words, class Decode>
void decode_each(std::span<const char> blocks, std::span<Texel> texels, const Decode& decode) {
    std::array<std::uint64_t, Words> words{};
    for (std::size_t i = 0; i < texels.size() / 16; ++i) {
        std::memcpy(words.data(), &blocks[i * sizeof words], sizeof words);
        decode(words, texels.subspan(16 * i).first<16>());
    }
}

}  // namespace

void decode_bc1(std::span<const char> blocks, std::span<Texel> texels) {
    decode_each<1>(blocks, texels, [](const auto& words, DecodedBlock block) { decode_colors(words[0], true, block); });
}

void decode_bc2(std::span<const char> blocks, std::span<Texel> texels) {
    decode_each<2>(blocks, texels, [](const auto& words, DecodedBlock block) {
        decode_colors(words[1], false, block);
        for (std::size_t i = 0; i < block.size(); ++i)
            block[i][alpha_channel] = interpolate(0, 255, static_cast<unsigned>(words[0] >> (4 * i) & 15), 15);
    });
}

void decode_bc3(std::span<const char> blocks, std::span<Texel> texels) {
    decode_each<2>(blocks, texels, [](const auto& words, DecodedBlock block) {
        decode_colors(words[1], false, block);
        decode_channel(words[0], alpha_channel, block);
    });
}

void decode_bc4(std::span<const char> blocks, std::span<Texel> texels) {
    decode_each<1>(blocks, texels, [](const auto& words, DecodedBlock block) {
        decode_channel(words[0], red_channel, block);
        for (Texel& texel : block) texel = {texel[0], texel[0], texel[0], 255};
    });
}

void decode_bc5(std::span<const char> blocks, std::span<Texel> texels) {
    decode_each<2>(blocks, texels, [](const auto& words, DecodedBlock block) {
        decode_channel(words[0], red_channel, block);
        decode_channel(words[1], green_channel, block);
        for (Texel& texel : block) texel = unit_normal(texel[0], texel[1]);
    });
}

}  // namespace kiln::offline
