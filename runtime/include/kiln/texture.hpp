// Cooked DDS and KTX2 files, described in the terms of Direct3D, Vulkan and OpenGL without their headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/material.hpp"
#include "kiln/result.hpp"

namespace kiln {

/// How texels are stored. Values are unsigned and normalised, except in rgba16f and BC6H, which hold floats.
enum class TextureFormat : std::uint8_t {
    r8,
    rg8,
    rgba8,
    bgra8,
    bgrx8,
    bgr8,
    rgba16f,
    bc1,
    bc2,
    bc3,
    bc4,
    bc5,
    bc6h,
    bc6h_signed,
    bc7,
    astc4x4,
    astc5x5,
    astc6x6,
    astc8x8,
};

/// A format in one colour space. A number is 0 where that API has no such format.
struct GpuFormat {
    std::string_view name;       ///< As the enumerator is spelt.
    std::uint32_t block_width;   ///< In texels. An uncompressed format has blocks of one texel.
    std::uint32_t block_height;  ///< In texels.
    std::uint32_t block_bytes;
    std::uint32_t dxgi;                ///< A DXGI_FORMAT.
    std::uint32_t vulkan;              ///< A VkFormat.
    std::uint32_t gl_internal_format;  ///< For glTexImage2D, glCompressedTexImage2D and glTexStorage2D.
    std::uint32_t gl_format;           ///< For glTexImage2D. 0 for a compressed format.
    std::uint32_t gl_type;             ///< For glTexImage2D. 0 for a compressed format.
    const char* gl_extension;          ///< What OpenGL 3.3 needs for this format, or null.

    bool is_compressed() const { return block_width > 1; }
};

/// A format that has no sRGB form is described as linear in either colour space.
GpuFormat gpu_format(TextureFormat format, ColorSpace color_space);

/// What a file says of its alpha channel.
enum class TextureAlpha : std::uint8_t { straight, premultiplied, opaque };

/// One mip level of one face.
struct TextureLevel {
    std::uint32_t width;               ///< In texels.
    std::uint32_t height;              ///< In texels.
    std::uint32_t row_pitch;           ///< The bytes in a row of blocks. Rows have no padding.
    std::uint32_t row_count;           ///< Rows of blocks.
    std::span<const std::byte> bytes;  ///< row_pitch * row_count of them, in the file.
};

/// What kiln notes in a texture as it cooks it.
struct TextureNotes {
    std::uint64_t key = 0;  ///< A hash of the source and the settings. It means nothing in another tool's file.
    float rms_error = -1;   ///< What the format cost, in steps of 1/255. Negative if unknown.
    float peak_error = -1;
};

/// A view of a DDS or KTX2 file that holds one two-dimensional texture or one cube map.
class TextureFile {
public:
    static constexpr std::uint32_t max_side = 16384, max_levels = 15;

    /// Checks the header, and that every level lies in the file. Copies and allocates nothing. `bytes` may have any
    /// alignment, and must outlive the view. Fails with ErrorCode::compressed for Zstandard levels, which
    /// decompress_texture() opens.
    static Result<TextureFile> open(std::span<const std::byte> bytes);

    TextureFormat format() const { return format_; }
    /// A DDS file without a DX10 header cannot say, and reads as linear. A material's Texture::color_space is right
    /// for every file.
    ColorSpace color_space() const { return color_space_; }
    GpuFormat gpu_format() const { return kiln::gpu_format(format_, color_space_); }
    GpuFormat gpu_format(ColorSpace color_space) const { return kiln::gpu_format(format_, color_space); }
    TextureAlpha alpha() const { return alpha_; }
    /// Whether the first row is the image's bottom row, as in files cooked for the opengl space.
    bool is_bottom_up() const { return is_bottom_up_; }
    const TextureNotes& notes() const { return notes_; }

    std::uint32_t width() const { return width_; }
    std::uint32_t height() const { return height_; }
    /// From 1 to max_levels. Level 0 is the largest.
    std::uint32_t level_count() const { return level_count_; }
    /// 1, or 6 for a cube map, whose faces are +X, -X, +Y, -Y, +Z and -Z.
    std::uint32_t face_count() const { return face_count_; }
    /// Each index is clamped to the last.
    TextureLevel level(std::uint32_t index, std::uint32_t face = 0) const;

private:
    friend class TextureReader;
    TextureFile() = default;

    struct Place {
        const std::byte* first_face = nullptr;
        std::size_t face_stride = 0;
    };

    std::array<Place, max_levels> places_;
    TextureNotes notes_;
    std::uint32_t width_ = 0;
    std::uint32_t height_ = 0;
    std::uint32_t level_count_ = 0;
    std::uint32_t face_count_ = 1;
    TextureFormat format_ = TextureFormat::rgba8;
    ColorSpace color_space_ = ColorSpace::linear;
    TextureAlpha alpha_ = TextureAlpha::straight;
    bool is_bottom_up_ = false;
};

}  // namespace kiln
