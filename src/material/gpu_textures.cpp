#include "material/gpu_textures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "material/settle_green.hpp"
#include "texture/container.hpp"
#include "texture/gpu_texture.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

TextureUsage usage_of(TextureRole role) {
    using enum TextureRole;
    if (role == diffuse) return TextureUsage::base_color;
    if (role == specular || role == emissive || role == ambient || role == reflection) return TextureUsage::color;
    if (role == normal) return TextureUsage::normal;
    if (role == opacity) return TextureUsage::opacity;
    if (role == transparency) return TextureUsage::transparency;
    return role == metallic_roughness ? TextureUsage::metallic_roughness : TextureUsage::scalar;
}

bool holds_color(TextureUsage usage) {
    return usage == TextureUsage::base_color || usage == TextureUsage::color;
}

bool holds_one_number(TextureUsage usage) {
    return usage == TextureUsage::scalar || usage == TextureUsage::opacity || usage == TextureUsage::transparency;
}

/// Returns the stored value at which a masked material's alpha test changes its answer.
unsigned cutoff_for(const MaterialValues& material, TextureUsage usage) {
    const bool gives_coverage =
        usage == TextureUsage::base_color || usage == TextureUsage::opacity || usage == TextureUsage::transparency;
    if (!gives_coverage || material.alpha_mode != AlphaMode::mask || material.opacity <= 0) return alpha_test_cutoff;
    const auto passing =
        static_cast<unsigned>(std::clamp(std::ceil(255 * material.alpha_cutoff / material.opacity), 1.0F, 255.0F));
    return usage == TextureUsage::transparency ? 256 - passing : passing;
}

/// Makes a texture's values describe the file that encode_texture() made for it.
void describe_encoded(SceneTexture& texture, const SceneMaterial& material, TextureUsage usage,
                      const TextureOptions& options) {
    // The strength of a bottom layer does not apply to transparency that is read from alpha, but would to red.
    const bool is_bottom = &texture == &*std::ranges::find(material.textures, texture.role, &SceneTexture::role);
    if (usage == TextureUsage::transparency && options.channel == alpha_channel && is_bottom) texture.strength = 1;
    if (holds_one_number(usage)) texture.channel = Channel::red;
    if (!holds_color(usage)) texture.color_space = ColorSpace::linear;
}

enum class Outcome : std::uint8_t { undecodable, kept, reversed, cached, encoded };

struct ConvertedImage {
    Outcome outcome = Outcome::undecodable;
    Image image = {};  ///< Has no content if the source stays in use.
};

/// A DDS source keeps its blocks, because its author has chosen its codec and mip levels. Only their order may change.
/// Returns nothing if that is not enough.
std::optional<ConvertedImage> reorder_dds(const Image& source, bool bottom_up) {
    const std::optional<EncodedTexture> dds = parse_texture(source.content);
    if (dds ? dds->bottom_up == bottom_up : !bottom_up) return ConvertedImage{Outcome::kept};
    const std::optional<EncodedTexture> reversed = dds ? with_rows_reversed(*dds) : std::nullopt;
    if (!reversed) return std::nullopt;
    Image image{.wanted = source.wanted, .content = write_dds(*reversed)};
    image.path = cooked_image_path(uncooked_stem(source.path, source.content) + ".dds", image.content);
    return ConvertedImage{Outcome::reversed, std::move(image)};
}

ConvertedImage convert_image(const Image& source, TextureUsage usage, const TextureOptions& options,
                             const GpuTextures::ReadCached& read_cached) {
    if (image_extension(source.content, "") == ".dds") {
        if (std::optional<ConvertedImage> reordered = reorder_dds(source, options.bottom_up))
            return std::move(*reordered);
    }
    const std::uint64_t source_hash = hash_content(source.content);
    const std::string stem = uncooked_stem(source.path, source.content);
    Image image{.wanted = source.wanted};
    // Only decoding shows whether the image has alpha, so the cache is tried with the key for each answer.
    for (const bool has_alpha : {false, true}) {
        const std::uint64_t key = texture_key(source_hash, has_alpha, usage, choose_codec(usage, has_alpha), options);
        image.path = cooked_dds_path(stem, key);
        image.content = read_cached(image.path);
        const std::optional<EncodedTexture> cached = parse_texture(image.content);
        if (cached && cached->key == key) return {Outcome::cached, std::move(image)};
    }

    std::optional<Pixels> pixels = decode_image(source.content);
    if (!pixels) return {};
    const Codec& codec = choose_codec(usage, pixels->has_alpha);
    const std::uint64_t key = texture_key(source_hash, pixels->has_alpha, usage, codec, options);
    EncodedTexture texture = encode_texture(std::move(*pixels), usage, codec, options);
    texture.key = key;
    image.path = cooked_dds_path(stem, key);
    image.content = write_dds(texture);
    return {Outcome::encoded, std::move(image)};
}

Diagnostic undecodable(const Image& source) {
    const bool is_dds = image_extension(source.content, "") == ".dds";
    return {Code::texture_invalid,
            fmt::format("{} cannot be decoded, so {}", source.path,
                        is_dds ? "it keeps its top row first" : "it is not made a DDS file"),
            fmt::format("save it as PNG, JPEG or TGA, at most {} pixels a side", max_image_side)};
}

}  // namespace

std::optional<GpuTextures::ImageUse> GpuTextures::use_of(const SceneTexture& texture, const SceneMaterial& material,
                                                         const SceneBase& scene) const {
    const std::string& path = scene.images[texture.image].path;
    const auto source = sources_.find(path);
    if (source == sources_.end()) return std::nullopt;
    const TextureUsage usage = usage_of(texture.role);
    TextureOptions options{.unusual_color_space = texture.color_space != default_color_space(texture.role),
                           .cutoff = cutoff_for(material, usage),
                           .bottom_up = scene.space == Space::opengl};
    if (holds_one_number(usage) && texture.channel != default_channel(texture.role)) {
        options.channel =
            texture.channel == Channel::automatic ? red_channel : static_cast<std::size_t>(texture.channel);
    }
    // A texture that describes its DDS file still reads the source as it did, unless an edit has changed those values.
    if (const auto earlier = options_.find(path); earlier != options_.end()) {
        if (holds_one_number(usage) && texture.channel == Channel::red) options.channel = earlier->second.channel;
        if (!holds_color(usage)) options.unusual_color_space |= earlier->second.unusual_color_space;
    }
    return ImageUse{source->second, usage, options};
}

const Image* GpuTextures::source_of_first_release_file(const SceneBase& scene, std::string_view path) const {
    constexpr int usage_count = 7;
    if (!path.ends_with(".dds") || sources_.contains(std::string(path))) return nullptr;
    for (const auto& [name, index] : sources_) {
        const Image& image = scene.images[index];
        if (name != image.path) continue;
        const std::string stem = uncooked_stem(image.path, image.content);
        const std::uint64_t hash = hash_content(image.content);
        for (int usage = 0; usage < usage_count; ++usage) {
            if (cooked_dds_path(stem, hash_bytes(fmt::format("{} {}", hash, usage))) == path) return &image;
        }
    }
    return nullptr;
}

void GpuTextures::convert(SceneBase& scene, std::vector<Warnings>& image_warnings) {
    examine_normal_maps(scene);  // While the textures have their sources, so that compression cannot change the answer.
    for (std::uint32_t i = 0; i < scene.images.size(); ++i) {
        if (!scene.images[i].content.empty()) sources_.emplace(scene.images[i].path, i);
    }
    std::vector<std::tuple<const SceneMaterial*, SceneTexture*, ImageUse>> textures;
    std::vector<ImageUse> pending;
    for (SceneMaterial& material : scene.materials) {
        for (SceneTexture& texture : material.textures) {
            const std::optional<ImageUse> use = use_of(texture, material, scene);
            if (!use) continue;
            textures.emplace_back(&material, &texture, *use);
            if (converted_.emplace(*use, Converted{use->source, false}).second) pending.push_back(*use);
        }
    }

    std::vector<ConvertedImage> files(pending.size());
    parallel_tasks(pending.size(), [&](std::size_t i) {
        files[i] = convert_image(scene.images[pending[i].source], pending[i].usage, pending[i].options, read_cached_);
    });
    for (std::size_t i = 0; i < pending.size(); ++i) {
        const std::uint32_t source = pending[i].source;
        auto& [outcome, image] = files[i];
        if (outcome == Outcome::undecodable) image_warnings[source].add(undecodable(scene.images[source]));
        if (image.content.empty()) continue;
        const bool is_encoded = outcome != Outcome::reversed;
        if (outcome == Outcome::encoded) encoded.push_back(image.path);
        if (is_encoded) options_.emplace(image.path, pending[i].options);
        image.green = scene.images[source].green;
        sources_.emplace(image.path, source);
        converted_.at(pending[i]) = {static_cast<std::uint32_t>(scene.images.size()), is_encoded};
        scene.images.push_back(std::move(image));
        image_warnings.push_back(Warnings(image_warnings[source]));
    }
    for (const auto& [material, texture, use] : textures) {
        const Converted& converted = converted_.at(use);
        texture->image = converted.image;
        if (converted.is_encoded) describe_encoded(*texture, *material, use.usage, use.options);
    }
}

}  // namespace kiln::offline
