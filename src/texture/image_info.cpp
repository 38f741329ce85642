#include "texture/image_info.hpp"

#include <cmath>
#include <limits>

#include "texture/container.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {

double ImageInfo::Error::psnr() const {
    return rms == 0 ? std::numeric_limits<double>::infinity() : 20 * std::log10(255.0 / static_cast<double>(rms));
}

std::optional<ImageInfo> describe_image(std::span<const char> content, std::string_view name) {
    const std::optional<std::string> extension = image_extension(content, name);
    if (!extension) return std::nullopt;
    ImageInfo info{extension->substr(1), content.size()};
    if (const std::optional<EncodedTexture> texture = parse_texture(content)) {
        info.width = texture->levels[0].width;
        info.height = texture->levels[0].height;
        info.is_hdr = texture->codec->is_hdr();
        info.codec = texture->codec;
        info.levels = texture->level_count();
        info.faces = texture->faces;
        info.srgb = texture->srgb;
        info.premultiplied = texture->premultiplied;
        info.opaque = texture->opaque;
        info.key = texture->key;
        if (texture->rms_error >= 0) info.error = {texture->rms_error, texture->peak_error};
    } else if (const std::optional<ImageSize> size = image_size(content)) {
        info.width = size->width;
        info.height = size->height;
        info.is_hdr = size->is_hdr;
    }
    return info;
}

}  // namespace kiln::offline
