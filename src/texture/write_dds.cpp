#include "append_struct.hpp"
#include "base/discard.hpp"
#include "format/dds.hpp"
#include "shared/texture_formats.hpp"
#include "texture/container.hpp"

namespace kiln::offline {
namespace {

namespace dds = format::dds;

dds::Header dds_header(const EncodedTexture& texture) {
    const Codec& codec = *texture.codec;
    const EncodedLevel& top = texture.levels.front();
    dds::Header header{.flags = dds::flags_required | (codec.is_compressed() ? dds::flag_linear_size : dds::flag_pitch),
                       .height = top.height,
                       .width = top.width,
                       .pitch_or_linear_size = static_cast<std::uint32_t>(
                           level_size(codec, top.width, codec.is_compressed() ? top.height : 1)),
                       .level_count = static_cast<std::uint32_t>(texture.level_count()),
                       .key = texture.key,
                       .row_order = texture.bottom_up ? dds::bottom_up_mark : dds::FourCc{},
                       .has_errors = dds::errors_mark,
                       .rms_error = texture.rms_error,
                       .peak_error = texture.peak_error};
    if (texture.levels.size() > 1) header.caps |= dds::caps_complex;
    if (texture.level_count() > 1) header.caps |= dds::caps_mipmap;
    if (texture.faces > 1) header.caps2 = dds::caps2_cube | dds::caps2_all_faces;

    if (const format::TextureFormatRow& row = format::row_of(format_of(codec)); row.dxgi.linear != 0) {
        header.format_flags = dds::format_four_cc;
        header.four_cc = dds::dx10;
    } else {
        header.format_flags = dds::format_rgb;
        header.bit_count = 8 * codec.block.bytes;
        header.bit_masks = row.legacy.bit_masks;
    }
    return header;
}

dds::Dx10Header dx10_header(const EncodedTexture& texture) {
    return {
        .dxgi_format = gpu_format(format_of(*texture.codec), texture.srgb ? ColorSpace::srgb : ColorSpace::linear).dxgi,
        .dimension = dds::dimension_2d,
        .misc = texture.faces > 1 ? dds::misc_cube : 0,
        .array_size = 1,  // It counts whole cubes.
        .alpha_mode = texture.premultiplied ? dds::alpha_premultiplied
                      : texture.opaque      ? dds::alpha_opaque
                                            : dds::alpha_straight};
}

}  // namespace

bool fits_dds(const Codec& codec) {
    const format::TextureFormatRow& row = format::row_of(format_of(codec));
    return row.dxgi.linear != 0 || row.legacy.bit_masks[red_channel] != 0;
}

Buffer<char> write_dds(const EncodedTexture& texture, LevelBytes bytes) {
    assert(fits_dds(*texture.codec));
    std::size_t size = sizeof(dds::Header) + sizeof(dds::Dx10Header);
    for (const EncodedLevel& level : texture.levels) size += level.bytes.size();
    Buffer<char> file;
    file.reserve(size);
    const dds::Header header = dds_header(texture);
    append_struct(file, header);
    if (header.four_cc == dds::dx10) append_struct(file, dx10_header(texture));
    for (const EncodedLevel& level : texture.levels)
        bytes == LevelBytes::discard ? append_and_discard(file, level.bytes) : file.append(level.bytes);
    return file;
}

}  // namespace kiln::offline
