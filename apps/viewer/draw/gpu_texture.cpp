#include "draw/gpu_texture.hpp"

#include <array>

#include "texture/container.hpp"

namespace kiln::viewer {
namespace {

void upload_level(GLint level, const offline::Pixels& pixels, bool srgb) {
    glTexImage2D(GL_TEXTURE_2D, level, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, static_cast<GLsizei>(pixels.width),
                 static_cast<GLsizei>(pixels.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.rgba.data());
}

GlTexture upload_encoded(const offline::EncodedTexture& encoded, bool srgb) {
    const offline::Codec& codec = *encoded.codec;
    const GpuFormat format = gpu_format(format_of(codec), srgb ? ColorSpace::srgb : ColorSpace::linear);
    const bool driver_has_it = format.gl_extension == nullptr || epoxy_has_gl_extension(format.gl_extension);
    GlTexture texture;
    bind_texture(0, GL_TEXTURE_2D, texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    GLint count = 0;
    for (const offline::EncodedLevel& level : encoded.levels) {
        const auto width = static_cast<GLsizei>(level.width), height = static_cast<GLsizei>(level.height);
        if (!driver_has_it) {
            upload_level(count++, decode_level(codec, level), srgb || codec.is_hdr());
        } else if (format.is_compressed()) {
            glCompressedTexImage2D(GL_TEXTURE_2D, count++, format.gl_internal_format, width, height, 0,
                                   static_cast<GLsizei>(level.bytes.size()), level.bytes.data());
        } else {
            glTexImage2D(GL_TEXTURE_2D, count++, static_cast<GLint>(format.gl_internal_format), width, height, 0,
                         format.gl_format, format.gl_type, level.bytes.data());
        }
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, count - 1);
    if (codec.channels == 1) {
        for (const GLenum channel : std::array<GLenum, 2>{GL_TEXTURE_SWIZZLE_G, GL_TEXTURE_SWIZZLE_B})
            glTexParameteri(GL_TEXTURE_2D, channel, GL_RED);
    }
    return texture;
}

}  // namespace

GlTexture upload_pixels(const offline::Pixels& pixels, bool srgb) {
    GlTexture texture;
    bind_texture(0, GL_TEXTURE_2D, texture);
    upload_level(0, pixels, srgb);
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

GlTexture upload_image(const DecodedImage& image, bool srgb) {
    const auto limit = static_cast<std::uint32_t>(gl_integer(GL_MAX_TEXTURE_SIZE));
    if (std::max(image.pixels.width, image.pixels.height) > limit) {
        offline::Pixels pixels = downscaled(image.pixels, limit);
        if (image.bottom_up()) reverse_rows(pixels);
        return upload_pixels(pixels, srgb);
    }
    return image.encoded ? upload_encoded(*image.encoded, srgb) : upload_pixels(image.pixels, srgb);
}

}  // namespace kiln::viewer
