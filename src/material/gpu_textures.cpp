#include "material/gpu_textures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/trace.hpp"
#include "image_facts.hpp"
#include "texture/image_file.hpp"
#include "texture/texture_faults.hpp"

namespace kiln::offline {
namespace {

TextureUsage usage_of(TextureRole role) {
    if (default_color_space(role) == ColorSpace::srgb) return TextureUsage::color;
    if (role == TextureRole::normal) return TextureUsage::normal;
    return role == TextureRole::metallic_roughness ? TextureUsage::data : TextureUsage::scalar;
}

std::size_t channel_index(const SceneTexture& texture) {
    return texture.channel == Channel::automatic ? red_channel : static_cast<std::size_t>(texture.channel);
}

const SceneTexture* bottom_layer(const SceneMaterial& material, TextureRole role) {
    const auto found = std::ranges::find(material.textures, role, &SceneTexture::role);
    return found == material.textures.end() ? nullptr : &*found;
}

/// Returns the role that kiln/material.hpp takes `coverage` from.
TextureRole coverage_role(const SceneMaterial& material) {
    if (has_map(material, TextureRole::opacity)) return TextureRole::opacity;
    return has_map(material, TextureRole::transparency) ? TextureRole::transparency : TextureRole::diffuse;
}

/// Returns the lowest coverage that passes the material's alpha test, or 0 if the material has none.
unsigned lowest_passing(const SceneMaterial& material) {
    if (material.alpha_mode != AlphaMode::mask || material.opacity <= 0 || material.alpha_cutoff <= 0) return 0;
    return static_cast<unsigned>(std::clamp(std::ceil(255 * material.alpha_cutoff / material.opacity), 1.0F, 255.0F));
}

/// Returns the images whose channels hold several maps of numbers, as an ORM image's do. Each stays one file.
std::set<std::string> packed_images(const SceneBase& scene) {
    std::map<std::string, unsigned> channels;
    for (const SceneMaterial& material : scene.materials) {
        for (const SceneTexture& texture : material.textures) {
            const TextureUsage usage = usage_of(texture.role);
            unsigned& read = channels[scene.images[texture.image].path];
            if (usage == TextureUsage::data) read |= 0b0110U;
            if (usage == TextureUsage::scalar) read |= 1U << channel_index(texture);
        }
    }
    std::set<std::string> packed;
    for (const auto& [path, read] : channels) {
        if (std::popcount(read) > 1) packed.insert(path);
    }
    return packed;
}

/// Has a texture that describes its source name and describe this file instead, unless the source stays in use.
void point_at(const GpuTextures::File& file, const SceneMaterial& material, SceneTexture& texture) {
    if (file.served && !file.is_written()) return;
    texture.image = file.image;
    if (!file.is_encoded) return;
    if (file.recipe.usage == TextureUsage::scalar) {
        // The strength of a bottom layer does not apply to transparency that is read from alpha, but would to red.
        if (file.recipe.inverts && &texture == bottom_layer(material, texture.role)) texture.strength = 1;
        texture.channel = Channel::red;
    }
    const bool is_srgb =
        usage_of(texture.role) == TextureUsage::color && (file.served ? file.served->info.srgb : file.recipe.srgb);
    texture.color_space = is_srgb ? ColorSpace::srgb : ColorSpace::linear;
}

std::string_view name_in(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

}  // namespace

const GpuTextures::File* GpuTextures::file_of(const SceneTexture& texture) const {
    const auto file = files_.find(path_of(texture));
    return file == files_.end() ? nullptr : &file->second;
}

GpuTextures::Source& GpuTextures::source_of(const SceneTexture& texture) {
    const auto [source, is_new] = sources_.try_emplace(texture.image);
    const Image& image = scene_.images[texture.image];
    if (is_new && !image.content.empty()) source->second.recipe = recipe_of_(image);
    return source->second;
}

/// Whether the alpha of a colour map's image decides what is seen of the material.
bool GpuTextures::shows_alpha(const SceneTexture& texture, const SceneMaterial& material) {
    const SceneTexture* coverage = bottom_layer(material, coverage_role(material));
    if (material.alpha_mode == AlphaMode::opaque || !coverage || path_of(*coverage) != path_of(texture)) return false;
    if (coverage->role != TextureRole::diffuse && coverage->channel != Channel::alpha) return false;
    // Glass and walls that share an opaque atlas then share its file too.
    std::optional<bool>& has_alpha = source_of(texture).has_alpha;
    if (!has_alpha)
        has_alpha = known_coverage(scene_.images[texture.image].content, alpha_channel, false, memo_) != Coverage::full;
    return *has_alpha;
}

std::optional<TextureRecipe> GpuTextures::recipe_for(const SceneTexture& texture, const SceneMaterial& material,
                                                     bool is_packed) {
    std::optional<TextureRecipe> recipe = source_of(texture).recipe;
    if (!recipe) return recipe;
    recipe->usage = usage_of(texture.role);
    recipe->srgb = texture.color_space == ColorSpace::srgb;
    recipe->wrap_u = texture.wrap_u;
    recipe->wrap_v = texture.wrap_v;
    recipe->premultiply = recipe->premultiply && recipe->usage == TextureUsage::color;
    if (recipe->usage == TextureUsage::color && shows_alpha(texture, material)) {
        recipe->alpha_is_opacity = true;
        recipe->cutoff = lowest_passing(material);
    }
    if (recipe->usage != TextureUsage::scalar) return recipe;

    const SceneTexture* diffuse = bottom_layer(material, TextureRole::diffuse);
    if (texture.channel == Channel::alpha && diffuse && path_of(*diffuse) == path_of(texture))
        return recipe_for(*diffuse, material, false);
    const unsigned passing = texture.role == coverage_role(material) ? lowest_passing(material) : 0;
    if (is_packed && passing == 0) {
        recipe->usage = TextureUsage::data;
        return recipe;
    }
    const bool is_transparency = texture.role == TextureRole::transparency;
    recipe->channel = channel_index(texture);
    recipe->inverts = is_transparency && texture.channel == Channel::alpha;
    recipe->cutoff = is_transparency && passing != 0 ? 256 - passing : passing;
    return recipe;
}

/// Returns null if the texture's image is right as it is.
GpuTextures::File* GpuTextures::file_for(const SceneTexture& texture, const TextureRecipe& recipe) {
    const Image& image = scene_.images[texture.image];
    Source& source = source_of(texture);
    if (!source.hash) {
        source.hash = hash_content(image.content);
        source.stem = uncooked_stem(image.path, image.content);
    }
    const Treatment treatment = treatment_of(image.content, recipe);
    if (treatment == Treatment::copy) return nullptr;
    const std::uint64_t key = texture_key(*source.hash, recipe, treatment);
    std::string path = folder_ + cooked_texture_name(source.stem, key, extension_of(recipe.container));
    const auto index = static_cast<std::uint32_t>(scene_.images.size());
    const auto [file, is_new] =
        files_.try_emplace(path, File{index, texture.image, recipe, key, treatment == Treatment::encode});
    if (is_new) scene_.images.push_back({.wanted = image.wanted, .path = std::move(path)});
    return &file->second;
}

std::vector<GpuTextures::Use> GpuTextures::find_uses() {
    const std::set<std::string> packed = packed_images(scene_);
    std::vector<Use> uses;
    for (SceneMaterial& material : scene_.materials) {
        for (SceneTexture& texture : material.textures) {
            const std::optional<TextureRecipe> recipe =
                recipe_for(texture, material, packed.contains(path_of(texture)));
            uses.push_back({&material, &texture, recipe ? file_for(texture, *recipe) : nullptr});
        }
    }
    return uses;
}

void GpuTextures::plan() {
    for (const auto& [material, texture, file] : find_uses()) {
        if (file) point_at(*file, *material, *texture);
    }
}

/// A texture that describes its file still reads the source as it did, unless an edit has changed those values.
void GpuTextures::restore(SceneTexture& texture) const {
    const File* file = file_of(texture);
    if (!file) return;
    texture.image = file->source;
    const TextureRecipe& recipe = file->recipe;
    if (!file->is_encoded || recipe.usage == TextureUsage::color) return;
    if (recipe.usage == TextureUsage::scalar && texture.channel == Channel::red)
        texture.channel = static_cast<Channel>(recipe.channel);
    if (recipe.srgb) texture.color_space = ColorSpace::srgb;
}

void GpuTextures::restore() {
    for (SceneMaterial& material : scene_.materials) {
        for (SceneTexture& texture : material.textures) {
            restore(texture);
            // An edit adds an image of its own even for a file that the scene has, and only the first has the content.
            if (!scene_.images[texture.image].content.empty() || path_of(texture).empty()) continue;
            const auto first = std::ranges::find(scene_.images, path_of(texture), &Image::path);
            texture.image = static_cast<std::uint32_t>(first - scene_.images.begin());
        }
    }
}

std::string GpuTextures::present_path(const std::string& path) const {
    // The first release had a folder of images for each folder of models, and a DDS file for each of seven usages.
    constexpr int first_release_usages = 7;
    if (!is_cooked_image_path(path)) return path;
    const std::string_view name = name_in(path);
    for (const Image& image : scene_.images) {
        if (image.path.starts_with(folder_) && name_in(image.path) == name) return image.path;
    }
    for (const Image& image : scene_.images) {
        if (image.content.empty() || !name.ends_with(".dds")) continue;
        const std::string stem = uncooked_stem(image.path, image.content);
        const std::uint64_t hash = hash_content(image.content);
        for (int usage = 0; usage < first_release_usages; ++usage) {
            if (cooked_texture_name(stem, hash_bytes(fmt::format("{} {}", hash, usage)), ".dds") == name)
                return image.path;
        }
    }
    return path;
}

void GpuTextures::cook(const std::set<std::string>& named, const Serve& serve, Warnings& warnings) {
    const std::vector<Use> uses = find_uses();
    std::set<std::string> paths = named;
    for (const Use& use : uses) paths.insert(scene_.images[use.file ? use.file->image : use.texture->image].path);

    std::vector<File*> wanted;
    std::map<std::string, std::size_t> needs;  // For each source's path, how many outputs come from it.
    for (const std::string& path : paths) {
        const auto file = files_.find(path);
        if (file != files_.end()) wanted.push_back(&file->second);
        ++needs[file != files_.end() ? scene_.images[file->second.source].path : path];
    }
    std::vector<Warnings> faults(wanted.size());
    parallel_tasks(wanted.size(), [&](std::size_t i) {
        const TraceSpan span("texture");
        File& file = *wanted[i];
        Image& source = scene_.images[file.source];
        const ImageInfo before = describe_image(source.content, source.path).value_or(ImageInfo());
        const std::string name = sources_.at(file.source).stem + '.' + before.format;
        TextureSource content;
        content.files.emplace_back(source.content);
        if (needs.at(source.path) == 1) content.release = [&source] { source.content = {}; };
        const TextureRequest request{scene_.images[file.image].path, file.key, std::move(content), file.recipe};
        file.served = serve(request);
        if (file.is_written() && file.is_encoded)
            warn_of_losses(name, before, file.recipe, file.served->info, faults[i]);
        if (file.served->outcome != TextureOutcome::undecodable) return;
        faults[i].add({Code::texture_invalid,
                       fmt::format("{} cannot be decoded, so it is copied as it is: {}", name, file.served->cause),
                       fmt::format("save it as PNG, JPEG or TGA, at most {} pixels a side", max_image_side)});
    });
    for (const Warnings& fault : faults) warnings.merge(fault);
    for (const auto& [material, texture, file] : uses) {
        if (file) point_at(*file, *material, *texture);
    }
}

bool GpuTextures::follow(std::span<SceneMaterial> planned) const {
    const auto shown = [](const SceneTexture& t) { return std::tuple(t.image, t.channel, t.color_space); };
    bool changed = false;
    for (std::size_t i = 0; i < planned.size(); ++i) {
        for (SceneTexture& texture : planned[i].textures) {
            const File* expected = file_of(texture);
            if (!expected) continue;
            // Of several layers of one image, each takes its own file if that is still in use.
            const SceneTexture* match = nullptr;
            for (const SceneTexture& cooked : scene_.materials[i].textures) {
                const File* file = file_of(cooked);
                const std::string& source = scene_.images[file ? file->source : cooked.image].path;
                const bool is_same = cooked.role == texture.role && source == scene_.images[expected->source].path;
                if (is_same && (!match || file == expected)) match = &cooked;
            }
            if (!match) continue;
            const auto before = shown(texture);
            restore(texture);
            if (const File* file = file_of(*match)) point_at(*file, planned[i], texture);
            changed = changed || shown(texture) != before;
        }
    }
    return changed;
}

}  // namespace kiln::offline
