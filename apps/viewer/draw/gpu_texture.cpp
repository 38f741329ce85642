#include "draw/gpu_texture.hpp"

#include <array>

namespace kiln::viewer {
namespace {

void upload_level(GLint level, const offline::Pixels& pixels, bool srgb) {
    glTexImage2D(GL_TEXTURE_2D, level, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, static_cast<GLsizei>(pixels.width),
                 static_cast<GLsizei>(pixels.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.rgba.data());
}

GLenum block_format(offline::DdsFormat format, bool srgb) {
    constexpr std::array<std::array<GLenum, 2>, 5> from_bc1{{
        {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT},
        {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT},
        {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT},
        {GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_RED_RGTC1},
        {GL_COMPRESSED_RG_RGTC2, GL_COMPRESSED_RG_RGTC2},
    }};
    return from_bc1.at(static_cast<std::size_t>(format))[srgb];
}

GlTexture upload_dds(const offline::Dds& dds, bool srgb) {
    GlTexture texture;
    bind_texture(0, GL_TEXTURE_2D, texture);
    GLint count = 0;
    for (const offline::Dds::Level& level : dds.levels) {
        if (has_blocks(dds.format)) {
            glCompressedTexImage2D(GL_TEXTURE_2D, count++, block_format(dds.format, srgb),
                                   static_cast<GLsizei>(level.width), static_cast<GLsizei>(level.height), 0,
                                   static_cast<GLsizei>(level.bytes.size()), level.bytes.data());
        } else {
            upload_level(count++, decode_level(dds.format, level), srgb);
        }
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, count - 1);
    if (dds.format == offline::DdsFormat::bc4) {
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

GlTexture upload_picture(const Picture& picture, bool srgb) {
    const auto limit = static_cast<std::uint32_t>(gl_integer(GL_MAX_TEXTURE_SIZE));
    if (std::max(picture.pixels.width, picture.pixels.height) > limit)
        return upload_pixels(shrunk(picture.pixels, limit), srgb);
    const bool takes_blocks = epoxy_has_gl_extension("GL_EXT_texture_compression_s3tc");
    return picture.dds && takes_blocks ? upload_dds(*picture.dds, srgb) : upload_pixels(picture.pixels, srgb);
}

}  // namespace kiln::viewer
