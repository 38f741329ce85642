#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "texture/dds.hpp"

namespace kiln::offline {
namespace {

using FourCc = std::array<char, 4>;

struct Header {
    FourCc magic{'D', 'D', 'S', ' '};
    std::uint32_t size = 124;
    std::uint32_t flags = 0xA1007;  // Caps, height, width, pixel format, level count and linear size are set.
    std::uint32_t height = 0;
    std::uint32_t width = 0;
    std::uint32_t linear_size = 0;
    std::uint32_t depth = 0;
    std::uint32_t level_count = 0;
    std::uint64_t key = 0;
    std::array<std::uint32_t, 9> reserved{};
    std::uint32_t format_size = 32;
    std::uint32_t format_flags = 0;
    FourCc four_cc{};
    std::uint32_t bits = 0;
    std::array<std::uint32_t, 4> masks{};
    std::uint32_t caps = 0x401008;  // A texture, with mip levels.
    std::uint32_t shape = 0;
    std::array<std::uint32_t, 3> unused{};
};
static_assert(sizeof(Header) == 128);

struct Dx10Header {
    std::uint32_t dxgi_format, dimension, flags, array_size, alpha_mode;
};

constexpr std::uint32_t has_alpha_mask = 0x1, has_four_cc = 0x4, has_masks = 0x40, cube_or_volume = 0x200200;
constexpr std::uint32_t dx10_texture_2d = 3, dx10_cube = 0x4;

struct Spelling {
    DdsFormat format;
    std::string_view four_cc;  ///< The first of a format is the one that kiln writes.
    std::uint32_t first_dxgi;  ///< Typeless, then UNORM, then sRGB where there is one.
    std::uint32_t last_dxgi;
};

constexpr std::array spellings{
    Spelling{DdsFormat::bc1, "DXT1", 70, 72}, Spelling{DdsFormat::bc2, "DXT3", 73, 75},
    Spelling{DdsFormat::bc3, "DXT5", 76, 78}, Spelling{DdsFormat::bc4, "ATI1", 79, 80},
    Spelling{DdsFormat::bc4, "BC4U", 79, 80}, Spelling{DdsFormat::bc5, "ATI2", 82, 83},
    Spelling{DdsFormat::bc5, "BC5U", 82, 83}, Spelling{DdsFormat::rgba, "", 27, 29},
    Spelling{DdsFormat::bgra, "", 87, 87},    Spelling{DdsFormat::bgra, "", 90, 91},
    Spelling{DdsFormat::bgrx, "", 88, 88},    Spelling{DdsFormat::bgrx, "", 92, 93},
};

template <class T>
bool take(std::span<const char>& bytes, T& value) {
    if (bytes.size() < sizeof value) return false;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes = bytes.subspan(sizeof value);
    return true;
}

std::optional<DdsFormat> masked_format(const Header& header) {
    const auto [red, green, blue, alpha] = header.masks;
    const bool with_alpha = (header.format_flags & has_alpha_mask) != 0 && alpha == 0xFF000000;
    if ((header.format_flags & has_masks) == 0 || green != 0xFF00) return std::nullopt;
    if (header.bits == 32 && red == 0xFF && blue == 0xFF0000 && with_alpha) return DdsFormat::rgba;
    if (red != 0xFF0000 || blue != 0xFF) return std::nullopt;
    if (header.bits == 32) return with_alpha ? DdsFormat::bgra : DdsFormat::bgrx;
    return header.bits == 24 ? std::optional(DdsFormat::bgr) : std::nullopt;
}

std::optional<DdsFormat> take_format(const Header& header, std::span<const char>& rest) {
    if ((header.format_flags & has_four_cc) == 0) return masked_format(header);
    const std::string_view four_cc(header.four_cc.data(), header.four_cc.size());
    Dx10Header more{};
    if (four_cc == "DX10" &&
        (!take(rest, more) || more.dimension != dx10_texture_2d || (more.flags & dx10_cube) != 0)) {
        return std::nullopt;
    }
    for (const Spelling& spelling : spellings) {
        const bool in_range = more.dxgi_format >= spelling.first_dxgi && more.dxgi_format <= spelling.last_dxgi;
        if (in_range || four_cc == spelling.four_cc) return spelling.format;
    }
    return std::nullopt;
}

}  // namespace

std::size_t level_size(DdsFormat format, std::uint32_t width, std::uint32_t height) {
    if (!has_blocks(format)) return std::size_t{width} * height * (format == DdsFormat::bgr ? 3 : 4);
    const std::size_t block = format == DdsFormat::bc1 || format == DdsFormat::bc4 ? 8 : 16;
    return block * ((width + 3) / 4) * ((height + 3) / 4);
}

std::optional<Dds> parse_dds(std::span<const char> content) {
    Header header;
    if (!take(content, header) || header.magic != Header().magic || header.size != Header().size) return std::nullopt;
    const std::optional<DdsFormat> format = take_format(header, content);
    const auto [shortest, longest] = std::minmax(header.width, header.height);
    if (!format || (header.shape & cube_or_volume) != 0 || shortest == 0 || longest > longest_image_side ||
        header.level_count > std::bit_width(longest)) {
        return std::nullopt;
    }
    Dds dds{*format, {}, header.key};
    for (std::uint32_t level = 0; level < std::max(header.level_count, 1U); ++level) {
        const std::uint32_t width = std::max(header.width >> level, 1U), height = std::max(header.height >> level, 1U);
        const std::size_t size = level_size(dds.format, width, height);
        if (size > content.size()) return std::nullopt;
        dds.levels.push_back({width, height, content.first(size)});
        content = content.subspan(size);
    }
    return dds;
}

Buffer<char> write_dds(const Dds& dds) {
    const Dds::Level& top = dds.levels.front();
    Header header{.height = top.height,
                  .width = top.width,
                  .linear_size = static_cast<std::uint32_t>(top.bytes.size()),
                  .level_count = static_cast<std::uint32_t>(dds.levels.size()),
                  .key = dds.key,
                  .format_flags = has_four_cc};
    std::ranges::copy(std::ranges::find(spellings, dds.format, &Spelling::format)->four_cc, header.four_cc.begin());
    Buffer<char> file = Buffer<char>::copy_of(std::bit_cast<std::array<char, sizeof header>>(header));
    for (const Dds::Level& level : dds.levels) file.append(level.bytes);
    return file;
}

}  // namespace kiln::offline
