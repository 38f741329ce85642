#include "gpu_textures.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "texture/dds.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

Content content_of(TextureRole role) {
    using enum TextureRole;
    if (role == diffuse) return Content::surface_color;
    if (role == specular || role == emissive || role == ambient || role == reflection) return Content::color;
    if (role == normal) return Content::normals;
    if (role == opacity) return Content::opacity;
    if (role == transparency) return Content::transparency;
    return role == metallic_roughness ? Content::green_and_blue : Content::red;
}

struct Made {
    Image image;  ///< Without content if the source cannot be decoded.
    bool is_new = false;
};

Made make(const Image& source, Content content, const std::function<Buffer<char>(const std::string&)>& earlier) {
    const std::uint64_t key = hash_bytes(fmt::format("{} {}", hash_content(source.content), static_cast<int>(content)));
    Image image{.wanted = source.wanted, .path = cooked_dds_path(source.path, source.content, key)};
    image.content = earlier(image.path);
    if (const std::optional<Dds> dds = parse_dds(image.content); dds && dds->key == key) return {std::move(image)};
    std::optional<Pixels> pixels = decode_image(source.content);
    image.content = pixels ? encode_dds(std::move(*pixels), content, key) : Buffer<char>();
    return {std::move(image), true};
}

}  // namespace

void GpuTextures::convert(Scene& scene, std::vector<Warnings>& about) {
    for (std::uint32_t i = 0; i < scene.images.size(); ++i) {
        if (!scene.images[i].content.empty()) sources_.emplace(scene.images[i].path, i);
    }
    std::vector<std::pair<Texture*, Use>> textures;
    std::vector<Use> fresh;
    for (Material& material : scene.materials) {
        for (Texture& texture : material.textures) {
            const auto source = sources_.find(scene.images[texture.image].path);
            // Whoever made a DDS file has chosen its format and levels.
            if (source == sources_.end() || image_extension(scene.images[source->second].content, "") == ".dds")
                continue;
            const Use use{source->second, content_of(texture.role)};
            textures.emplace_back(&texture, use);
            if (made_.emplace(use, use.first).second) fresh.push_back(use);
        }
    }

    std::vector<Made> files(fresh.size());
    parallel_tasks(fresh.size(),
                   [&](std::size_t i) { files[i] = make(scene.images[fresh[i].first], fresh[i].second, earlier_); });
    for (std::size_t i = 0; i < fresh.size(); ++i) {
        const std::uint32_t source = fresh[i].first;
        Image& image = files[i].image;
        if (image.content.empty()) {
            about[source].add(
                {Code::texture_invalid,
                 fmt::format("{} cannot be decoded, so it is not made a DDS file", scene.images[source].path),
                 fmt::format("save it as PNG, JPEG or TGA, at most {} pixels a side", longest_image_side)});
            continue;
        }
        if (files[i].is_new) encoded.push_back(image.path);
        sources_.emplace(image.path, source);
        made_[fresh[i]] = static_cast<std::uint32_t>(scene.images.size());
        scene.images.push_back(std::move(image));
        about.push_back(Warnings(about[source]));
    }
    for (const auto& [texture, use] : textures) texture->image = made_.at(use);
}

}  // namespace kiln::offline
