#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Direct3D 11's limit for a texture's side.
inline constexpr std::uint32_t longest_image_side = 16384;

using Texel = std::array<std::uint8_t, 4>;

/// Red, green, blue and alpha, the top row first.
struct Pixels {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Buffer<Texel> rgba;
    bool has_alpha = false;  ///< Some texel is not opaque.
};

/// Reads PNG, JPEG, TGA, BMP, GIF, PSD, HDR, binary Netpbm, and the top level of what parse_dds() takes. Gives nothing
/// for other content, for a file that is cut short, and beyond longest_image_side.
std::optional<Pixels> decode_image(std::span<const char> content);

/// Always in colour, since Direct3D's loaders make a grey PNG a red texture.
std::string encode_png(const Pixels& pixels);

/// How texels are averaged.
enum class Averaging : std::uint8_t {
    numbers,
    srgb,
    srgb_by_alpha,  ///< The colour under clear texels does not count.
};

Pixels resized(const Pixels& pixels, std::uint32_t width, std::uint32_t height, Averaging averaging);

}  // namespace kiln::offline
