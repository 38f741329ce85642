#include "material/find_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/hash.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "image_facts.hpp"
#include "inputs/source_path.hpp"
#include "material/alpha_mode.hpp"
#include "material/edit_file.hpp"
#include "material/image_search.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

/// Returns, for each image, the name of the first material that uses it.
std::vector<std::string_view> first_users(const SceneBase& scene) {
    std::vector<std::string_view> users(scene.images.size());
    for (const SceneMaterial& material : scene.materials) {
        for (const SceneTexture& texture : material.textures) {
            if (users[texture.image].empty()) users[texture.image] = material.name;
        }
    }
    return users;
}

Diagnostic not_found(const std::string& request, const ImageSearch& search, const ImageSearch::Outcome& outcome) {
    if (const std::optional<Placeholder>& placeholder = outcome.placeholder) {
        return {Code::texture_invalid,
                fmt::format("{}, but {} is {}", request, to_text(outcome.not_an_image), placeholder->kind),
                placeholder->remedy};
    }
    if (!outcome.not_an_image.empty()) {
        return {Code::texture_invalid,
                fmt::format("{}, but {} is not an image", request, to_text(outcome.not_an_image)),
                "save it as PNG, JPEG, TGA or DDS"};
    }
    return {
        Code::texture_missing, fmt::format("{}; looked in {}", request, search.describe()),
        outcome.outside.empty()
            ? "put the image there or in a textures folder next to the source's, or pass --texture-dir"
            : fmt::format("it lies outside them: pass --texture-dir \"{}\"", to_text(outcome.outside.parent_path()))};
}

/// Returns the file, or an empty path.
std::filesystem::path find_external(Image& image, const std::string& request, ImageSearch& search, Warnings& warnings) {
    ImageSearch::Outcome outcome = search.find(image.wanted, image.base);
    if (outcome.path.empty()) warnings.add(not_found(request, search, outcome));
    if (!outcome.ambiguous_with.empty()) {
        warnings.add({Code::texture_ambiguous,
                      fmt::format("{}; took {}, but {} matches as well", request, search.relative(outcome.path),
                                  search.relative(outcome.ambiguous_with)),
                      "put the right one beside the source"});
    }
    image.content = std::move(outcome.content);
    return outcome.path;
}

/// MTL has long had one key for both height and normal maps, and artists use the bump slot of other formats alike.
/// The displacement slot holds normal maps too.
void recognise_normal_maps(SceneBase& scene, Memo& memo) {
    std::map<std::uint32_t, bool> known;
    const auto holds_normals = [&](const SceneTexture& texture) {
        const auto [verdict, is_new] = known.try_emplace(texture.image);
        if (is_new) verdict->second = image_fact("normals", scene.images[texture.image].content, &memo, is_normal_map);
        return verdict->second;
    };
    for (SceneMaterial& material : scene.materials) {
        if (has_map(material, TextureRole::normal)) continue;
        const auto displacement = std::ranges::find(material.textures, TextureRole::displacement, &SceneTexture::role);
        if (displacement != material.textures.end() && displacement->uv_set == 0 && holds_normals(*displacement)) {
            displacement->role = has_map(material, TextureRole::bump) ? TextureRole::normal : TextureRole::bump;
            if (displacement->role == TextureRole::normal) continue;
        }
        const auto bump = std::ranges::find(material.textures, TextureRole::bump, &SceneTexture::role);
        // The tangents are made by now, and follow the first UV set.
        if (bump == material.textures.end() || bump->uv_set != 0) continue;
        material.bump_holds = holds_normals(*bump) ? BumpHolds::normals : BumpHolds::height;
        use_bump_as(*material.bump_holds, material);
        material.bump_is_guessed = true;
    }
}

/// Applies the source's override file. Returns whether there is one.
bool apply_overrides(SceneBase& scene, const std::filesystem::path& source, const ImageOptions& options, Inputs& inputs,
                     Warnings& warnings) {
    const std::string file = to_text(override_file(source));
    const std::optional<std::string> text = inputs.read_text(to_path(file));
    if (!text) return false;
    for (const MaterialFields& given : read_material_xml(*text, file, warnings, options.encoding)) {
        if (const auto material = std::ranges::find(scene.materials, given.name, &SceneMaterial::name);
            material != scene.materials.end()) {
            apply_fields(given.fields, *material, scene.images);
            continue;
        }
        std::vector<std::string_view> names;
        names.reserve(scene.materials.size());
        for (const SceneMaterial& material : scene.materials) names.push_back(material.name);
        warnings.add({Code::material_missing, fmt::format("the source has no material \"{}\"", given.name),
                      fmt::format("did you mean \"{}\"?", nearest_word(given.name, names).word),
                      Place::line(given.line), file});
    }
    return true;
}

class ImageFinder {
public:
    ImageFinder(const std::filesystem::path& source, std::vector<std::filesystem::path> folders, Inputs& inputs)
        : source_(source), folders_(std::move(folders)), inputs_(inputs) {}

    /// Finds the images that the scene has gained since the last call.
    void find_new(SceneBase& scene) {
        const std::vector<std::string_view> users = first_users(scene);
        for (std::size_t i = warnings.size(); i < scene.images.size(); ++i) {
            find(scene.images[i], users[i], warnings.emplace_back());
        }
    }

    std::vector<Warnings> warnings;

private:
    ImageSearch& search() { return search_ ? *search_ : search_.emplace(inputs_, source_, folders_); }

    void find(Image& image, std::string_view user, Warnings& about) {
        std::string name = written_name(image);
        const std::string request =
            fmt::format("material \"{}\" wants {}", user, image.wanted.empty() ? name : image.wanted[0]);
        if (!image.content.empty() && !image_extension(image.content, name)) {
            about.add({Code::texture_invalid, request + ", but the embedded copy is not an image"});
            image.content = {};
        }
        if (image.content.empty()) {
            const std::filesystem::path file = find_external(image, request, search(), about);
            if (file.empty()) return;
            image.file = to_text(file);
            name = to_text(file.filename());
            if (inputs_.output().empty()) {
                image.path = printable(search().relative(file));
                return;
            }
        }
        const std::uint64_t hash = hash_bytes(image.content);
        image.path = paths_by_content_.emplace(hash, cooked_image_path(name, image.content, hash)).first->second;
    }

    const std::filesystem::path& source_;
    std::vector<std::filesystem::path> folders_;
    Inputs& inputs_;
    std::optional<ImageSearch> search_;
    std::map<std::uint64_t, std::string> paths_by_content_;
};

}  // namespace

std::string written_name(const Image& image) {
    for (const std::string& path : image.wanted) {
        if (const std::vector<std::string> parts = path_parts(path); !parts.empty()) return parts.back();
    }
    return "image";
}

std::vector<Warnings> find_images(SceneBase& scene, const std::filesystem::path& source, const ImageOptions& options,
                                  Inputs& inputs, Warnings& warnings) {
    std::vector<std::filesystem::path> folders = options.folders;
    folders.insert(folders.end(), scene.source.image_folders.begin(), scene.source.image_folders.end());
    ImageFinder finder(source, std::move(folders), inputs);
    finder.find_new(scene);
    recognise_normal_maps(scene, inputs.memo());
    // Overrides come after that, so that they name roles as the XML shows them.
    if (!scene.materials.empty() && apply_overrides(scene, source, options, inputs, warnings)) finder.find_new(scene);
    decide_alpha_modes(scene.materials, scene.images, &inputs.memo());
    return std::move(finder.warnings);
}

void warn_of_guessed_normal_maps(const SceneBase& scene, Warnings& warnings) {
    for (const SceneMaterial& material : scene.materials) {
        for (const SceneTexture& texture : material.textures) {
            if (!material.bump_is_guessed || !texture.from_bump_slot) continue;
            warnings.add({Code::texture_ambiguous,
                          fmt::format("the bump map {} holds normals, so it is cooked as a normal map",
                                      written_name(scene.images[texture.image])),
                          "if so, put it in the normal-map slot (\"norm\" in an MTL file); if not, set <BumpHolds> to "
                          "height in the material XML"});
        }
    }
}

std::vector<std::uint32_t> used_images(const SceneBase& scene) {
    std::set<std::uint32_t> used;
    for (const SceneMaterial& material : scene.materials) {
        for (const SceneTexture& texture : material.textures) used.insert(texture.image);
    }
    return {used.begin(), used.end()};
}

}  // namespace kiln::offline
