#include "materials.hpp"

#include <cstdio>
#include <kiln/mapped_file.hpp>
#include <kiln/texture.hpp>
#include <map>
#include <string>

#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

namespace {

/// Uploads a DDS or KTX2 file. In the opengl space its bottom row is first, as OpenGL expects.
bool upload_cooked(std::span<const std::byte> bytes, kiln::ColorSpace color_space) {
    const kiln::Result<kiln::TextureFile> file = kiln::TextureFile::open(bytes);
    if (!file) return false;
    const kiln::GpuFormat format = file->gpu_format(color_space);
    if (format.gl_extension != nullptr && !epoxy_has_gl_extension(format.gl_extension)) return false;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (std::uint32_t index = 0; index < file->level_count(); ++index) {
        const kiln::TextureLevel level = file->level(index);
        const auto width = GLsizei(level.width), height = GLsizei(level.height);
        if (format.is_compressed()) {
            glCompressedTexImage2D(GL_TEXTURE_2D, GLint(index), format.gl_internal_format, width, height, 0,
                                   GLsizei(level.bytes.size()), level.bytes.data());
        } else {
            glTexImage2D(GL_TEXTURE_2D, GLint(index), GLint(format.gl_internal_format), width, height, 0,
                         format.gl_format, format.gl_type, level.bytes.data());
        }
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, GLint(file->level_count() - 1));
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

/// Returns zero if the file cannot be read.
GLuint load_texture(const kiln::Texture& map, const std::filesystem::path& folder) {
    const std::filesystem::path path = folder / std::u8string(map.path.begin(), map.path.end());
    const kiln::Result<kiln::MappedFile> file = kiln::MappedFile::open(path);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    const auto upload = path.extension() == ".dds" || path.extension() == ".ktx2" ? upload_cooked : upload_image;
    if (file && upload(file->bytes(), map.color_space)) return texture;
    std::fprintf(stderr, "cannot read %s\n", std::string(map.path).c_str());
    glDeleteTextures(1, &texture);
    return 0;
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

Materials::Materials(const kiln::Model& model, const std::filesystem::path& folder) : model_(model) {
    std::map<std::pair<std::string_view, kiln::ColorSpace>, GLuint> textures;
    for (const kiln::Material& material : model.materials()) {
        std::array<Map, role_count>& maps = maps_.emplace_back();
        for (std::size_t role = 0; role < maps.size(); ++role) {
            const std::optional<kiln::Texture> map = material.texture(static_cast<kiln::TextureRole>(role));
            if (!map) continue;
            const auto [texture, is_new] = textures.try_emplace({map->path, map->color_space});
            if (is_new) texture->second = load_texture(*map, folder);
            maps[role] = {*map, texture->second, make_sampler(*map)};
        }
    }
}

void Materials::bind(std::size_t index, GLuint program) const {
    const kiln::Material material = model_.materials()[index];
    const std::array<Map, role_count>& maps = maps_[index];
    material.double_sided != 0 ? glDisable(GL_CULL_FACE) : glEnable(GL_CULL_FACE);
    material.alpha_mode == kiln::AlphaMode::blend ? glEnable(GL_BLEND) : glDisable(GL_BLEND);
    glDepthMask(material.alpha_mode == kiln::AlphaMode::blend ? GL_FALSE : GL_TRUE);

    const auto uniform = [program](const std::string& name) { return glGetUniformLocation(program, name.c_str()); };
    glUniform3fv(uniform("material.diffuse"), 1, &material.diffuse.x);
    glUniform1f(uniform("material.opacity"), material.opacity);
    glUniform3fv(uniform("material.specular"), 1, &material.specular.x);
    glUniform1f(uniform("material.reflectance"), material.reflectance);
    glUniform3fv(uniform("material.emissive"), 1, &material.emissive.x);
    glUniform1f(uniform("material.metallic"), material.metallic);
    glUniform1f(uniform("material.roughness"), material.roughness);
    glUniform1f(uniform("material.normal_strength"), maps[std::size_t(kiln::TextureRole::normal)].values.strength);
    glUniform1f(uniform("material.occlusion_strength"),
                maps[std::size_t(kiln::TextureRole::occlusion)].values.strength);
    glUniform1f(uniform("material.alpha_cutoff"), material.alpha_cutoff);
    glUniform1i(uniform("material.alpha_mode"), int(material.alpha_mode));
    glUniform1i(uniform("material.unlit"), material.unlit);

    for (GLuint role = 0; role < maps.size(); ++role) {
        const auto& [values, texture, sampler] = maps[role];
        const std::string use = "uses[" + std::to_string(role) + "].";
        glUniform1i(uniform(use + "present"), texture != 0);
        if (texture == 0) continue;
        glUniform1i(uniform(use + "channel"), int(values.channel));
        glUniform1f(uniform(use + "strength"), values.strength);
        glUniform2fv(uniform(use + "offset"), 1, &values.offset.x);
        glUniform2fv(uniform(use + "scale"), 1, &values.scale.x);
        glUniform1f(uniform(use + "rotation"), values.rotation);
        glUniform1i(uniform("images[" + std::to_string(role) + "]"), GLint(role));
        glActiveTexture(GL_TEXTURE0 + role);
        glBindTexture(GL_TEXTURE_2D, texture);
        glBindSampler(role, sampler);
    }
}
