#include "material/alpha_mode.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "base/parallel.hpp"
#include "image_facts.hpp"

namespace kiln::offline {
namespace {

/// One way of reading one image, and what that shows.
struct Reading {
    std::span<const char> content;
    Channel channel;
    bool is_transparency;
    bool is_color_map;  ///< A mask that is also the diffuse map: exporters link an image twice to say that its alpha
                        ///< counts.
    std::optional<Coverage> coverage = {};
};

void examine(Reading& reading, Memo* memo) {
    const auto read = [&](Channel channel) {
        reading.channel = channel;
        reading.coverage = known_coverage(reading.content, static_cast<std::size_t>(channel),
                                          reading.is_transparency && channel != Channel::alpha, memo);
    };
    if (reading.channel != Channel::automatic) return read(reading.channel);
    read(Channel::alpha);
    const bool is_plain_mask = reading.coverage == Coverage::full && !reading.is_color_map;
    if (is_plain_mask || reading.coverage == Coverage::empty) read(Channel::red);
    if (!reading.coverage) reading.channel = Channel::automatic;
}

bool is_mask(const SceneTexture& texture) {
    return texture.role == TextureRole::opacity || texture.role == TextureRole::transparency;
}

bool shares_diffuse_image(const SceneTexture& mask, const SceneMaterial& material, const ImageContent& content_of) {
    return is_mask(mask) && std::ranges::any_of(material.textures, [&](const SceneTexture& other) {
               return other.role == TextureRole::diffuse && std::ranges::equal(content_of(other), content_of(mask));
           });
}

/// Returns the map that kiln/material.hpp takes `coverage` from, or null.
const SceneTexture* coverage_map(const SceneMaterial& material, const ImageContent& content_of) {
    for (const TextureRole role : {TextureRole::opacity, TextureRole::transparency, TextureRole::diffuse}) {
        for (const SceneTexture& texture : material.textures) {
            if (texture.role == role && !content_of(texture).empty()) return &texture;
        }
    }
    return nullptr;
}

AlphaMode mode_for(const SceneTexture& map, std::optional<Coverage> coverage) {
    // Many tools leave an alpha channel that they do not use at zero.
    if (!is_mask(map) && (!coverage || coverage == Coverage::empty)) return AlphaMode::opaque;
    if (coverage == Coverage::full) return AlphaMode::opaque;
    const bool is_weakened = map.role == TextureRole::transparency && map.channel != Channel::alpha && map.strength < 1;
    return coverage == Coverage::cut_out && !is_weakened ? AlphaMode::mask : AlphaMode::blend;
}

}  // namespace

void decide_alpha_modes(std::span<SceneMaterial> materials, const ImageContent& content_of, Memo* memo) {
    struct Use {
        SceneMaterial* decides;  ///< Null if only the texture's channel is wanted.
        SceneTexture* texture;
        std::size_t reading;
    };
    std::vector<Use> uses;
    std::vector<Reading> readings;
    std::map<std::tuple<const char*, Channel, bool, bool>, std::size_t> known;
    for (SceneMaterial& material : materials) {
        const bool is_open = !material.states_alpha_mode;
        if (is_open) material.alpha_mode = material.opacity < 1 ? AlphaMode::blend : AlphaMode::opaque;
        const SceneTexture* deciding = is_open && material.opacity >= 1 ? coverage_map(material, content_of) : nullptr;
        for (SceneTexture& texture : material.textures) {
            if (&texture != deciding && !(is_mask(texture) && texture.channel == Channel::automatic)) continue;
            const Reading reading{content_of(texture), is_mask(texture) ? texture.channel : Channel::alpha,
                                  texture.role == TextureRole::transparency,
                                  shares_diffuse_image(texture, material, content_of)};
            if (reading.content.empty()) continue;
            const auto [entry, is_new] = known.try_emplace(
                {reading.content.data(), reading.channel, reading.is_transparency, reading.is_color_map},
                readings.size());
            if (is_new) readings.push_back(reading);
            uses.push_back({&texture == deciding ? &material : nullptr, &texture, entry->second});
        }
    }
    parallel_tasks(readings.size(), [&](std::size_t i) { examine(readings[i], memo); });
    for (const auto& [material, texture, index] : uses) {
        if (is_mask(*texture)) texture->channel = readings[index].channel;
        if (!material) continue;
        material->alpha_mode = mode_for(*texture, readings[index].coverage);
        if (material->alpha_mode == AlphaMode::mask && !material->states_sides) material->double_sided = 1;
    }
}

void decide_alpha_modes(std::span<SceneMaterial> materials, std::span<const Image> images, Memo* memo) {
    decide_alpha_modes(
        materials, [&](const SceneTexture& texture) { return std::span<const char>(images[texture.image].content); },
        memo);
}

}  // namespace kiln::offline
