#include "draw/gpu_texture.hpp"

#include <array>

namespace kiln::viewer {
namespace {

void upload_level(GLint level, const offline::Pixels& pixels, bool srgb) {
    glTexImage2D(GL_TEXTURE_2D, level, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, static_cast<GLsizei>(pixels.width),
                 static_cast<GLsizei>(pixels.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.rgba.data());
}

/// Returns the codec's compressed internal format, or 0 if the driver has none.
GLenum compressed_format(const offline::Codec& codec, bool srgb) {
    const offline::Codec::OpenGl& gl = codec.opengl;
    if (!codec.is_compressed()) return 0;
    if (gl.extension != nullptr && !epoxy_has_gl_extension(gl.extension)) return 0;
    return srgb ? gl.srgb : gl.linear;
}

GlTexture upload_encoded(const offline::EncodedTexture& encoded, bool srgb) {
    const offline::Codec& codec = *encoded.codec;
    const GLenum format = compressed_format(codec, srgb);
    GlTexture texture;
    bind_texture(0, GL_TEXTURE_2D, texture);
    GLint count = 0;
    for (const offline::EncodedLevel& level : encoded.levels) {
        if (format != 0) {
            glCompressedTexImage2D(GL_TEXTURE_2D, count++, format, static_cast<GLsizei>(level.width),
                                   static_cast<GLsizei>(level.height), 0, static_cast<GLsizei>(level.bytes.size()),
                                   level.bytes.data());
        } else {
            upload_level(count++, decode_level(codec, level), srgb);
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
