// Texels as four floats in linear light, which is how filters see them.
#pragma once

#include <array>
#include <cstdint>

#include "shared/lanes.hpp"
#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// Red, green, blue and alpha.
using Light = format::Lanes;

inline std::array<float, 4> channels_of(Light light) {
    std::array<float, 4> channels{};
    light.store(channels.data());
    return channels;
}

inline Light alpha_of(Light light) {
    return format::swizzle<3, 3, 3, 3>(light);
}

/// Returns `light` with 1 in place of its alpha.
inline Light with_full_alpha(Light light) {
    return Light::of(1, 1, 1, 0).choose(light, Light::all(1));
}

/// Multiplies the colours by `factor`'s lanes, and keeps alpha.
inline Light with_colors_scaled(Light light, Light factor) {
    return light * with_full_alpha(factor);
}

/// Converts between 8-bit texels and light from 0 to 1. Alpha is always linear. A round trip changes no texel.
class TransferCurve {
public:
    static const TransferCurve& of(bool srgb);

    Light decode(const Texel& texel) const {
        return Light::of(colors_[texel[0]], colors_[texel[1]], colors_[texel[2]], alphas_[texel[3]]);
    }

    Texel encode(Light light) const {
        const Light clipped = Light::all(0).greater(light).lesser(Light::all(1));
        const auto [red, green, blue, alpha] =
            channels_of(clipped * Light::of(steps, steps, steps, 255) + Light::all(0.5F));
        return {codes_[static_cast<int>(red)], codes_[static_cast<int>(green)], codes_[static_cast<int>(blue)],
                static_cast<std::uint8_t>(alpha)};
    }

private:
    static constexpr int steps = 64 * 255;

    explicit TransferCurve(bool srgb);

    float colors_[256];
    float alphas_[256];
    std::uint8_t codes_[steps + 1];
};

/// The texel must be finite, as decode_hdr_image() leaves it.
inline Light light_of(const HalfTexel& texel) {
    const auto shifted = [](std::uint32_t half) {
        return std::bit_cast<float>((half & 0x8000) << 16 | (half & 0x7FFF) << 13);
    };
    return Light::of(shifted(texel[0]), shifted(texel[1]), shifted(texel[2]), 0) * Light::all(0x1p112F);
}

inline HalfTexel half_texel_of(Light light) {
    const std::array<float, 4> channels = channels_of(light);
    return {to_half(channels[0]), to_half(channels[1]), to_half(channels[2])};
}

}  // namespace kiln::offline
