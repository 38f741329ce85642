// Codecs that store each texel by itself. A codec's name gives its channels in byte order, and x is unused.
#include <cstring>

#include "codecs/unit_normal.hpp"
#include "texture/codec.hpp"

namespace kiln::offline {
namespace {

template <std::size_t Stride, bool HasAlpha>
void decode_blue_first(std::span<const char> blocks, std::span<Texel> texels) {
    for (std::size_t i = 0; i < texels.size(); ++i) {
        Texel stored{};
        std::memcpy(stored.data(), &blocks[i * Stride], Stride);
        texels[i] = {stored[2], stored[1], stored[0], HasAlpha ? stored[3] : std::uint8_t{255}};
    }
}

}  // namespace

void encode_rgba8(std::span<const Texel> texels, const EncodeOptions&, std::span<char> blocks) {
    std::memcpy(blocks.data(), texels.data(), texels.size_bytes());
}

void encode_r8(std::span<const Texel> texels, const EncodeOptions&, std::span<char> blocks) {
    for (std::size_t i = 0; i < texels.size(); ++i) blocks[i] = static_cast<char>(texels[i][red_channel]);
}

void encode_rg8(std::span<const Texel> texels, const EncodeOptions&, std::span<char> blocks) {
    for (std::size_t i = 0; i < texels.size(); ++i) std::memcpy(&blocks[2 * i], texels[i].data(), 2);
}

void encode_rgba16f(std::span<const HalfTexel> texels, const EncodeOptions&, std::span<char> blocks) {
    for (std::size_t i = 0; i < texels.size(); ++i) {
        const std::array<std::uint16_t, 4> stored{texels[i][0], texels[i][1], texels[i][2], half_one};
        std::memcpy(&blocks[i * sizeof stored], stored.data(), sizeof stored);
    }
}

void decode_r8(std::span<const char> blocks, std::span<Texel> texels) {
    for (std::size_t i = 0; i < texels.size(); ++i) {
        const auto grey = static_cast<std::uint8_t>(blocks[i]);
        texels[i] = {grey, grey, grey, 255};
    }
}

void decode_rg8(std::span<const char> blocks, std::span<Texel> texels) {
    for (std::size_t i = 0; i < texels.size(); ++i)
        texels[i] = unit_normal(static_cast<std::uint8_t>(blocks[2 * i]), static_cast<std::uint8_t>(blocks[2 * i + 1]));
}

void decode_rgba16f(std::span<const char> blocks, std::span<HalfTexel> texels) {
    for (std::size_t i = 0; i < texels.size(); ++i) std::memcpy(texels[i].data(), &blocks[8 * i], sizeof(HalfTexel));
}

void decode_rgba16f_as_srgb(std::span<const char> blocks, std::span<Texel> texels) {
    for (std::size_t i = 0; i < texels.size(); ++i) {
        std::array<std::uint16_t, 4> stored{};
        std::memcpy(stored.data(), &blocks[i * sizeof stored], sizeof stored);
        texels[i] = to_srgb8({stored[0], stored[1], stored[2]});
        const float alpha = std::min(1.0F, std::max(0.0F, from_half(stored[alpha_channel])));
        texels[i][alpha_channel] = static_cast<std::uint8_t>(std::lround(255 * alpha));
    }
}

void decode_rgba8(std::span<const char> blocks, std::span<Texel> texels) {
    std::memcpy(texels.data(), blocks.data(), texels.size_bytes());
}

void decode_bgra8(std::span<const char> blocks, std::span<Texel> texels) {
    decode_blue_first<4, true>(blocks, texels);
}

void decode_bgrx8(std::span<const char> blocks, std::span<Texel> texels) {
    decode_blue_first<4, false>(blocks, texels);
}

void decode_bgr8(std::span<const char> blocks, std::span<Texel> texels) {
    decode_blue_first<3, false>(blocks, texels);
}

}  // namespace kiln::offline
