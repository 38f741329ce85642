#include "texture/gpu_texture.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "texture/mips.hpp"

namespace kiln::offline {
namespace {

void decode_srgb(Pixels& pixels) {
    std::array<std::uint8_t, 256> linear{};
    for (std::size_t i = 0; i < linear.size(); ++i) {
        const double value = static_cast<double>(i) / 255;
        linear[i] = static_cast<std::uint8_t>(
            std::lround(255 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4))));
    }
    parallel_for(pixels.rgba.size(), [&](std::size_t i) {
        for (std::size_t k = 0; k < alpha_channel; ++k) pixels.rgba[i][k] = linear[pixels.rgba[i][k]];
    });
}

/// Puts the values that a shader reads into the channels where it expects them.
void arrange_channels(Pixels& pixels, TextureUsage usage, std::optional<std::size_t> channel) {
    const bool is_mask = usage == TextureUsage::opacity || usage == TextureUsage::transparency;
    if (!channel && is_mask && pixels.has_alpha) channel = alpha_channel;
    if (channel) {
        const bool inverts = usage == TextureUsage::transparency && channel == alpha_channel;
        parallel_for(pixels.rgba.size(), [&, from = *channel](std::size_t i) {
            Texel& texel = pixels.rgba[i];
            texel[red_channel] = static_cast<std::uint8_t>(inverts ? 255 - texel[from] : texel[from]);
        });
    } else if (is_mask) {
        parallel_for(pixels.rgba.size(), [&](std::size_t i) {
            Texel& texel = pixels.rgba[i];
            texel[red_channel] =
                static_cast<std::uint8_t>((54 * texel[0] + 183 * texel[1] + 19 * texel[2] + 128) / 256);
        });
    } else if (usage == TextureUsage::metallic_roughness) {
        // A block's colours lie on one line, so an unused channel would cost the others precision.
        parallel_for(pixels.rgba.size(), [&](std::size_t i) { pixels.rgba[i][red_channel] = 0; });
    }
}

MipOptions mip_options_for(TextureUsage usage, bool has_alpha) {
    switch (usage) {
        case TextureUsage::base_color:
            if (has_alpha) return {.filter = {true, true}, .alpha_test_channel = alpha_channel};
            [[fallthrough]];
        case TextureUsage::color:
            return {.filter = {true}};
        case TextureUsage::normal:
            return {.renormalize = true};
        case TextureUsage::opacity:
        case TextureUsage::transparency:
            return {.alpha_test_channel = red_channel};
        case TextureUsage::scalar:
        case TextureUsage::metallic_roughness:
            break;
    }
    return {};
}

std::uint32_t round_up_side(std::uint32_t side, std::uint32_t multiple) {
    return (side + multiple - 1) / multiple * multiple;
}

}  // namespace

std::uint64_t texture_key(std::uint64_t source_hash, bool has_alpha, TextureUsage usage, const Codec& codec,
                          const TextureOptions& options) {
    std::string recipe =
        fmt::format("{} {} {} {} {}", source_hash, has_alpha, static_cast<int>(usage), codec.name, codec.revision);
    if (options != TextureOptions()) {
        recipe += fmt::format(" {} {} {} {}", options.channel.value_or(Texel().size()), options.unusual_color_space,
                              options.cutoff, options.bottom_up);
    }
    return hash_bytes(recipe);
}

EncodedTexture encode_texture(Pixels pixels, TextureUsage usage, const Codec& codec, const TextureOptions& options) {
    const bool is_color = usage == TextureUsage::base_color || usage == TextureUsage::color;
    if (options.bottom_up) reverse_rows(pixels);
    if (options.unusual_color_space && !is_color) decode_srgb(pixels);
    arrange_channels(pixels, usage, options.channel);
    MipOptions mips = mip_options_for(usage, pixels.has_alpha);
    mips.cutoff = options.cutoff;
    if (options.unusual_color_space) mips.filter.srgb = false;
    mips.filter.wrap_u = Wrap::repeat;
    const std::uint32_t width = round_up_side(pixels.width, codec.block.width);
    const std::uint32_t height = round_up_side(pixels.height, codec.block.height);
    EncodedTexture texture{.codec = &codec, .levels = {}, .bottom_up = options.bottom_up};
    generate_mips(std::move(pixels), width, height, mips, [&](const Pixels& level) {
        texture.storage.push_back(encode_level(codec, level, {mips.alpha_test_channel, mips.cutoff}));
        texture.levels.push_back({level.width, level.height, texture.storage.back()});
    });
    return texture;
}

}  // namespace kiln::offline
