// Texels of high dynamic range, in IEEE 754 binary16.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Red, green and blue in linear light.
using HalfTexel = std::array<std::uint16_t, 3>;

inline constexpr std::uint16_t half_one = 0x3C00, largest_half = 0x7BFF;

/// An RGB image of half floats, the top row first.
struct HdrPixels {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Buffer<HalfTexel> rgb;
    bool has_alpha = false;  ///< Some texel of the source is not opaque. Colours have been multiplied by its alpha.
    Buffer<std::uint16_t> alpha = {};  ///< That alpha, if DecodeOptions asked for it. resize() does not change it.
};

/// Returns the nearest finite half, or zero for a NaN.
inline std::uint16_t to_half(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = bits >> 16 & 0x8000, rest = bits & 0x7FFFFFFF;
    if (rest > 0x7F800000) return 0;
    // Adding one half leaves a subnormal's rounded bits at the bottom of the sum's mantissa.
    const std::uint32_t magnitude = rest < (113U << 23)
                                        ? std::bit_cast<std::uint32_t>(std::bit_cast<float>(rest) + 0.5F) & 0x7FF
                                        : (rest - (112U << 23) + 0xFFF + (rest >> 13 & 1)) >> 13;
    return static_cast<std::uint16_t>(sign | std::min<std::uint32_t>(magnitude, largest_half));
}

inline float from_half(std::uint16_t half) {
    const std::uint32_t rest = half & 0x7FFFU;
    const float magnitude = rest < 0x400 ? static_cast<float>(rest) * 0x1p-24F
                                         : std::bit_cast<float>((rest << 13) + ((rest < 0x7C00 ? 112U : 224U) << 23));
    return half == rest ? magnitude : -magnitude;
}

/// Clips a texel to the range from 0 to 1, and gives it the sRGB curve and an alpha of 255.
std::array<std::uint8_t, 4> to_srgb8(const HalfTexel& texel);

}  // namespace kiln::offline
