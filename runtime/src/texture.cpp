#include "kiln/texture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "format/dds.hpp"
#include "shared/texture_formats.hpp"
#include "texture_reader.hpp"

namespace kiln {
namespace {

constexpr Error texture_cut_short{ErrorCode::truncated, "the texture is shorter than its header says"};
constexpr const char* unknown_texture_format = "the texture's format is not one that kiln knows";
constexpr const char* unknown_texture_shape = "the texture is neither one 2D image nor one whole cube map";

/// A Zstandard block of four bytes can repeat one byte 128 KiB times.
constexpr std::uint64_t max_zstandard_ratio = 32768;

template <class Matches>
std::optional<TextureFormat> find_texture_format(const Matches& matches) {
    const auto found = std::ranges::find_if(format::texture_formats, matches);
    if (found == format::texture_formats.end()) return std::nullopt;
    return static_cast<TextureFormat>(found - format::texture_formats.begin());
}

std::optional<TextureFormat> legacy_dds_format(const format::dds::Header& header) {
    if ((header.format_flags & format::dds::format_four_cc) != 0) {
        const std::string_view four_cc(header.four_cc.data(), header.four_cc.size());
        return find_texture_format(
            [&](const auto& row) { return std::ranges::count(row.legacy.four_ccs, four_cc) != 0; });
    }
    if ((header.format_flags & format::dds::format_rgb) == 0 || header.bit_masks[0] == 0) return std::nullopt;
    std::array masks = header.bit_masks;
    const auto has_masks = [&](const auto& row) {
        return row.legacy.bit_masks == masks && 8 * row.block.bytes == header.bit_count;
    };
    // An alpha mask that is not flagged, or that no format has, is ignored.
    if ((header.format_flags & format::dds::format_alpha) != 0) {
        if (const std::optional<TextureFormat> exact = find_texture_format(has_masks)) return exact;
    }
    masks[3] = 0;
    return find_texture_format(has_masks);
}

/// Returns a level without its bytes.
TextureLevel level_shape(const TextureFile& file, std::uint32_t index) {
    const auto [side, bytes] = format::row_of(file.format()).block;
    const std::uint32_t width = std::max(file.width() >> index, 1U), height = std::max(file.height() >> index, 1U);
    return {width, height, (width + side - 1) / side * bytes, (height + side - 1) / side, {}};
}

}  // namespace

GpuFormat gpu_format(TextureFormat format, ColorSpace color_space) {
    const auto& row = format::row_of(format);
    return {.name = row.name,
            .block_width = row.block.side,
            .block_height = row.block.side,
            .block_bytes = row.block.bytes,
            .dxgi = row.dxgi.in(color_space),
            .vulkan = row.vulkan.in(color_space),
            .gl_internal_format = row.gl.in(color_space),
            .gl_format = row.upload.format,
            .gl_type = row.upload.type,
            .gl_extension = row.upload.extension};
}

Result<TextureFile> TextureFile::open(std::span<const std::byte> bytes) {
    return TextureReader(bytes).open();
}

TextureLevel TextureFile::level(std::uint32_t index, std::uint32_t face) const {
    index = std::min(index, level_count_ - 1);
    TextureLevel result = level_shape(*this, index);
    result.bytes = {places_[index].first_face + std::min(face, face_count_ - 1) * places_[index].face_stride,
                    std::size_t{result.row_pitch} * result.row_count};
    return result;
}

Result<TextureFile> TextureReader::open() {
    format::dds::FourCc dds_magic{};
    auto ktx2_magic = format::ktx2::magic;
    Result<void> result = Error{ErrorCode::not_cooked, "the file is neither DDS nor KTX2"};
    if (read(0, dds_magic) && dds_magic == format::dds::magic) result = read_dds();
    if (read(0, ktx2_magic) && ktx2_magic == format::ktx2::magic) result = read_ktx2();
    if (!result) return result.error();
    return file_;
}

Result<void> TextureReader::set_shape(std::uint32_t width, std::uint32_t height, std::uint32_t levels,
                                      std::uint64_t offset) {
    const std::uint32_t longest = std::max(width, height);
    if (longest > TextureFile::max_side)
        return Error{ErrorCode::unsupported, "a side of the texture exceeds 16,384 texels", offset};
    if (width == 0 || height == 0 || (file_.face_count_ != 1 && width != height))
        return Error{ErrorCode::corrupt, "the texture is empty, or a cube map's face is not square", offset};
    if (levels > static_cast<std::uint32_t>(std::bit_width(longest)))
        return Error{ErrorCode::corrupt, "the texture has more levels than its size allows", offset};
    file_.width_ = width;
    file_.height_ = height;
    file_.level_count_ = std::max(levels, 1U);
    return {};
}

void TextureReader::set_notes(std::uint64_t key, float rms_error, float peak_error) {
    file_.notes_ = {key, std::isfinite(rms_error) ? rms_error : -1, std::isfinite(peak_error) ? peak_error : -1};
}

std::uint64_t TextureReader::face_size(std::uint32_t level) const {
    const TextureLevel shape = level_shape(file_, level);
    return std::uint64_t{shape.row_pitch} * shape.row_count;
}

Result<void> TextureReader::read_dds() {
    namespace dds = format::dds;
    dds::Header header;
    if (!read(0, header)) return texture_cut_short;
    if (header.size != dds::Header().size)
        return Error{ErrorCode::corrupt, "the DDS header has the wrong size", offsetof(dds::Header, size)};

    std::uint64_t start = sizeof header;
    std::optional<TextureFormat> known = legacy_dds_format(header);
    bool is_cube = (header.caps2 & dds::caps2_cube) != 0;
    bool has_known_shape = (header.caps2 & dds::caps2_volume) == 0 &&
                           (!is_cube || (header.caps2 & dds::caps2_all_faces) == dds::caps2_all_faces);
    if ((header.format_flags & dds::format_four_cc) != 0 && header.four_cc == dds::dx10) {
        dds::Dx10Header dx10{};
        if (!read(start, dx10)) return texture_cut_short;
        start += sizeof dx10;
        known = find_texture_format([number = dx10.dxgi_format](const auto& row) {
            return row.dxgi.has(number) || (number != 0 && number == row.dxgi_typeless);
        });
        if (known && dx10.dxgi_format == format::row_of(*known).dxgi.srgb) file_.color_space_ = ColorSpace::srgb;
        is_cube = (dx10.misc & dds::misc_cube) != 0;
        has_known_shape = dx10.dimension == dds::dimension_2d && dx10.array_size <= 1;
        const std::uint32_t alpha = dx10.alpha_mode & dds::alpha_mask;
        if (alpha == dds::alpha_premultiplied) file_.alpha_ = TextureAlpha::premultiplied;
        if (alpha == dds::alpha_opaque) file_.alpha_ = TextureAlpha::opaque;
    }
    if (!known) return Error{ErrorCode::unsupported, unknown_texture_format, offsetof(dds::Header, format_flags)};
    if (!has_known_shape) return Error{ErrorCode::unsupported, unknown_texture_shape, offsetof(dds::Header, caps2)};
    file_.format_ = *known;
    file_.face_count_ = is_cube ? 6 : 1;
    file_.is_bottom_up_ = header.row_order == dds::bottom_up_mark;
    file_.notes_.key = header.key;
    if (header.has_errors == dds::errors_mark) set_notes(header.key, header.rms_error, header.peak_error);
    const Result<void> shape =
        set_shape(header.width, header.height, header.level_count, offsetof(dds::Header, height));
    if (!shape) return shape;

    std::uint64_t chain_size = 0;
    for (std::uint32_t level = 0; level < file_.level_count_; ++level) chain_size += face_size(level);
    if (!holds(start, chain_size * file_.face_count_)) return texture_cut_short;
    for (std::uint32_t level = 0; level < file_.level_count_; start += face_size(level++))
        file_.places_[level] = {bytes_.data() + start, static_cast<std::size_t>(chain_size)};
    return {};
}

Result<void> TextureReader::read_ktx2() {
    namespace ktx2 = format::ktx2;
    ktx2::Header header;
    if (!read(0, header)) return texture_cut_short;
    const std::optional<TextureFormat> known =
        find_texture_format([&](const auto& row) { return row.vulkan.has(header.vk_format); });
    if (!known) return Error{ErrorCode::unsupported, unknown_texture_format, offsetof(ktx2::Header, vk_format)};
    if (header.scheme != ktx2::scheme_none && header.scheme != ktx2::scheme_zstandard)
        return Error{ErrorCode::unsupported, "the supercompression is not Zstandard", offsetof(ktx2::Header, scheme)};
    if (header.depth != 0 || header.layer_count != 0 || (header.face_count != 1 && header.face_count != 6))
        return Error{ErrorCode::unsupported, unknown_texture_shape, offsetof(ktx2::Header, depth)};
    file_.format_ = *known;
    file_.face_count_ = header.face_count;
    if (header.vk_format == format::row_of(*known).vulkan.srgb) file_.color_space_ = ColorSpace::srgb;
    const Result<void> shape =
        set_shape(header.width, header.height, header.level_count, offsetof(ktx2::Header, width));
    if (!shape) return shape;

    ktx2::Descriptor descriptor;
    if (!holds(header.descriptor_offset, header.descriptor_size) || !read(header.descriptor_offset, descriptor))
        return texture_cut_short;
    if (descriptor.total_size != header.descriptor_size || descriptor.total_size < sizeof descriptor)
        return Error{ErrorCode::corrupt, "the data format descriptor has the wrong size", header.descriptor_offset};
    if (const Result<void> keys = read_ktx2_keys(header); !keys) return keys;
    if ((descriptor.flags & ktx2::flag_premultiplied) != 0) file_.alpha_ = TextureAlpha::premultiplied;
    return read_ktx2_levels(header);
}

Result<void> TextureReader::read_ktx2_keys(const format::ktx2::Header& header) {
    namespace ktx2 = format::ktx2;
    if (!holds(header.keys_offset, header.keys_size)) return texture_cut_short;
    const std::uint64_t end = std::uint64_t{header.keys_offset} + header.keys_size;
    std::uint32_t size = 0;
    for (std::uint64_t at = header.keys_offset; at < end; at += (std::uint64_t{size} + 3) / 4 * 4) {
        if (!read(at, size) || sizeof size + std::uint64_t{size} > end - at)
            return Error{ErrorCode::corrupt, "a key runs past the end of the keys", at};
        at += sizeof size;
        const std::string_view pair(reinterpret_cast<const char*>(bytes_.data() + at), size);
        const std::size_t key_size = pair.find('\0');
        if (key_size == std::string_view::npos) return Error{ErrorCode::corrupt, "a key has no end", at};
        const std::string_view key = pair.substr(0, key_size), value = pair.substr(key_size + 1);
        if (key == ktx2::orientation_key) file_.is_bottom_up_ = value.size() > 1 && value[1] == 'u';
        if (ktx2::Notes notes{}; key == ktx2::notes_key && value.size() >= sizeof notes) {
            std::memcpy(&notes, value.data(), sizeof notes);
            set_notes(notes.key, notes.rms_error, notes.peak_error);
            if (notes.is_opaque != 0) file_.alpha_ = TextureAlpha::opaque;
        }
    }
    return {};
}

Result<void> TextureReader::read_ktx2_levels(const format::ktx2::Header& header) {
    const bool is_plain = header.scheme == format::ktx2::scheme_none;
    for (std::uint32_t level = 0; level < file_.level_count_; ++level) {
        format::ktx2::LevelEntry entry{};
        const std::uint64_t at = sizeof header + level * sizeof entry;
        if (!read(at, entry) || !holds(entry.offset, entry.size)) return texture_cut_short;
        if (entry.plain_size != face_size(level) * file_.face_count_ ||
            (is_plain ? entry.size != entry.plain_size : entry.plain_size > max_zstandard_ratio * entry.size)) {
            return Error{ErrorCode::corrupt, "a level's size does not match the texture's", at};
        }
        file_.places_[level] = {bytes_.data() + entry.offset, static_cast<std::size_t>(face_size(level))};
    }
    if (!is_plain) return Error{ErrorCode::compressed, "the texture must be opened with decompress_texture()"};
    return {};
}

}  // namespace kiln
