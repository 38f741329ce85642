#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Direct3D 11's limit for a texture's side.
inline constexpr std::uint32_t max_image_side = 16384;

using Texel = std::array<std::uint8_t, 4>;

/// Indices into a Texel.
inline constexpr std::size_t red_channel = 0, green_channel = 1, alpha_channel = 3;

/// The lowest value that passes an alpha test at one half.
inline constexpr unsigned alpha_test_cutoff = 128;

/// An RGBA image with eight bits a channel, the top row first.
struct Pixels {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Buffer<Texel> rgba;
    bool has_alpha = false;  ///< Some texel is not opaque.
};

struct ImageSize {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    bool is_hdr = false;  ///< The file holds floats, which decode_hdr_image() keeps.
};

/// Reads an image's header. Returns nothing, and sets `cause`, for a header that decode_image() would refuse.
std::optional<ImageSize> image_size(std::span<const char> content, std::string* cause = nullptr);

struct DecodeOptions {
    /// An HDR file holds numbers, such as normals, and not light. Its values then get no sRGB curve.
    bool is_data = false;
    std::string* cause = nullptr;  ///< Is set to why the image was refused, as in "the file is cut short".
    /// For decode_hdr_image(), which then keeps the negative values of data too. Only rgba16f can store either.
    bool keeps_alpha = false;
    /// The file lies in a Buffer and is never read again, so decode_hdr_image() may discard() it as it goes.
    bool discards_file = false;
};

/// Reads PNG, JPEG, WebP, TIFF, TGA, BMP, GIF, PSD, binary Netpbm, Radiance HDR and EXR files, and the top level of a
/// DDS or KTX2 file. HDR values are clipped at 1. Returns nothing for any other format, for a damaged file, and for an
/// image beyond the limits. Throws std::bad_alloc if memory runs out, so that no result depends on the machine.
std::optional<Pixels> decode_image(std::span<const char> content, const DecodeOptions& options = {});

/// Decodes the first rows of a large PNG file, about `texels` in all, in a share of decode_image()'s time.
/// Does not set has_alpha. Returns nothing for a small, interlaced or damaged file, and for other formats.
std::optional<Pixels> decode_top_rows(std::span<const char> content, std::size_t texels);

void reverse_rows(Pixels& pixels);

/// Always writes RGB or RGBA, because Direct3D's loaders make a grey PNG a red texture.
std::string encode_png(const Pixels& pixels);

/// How resized() averages texels.
enum class ResizeMode : std::uint8_t { linear, srgb };

/// Returns a resized copy. resize.hpp has more options.
Pixels resized(const Pixels& pixels, std::uint32_t width, std::uint32_t height, ResizeMode mode);

}  // namespace kiln::offline
