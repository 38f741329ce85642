// The DDS container, as in Microsoft's "Programming Guide for DDS". Levels follow the headers, face after face.
#pragma once

#include <array>
#include <cstdint>

namespace kiln::format::dds {

using FourCc = std::array<char, 4>;

inline constexpr FourCc magic{'D', 'D', 'S', ' '}, dx10{'D', 'X', '1', '0'};
inline constexpr FourCc bottom_up_mark{'B', 'T', 'U', 'P'}, errors_mark{'K', 'I', 'L', 'N'};

inline constexpr std::uint32_t flags_required = 0x21007;  ///< Caps, height, width, pixel format and level count.
inline constexpr std::uint32_t flag_pitch = 0x8, flag_linear_size = 0x80000;
inline constexpr std::uint32_t format_alpha = 0x1, format_four_cc = 0x4, format_rgb = 0x40;
inline constexpr std::uint32_t caps_complex = 0x8, caps_texture = 0x1000, caps_mipmap = 0x400000;
inline constexpr std::uint32_t caps2_cube = 0x200, caps2_all_faces = 0xFC00, caps2_volume = 0x200000;
inline constexpr std::uint32_t dimension_2d = 3, misc_cube = 0x4;
inline constexpr std::uint32_t alpha_mask = 7, alpha_straight = 1, alpha_premultiplied = 2, alpha_opaque = 3;

/// The magic number and DDS_HEADER. The members from `key` to `peak_error` lie in dwReserved1, which loaders ignore.
struct Header {
    FourCc magic = dds::magic;
    std::uint32_t size = 124;
    std::uint32_t flags = flags_required;
    std::uint32_t height = 0;
    std::uint32_t width = 0;
    std::uint32_t pitch_or_linear_size = 0;
    std::uint32_t depth = 0;
    std::uint32_t level_count = 0;
    std::uint64_t key = 0;
    FourCc row_order = {};
    FourCc has_errors = {};
    float rms_error = 0;
    float peak_error = 0;
    std::array<std::uint32_t, 5> reserved = {};
    std::uint32_t format_size = 32;
    std::uint32_t format_flags = 0;
    FourCc four_cc = {};
    std::uint32_t bit_count = 0;
    std::array<std::uint32_t, 4> bit_masks = {};
    std::uint32_t caps = caps_texture;
    std::uint32_t caps2 = 0;
    std::array<std::uint32_t, 3> unused = {};
};
static_assert(sizeof(Header) == 128);

/// DDS_HEADER_DXT10, which follows the header whose `four_cc` is DX10.
struct Dx10Header {
    std::uint32_t dxgi_format, dimension, misc, array_size, alpha_mode;
};
static_assert(sizeof(Dx10Header) == 20);

}  // namespace kiln::format::dds
