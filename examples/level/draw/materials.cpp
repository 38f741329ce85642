#include "draw/materials.hpp"

#include <stb_image.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>

#include "need.hpp"

namespace {

/// Uploads a DDS or KTX2 file. In the opengl space its bottom row is first, as OpenGL expects.
bool upload_cooked(const kiln::TextureFile& file, kiln::ColorSpace color_space) {
    const kiln::GpuFormat format = file.gpu_format(color_space);
    if (format.gl_extension != nullptr && !epoxy_has_gl_extension(format.gl_extension)) return false;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (std::uint32_t index = 0; index < file.level_count(); ++index) {
        const kiln::TextureLevel level = file.level(index);
        const auto width = GLsizei(level.width), height = GLsizei(level.height);
        if (format.is_compressed()) {
            glCompressedTexImage2D(GL_TEXTURE_2D, GLint(index), format.gl_internal_format, width, height, 0,
                                   GLsizei(level.bytes.size()), level.bytes.data());
        } else {
            glTexImage2D(GL_TEXTURE_2D, GLint(index), GLint(format.gl_internal_format), width, height, 0,
                         format.gl_format, format.gl_type, level.bytes.data());
        }
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, GLint(file.level_count() - 1));
    return true;
}

/// A copied image is the artist's own file, so its rows are reversed while it is decoded.
bool upload_image(std::span<const std::byte> bytes, kiln::ColorSpace color_space) {
    const bool srgb = color_space == kiln::ColorSpace::srgb;
    stbi_set_flip_vertically_on_load(1);
    int width = 0, height = 0;
    stbi_uc* texels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), int(bytes.size()), &width,
                                            &height, nullptr, 4);
    if (texels == nullptr) return false;
    glTexImage2D(GL_TEXTURE_2D, 0, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    stbi_image_free(texels);
    return true;
}

GLuint load_texture(const kiln::Assets& assets, const std::string& name, kiln::ColorSpace color_space) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    const bool cooked = name.ends_with(".dds") || name.ends_with(".ktx2");
    const bool uploaded = cooked ? upload_cooked(need(assets.texture(name)).texture, color_space)
                                 : upload_image(need(assets.read(name)).bytes, color_space);
    if (!uploaded) throw std::runtime_error(name + ": the image's format is not supported");
    return texture;
}

GLuint make_sampler(const kiln::TextureValues& map) {
    constexpr GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    constexpr GLint filters[2][3] = {{GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR},
                                     {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST}};
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[int(map.wrap_u)]);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[int(map.wrap_v)]);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, filters[int(map.min_filter)][int(map.mip_filter)]);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filters[int(map.mag_filter)][int(kiln::MipFilter::none)]);
    return sampler;
}

}  // namespace

Materials::Materials(const kiln::Assets& assets, const kiln::ModelAsset& model, Images& images) : model_(model.model) {
    for (const kiln::Material& material : model_.materials()) {
        std::array<Map, role_count>& maps = maps_.emplace_back();
        for (std::size_t role = 0; role < maps.size(); ++role) {
            const std::optional<kiln::Texture> map = material.texture(static_cast<kiln::TextureRole>(role));
            if (!map) continue;
            const std::string name = need(kiln::Assets::resolve(model, map->path));
            GLuint& texture = images[{name, map->color_space}];
            if (texture == 0) texture = load_texture(assets, name, map->color_space);
            maps[role] = {*map, texture, make_sampler(*map)};
        }
    }
}

void Materials::bind(std::size_t index, const Program& program) const {
    const kiln::Material material = model_.materials()[index];
    const std::array<Map, role_count>& maps = maps_[index];
    material.double_sided != 0 ? glDisable(GL_CULL_FACE) : glEnable(GL_CULL_FACE);
    material.alpha_mode == kiln::AlphaMode::blend ? glEnable(GL_BLEND) : glDisable(GL_BLEND);
    glDepthMask(material.alpha_mode == kiln::AlphaMode::blend ? GL_FALSE : GL_TRUE);

    program.set("material.diffuse", material.diffuse);
    program.set("material.opacity", material.opacity);
    program.set("material.specular", material.specular);
    program.set("material.reflectance", material.reflectance);
    program.set("material.emissive", material.emissive);
    program.set("material.metallic", material.metallic);
    program.set("material.roughness", material.roughness);
    program.set("material.normal_strength", maps[std::size_t(kiln::TextureRole::normal)].values.strength);
    program.set("material.occlusion_strength", maps[std::size_t(kiln::TextureRole::occlusion)].values.strength);
    program.set("material.alpha_cutoff", material.alpha_cutoff);
    program.set("material.alpha_mode", int(material.alpha_mode));
    program.set("material.unlit", int(material.unlit));

    for (GLuint role = 0; role < maps.size(); ++role) {
        const auto& [values, texture, sampler] = maps[role];
        const std::string use = "uses[" + std::to_string(role) + "].";
        program.set(use + "present", texture != 0 ? 1 : 0);
        if (texture == 0) continue;
        program.set(use + "channel", int(values.channel));
        program.set(use + "strength", values.strength);
        program.set(use + "offset", values.offset);
        program.set(use + "scale", values.scale);
        program.set(use + "rotation", values.rotation);
        program.set("images[" + std::to_string(role) + "]", GLint(role));
        glActiveTexture(GL_TEXTURE0 + role);
        glBindTexture(GL_TEXTURE_2D, texture);
        glBindSampler(role, sampler);
    }
}
