#include "texture/container.hpp"

#include <algorithm>

#include "kiln/decompress.hpp"
#include "shared/texture_formats.hpp"

namespace kiln::offline {

TextureFormat format_of(const Codec& codec) {
    const auto row = std::ranges::find(format::texture_formats, codec.name, &format::TextureFormatRow::name);
    assert(row != format::texture_formats.end());
    return static_cast<TextureFormat>(row - format::texture_formats.begin());
}

std::optional<EncodedTexture> parse_texture(std::span<const char> content) {
    const Result<std::size_t> size = decompressed_texture_size(std::as_bytes(content));
    if (!size) return std::nullopt;
    Buffer<char> memory(*size);
    const Result<TextureFile> file =
        decompress_texture(std::as_bytes(content), std::as_writable_bytes(std::span(memory)));
    const Codec* codec = file ? find_codec(file->gpu_format().name) : nullptr;
    if (!codec) return std::nullopt;

    EncodedTexture texture{codec, {}, file->notes().key};
    texture.bottom_up = file->is_bottom_up();
    texture.srgb = file->color_space() == ColorSpace::srgb;
    texture.premultiplied = file->alpha() == TextureAlpha::premultiplied;
    texture.opaque = file->alpha() == TextureAlpha::opaque;
    texture.faces = file->face_count();
    texture.rms_error = file->notes().rms_error;
    texture.peak_error = file->notes().peak_error;
    for (std::uint32_t face = 0; face < file->face_count(); ++face) {
        for (std::uint32_t index = 0; index < file->level_count(); ++index) {
            const TextureLevel level = file->level(index, face);
            texture.levels.push_back(
                {level.width, level.height, {reinterpret_cast<const char*>(level.bytes.data()), level.bytes.size()}});
        }
    }
    if (!memory.empty()) texture.storage.push_back(std::move(memory));
    return texture;
}

}  // namespace kiln::offline
