#include "scene/material.hpp"

#include <array>
#include <cmath>

namespace kiln::offline {

void flip_v(TextureValues& texture) {
    const double angle = texture.rotation;
    const double height = texture.scale.y;
    texture.offset = {static_cast<float>(texture.offset.x - std::sin(angle) * height),
                      static_cast<float>(1 - std::cos(angle) * height - texture.offset.y)};
    texture.rotation = 0 - texture.rotation;  // Unlike negation, this leaves no -0 in the XML.
}

// An exponent n matches a microfacet width of sqrt(2 / (n + 2)), and perceptual roughness is that width's root.
float roughness_from_shininess(float shininess) {
    return std::sqrt(std::sqrt(2 / (std::max(shininess, 0.0F) + 2)));
}

float shininess_from_roughness(float roughness) {
    const float clamped = std::clamp(roughness, 0.2F, 1.0F);  // Smoother gives exponents that no Phong shader expects.
    return 2 / (clamped * clamped * clamped * clamped) - 2;
}

float reflectance_from_ior(double ior) {
    const double amplitude = (std::abs(ior) - 1) / (std::abs(ior) + 1);
    return static_cast<float>(amplitude * amplitude);
}

void let_maps_replace_numbers(SceneMaterial& material) {
    if (has_map(material, TextureRole::metallic)) material.metallic = 1;
    if (has_map(material, TextureRole::glossiness)) material.roughness = 0;
    if (has_map(material, TextureRole::roughness)) material.roughness = 1;
}

void use_bump_as(BumpHolds holds, SceneMaterial& material) {
    material.bump_is_guessed = false;
    for (SceneTexture& texture : material.textures) {
        if (texture.role != TextureRole::bump && !texture.from_bump_slot) continue;
        texture.from_bump_slot = holds == BumpHolds::normals;
        texture.role = texture.from_bump_slot ? TextureRole::normal : TextureRole::bump;
    }
}

void state_green(Green green, std::span<SceneMaterial> materials) {
    for (SceneMaterial& material : materials) {
        for (SceneTexture& texture : material.textures) {
            if (texture.role == TextureRole::normal || texture.role == TextureRole::bump) texture.green = green;
        }
    }
}

void read_materials(const Model& model, std::vector<SceneMaterial>& materials, std::vector<Image>& images) {
    for (const Material& material : model.materials()) {
        materials.push_back({material, std::string(material.name)});
        materials.back().states_alpha_mode = material.states_alpha_mode;
        materials.back().states_sides = true;
        materials.back().properties = read_properties(material.properties());
        for (const Texture& texture : material.textures) {
            materials.back().textures.push_back({texture, static_cast<std::uint32_t>(images.size())});
            images.push_back({.wanted = {std::string(texture.path)}});
        }
    }
}

}  // namespace kiln::offline
