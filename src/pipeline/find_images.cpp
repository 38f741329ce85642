#include "find_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "classic.hpp"
#include "texture/image_file.hpp"
#include "texture/image_search.hpp"
#include "texture/source_path.hpp"

namespace kiln::offline {
namespace {

/// For each image, the name of the first material that uses it.
std::vector<std::string_view> first_users(const Scene& scene) {
    std::vector<std::string_view> users(scene.images.size());
    for (const Material& material : scene.materials) {
        for (const Texture& texture : material.textures) {
            if (users[texture.image].empty()) users[texture.image] = material.name;
        }
    }
    return users;
}

std::string written_name(const Image& image) {
    for (const std::string& path : image.wanted) {
        if (const std::vector<std::string> parts = path_parts(path); !parts.empty()) return parts.back();
    }
    return "image";
}

Diagnostic not_found(const std::string& wish, const ImageSearch& search, const ImageSearch::Outcome& outcome) {
    if (!outcome.no_image.empty()) {
        return {Code::texture_invalid, fmt::format("{}, but {} is not an image", wish, to_text(outcome.no_image)),
                "save it as PNG, JPEG, TGA or DDS"};
    }
    return {
        Code::texture_missing, fmt::format("{}; looked in {}", wish, search.describe()),
        outcome.outside.empty()
            ? "put the image there or in a textures folder next to the source's, or pass --texture-dir"
            : fmt::format("it lies outside them: pass --texture-dir \"{}\"", to_text(outcome.outside.parent_path()))};
}

/// Returns the file, or an empty path.
std::filesystem::path find_external(Image& image, const std::string& wish, ImageSearch& search, Warnings& warnings) {
    ImageSearch::Outcome outcome = search.find(image.wanted, image.base);
    if (outcome.path.empty()) warnings.add(not_found(wish, search, outcome));
    if (!outcome.rival.empty()) {
        warnings.add({Code::texture_ambiguous,
                      fmt::format("{}; took {}, but {} fits as well", wish, search.relative(outcome.path),
                                  search.relative(outcome.rival)),
                      "put the right one beside the source"});
    }
    image.content = std::move(outcome.content);
    return outcome.path;
}

/// MTL has long had one key for both height and normal maps, and artists use the bump slot of other formats alike.
void recognise_normal_maps(Scene& scene, Warnings& warnings) {
    std::map<std::uint32_t, bool> known;
    for (Material& material : scene.materials) {
        const auto is_normal = [](const Texture& texture) { return texture.role == TextureRole::normal; };
        if (std::any_of(material.textures.begin(), material.textures.end(), is_normal)) continue;
        for (Texture& texture : material.textures) {
            // The tangents are made by now, and follow the first UV set.
            if (texture.role != TextureRole::bump || texture.uv_set != 0) continue;
            const Image& image = scene.images[texture.image];
            const auto [verdict, is_new] = known.try_emplace(texture.image);
            if (is_new) verdict->second = holds_normals(image.content);
            if (!verdict->second) continue;
            texture.role = TextureRole::normal;
            warnings.add(
                {Code::texture_ambiguous,
                 fmt::format("the bump map {} holds normals, so it is cooked as a normal map", written_name(image)),
                 "say so in the source: with the key \"norm\" in an MTL file, or else the normal-map slot"});
        }
    }
}

}  // namespace

void find_images(Scene& scene, const std::filesystem::path& source,
                 std::span<const std::filesystem::path> extra_folders, const std::filesystem::path& output,
                 Warnings& warnings) {
    if (scene.images.empty()) return;
    std::vector<std::filesystem::path> folders(extra_folders.begin(), extra_folders.end());
    if (const auto folder = course_texture_folder(source)) folders.push_back(*folder);
    ImageSearch search(source.parent_path(), folders, output);
    const std::vector<std::string_view> users = first_users(scene);
    std::map<std::uint64_t, std::string> paths_by_content;
    for (std::size_t i = 0; i < scene.images.size(); ++i) {
        Image& image = scene.images[i];
        std::string name = written_name(image);
        const std::string wish =
            fmt::format("material \"{}\" wants {}", users[i], image.wanted.empty() ? name : image.wanted[0]);
        if (!image.content.empty() && !image_extension(image.content, name)) {
            warnings.add({Code::texture_invalid, wish + ", but the embedded copy is not an image"});
            image.content = {};
        }
        if (image.content.empty()) {
            const std::filesystem::path file = find_external(image, wish, search, warnings);
            if (file.empty()) continue;
            name = to_text(file.filename());
            if (output.empty()) {
                image.path = printable(search.relative(file));
                continue;
            }
        }
        image.path =
            paths_by_content.emplace(hash_bytes(image.content), cooked_image_path(name, image.content)).first->second;
    }
    recognise_normal_maps(scene, warnings);
}

}  // namespace kiln::offline
