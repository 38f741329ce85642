#include "scene/material.hpp"

#include <array>
#include <cmath>

namespace kiln::offline {

void flip_v(Texture& texture) {
    const double angle = texture.rotation;
    const double height = texture.scale.y;
    texture.offset = {texture.offset.x - std::sin(angle) * height, 1 - std::cos(angle) * height - texture.offset.y};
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

void use_bump_as(BumpHolds holds, Material& material) {
    material.bump_is_guessed = false;
    for (Texture& texture : material.textures) {
        if (texture.role != TextureRole::bump && !texture.from_bump_slot) continue;
        texture.from_bump_slot = holds == BumpHolds::normals;
        texture.role = texture.from_bump_slot ? TextureRole::normal : TextureRole::bump;
    }
}

std::string_view name_of(BumpHolds holds) {
    return holds == BumpHolds::normals ? "normals" : "height";
}

std::string_view name_of(TextureRole role) {
    constexpr std::array names{"diffuse",      "specular", "normal",       "emissive",   "opacity",
                               "transparency", "metallic", "roughness",    "glossiness", "occlusion",
                               "ambient",      "bump",     "displacement", "reflection", "metallic-roughness"};
    static_assert(names.size() == static_cast<std::size_t>(TextureRole::metallic_roughness) + 1);
    const auto index = static_cast<std::size_t>(role);
    return index < names.size() ? names[index] : "unknown";
}

std::string_view name_of(BlendMode mode) {
    constexpr std::array names{
        "translucent",  "additive",      "modulate",    "modulate2",    "over",        "normal",       "dissolve",
        "darken",       "color-burn",    "linear-burn", "darker-color", "lighten",     "screen",       "color-dodge",
        "linear-dodge", "lighter-color", "soft-light",  "hard-light",   "vivid-light", "linear-light", "pin-light",
        "hard-mix",     "difference",    "exclusion",   "subtract",     "divide",      "hue",          "saturation",
        "color",        "luminosity",    "overlay"};
    static_assert(names.size() == static_cast<std::size_t>(BlendMode::overlay) + 1);
    return names.at(static_cast<std::size_t>(mode));
}

std::string_view name_of(Wrap wrap) {
    return wrap == Wrap::clamp ? "clamp" : wrap == Wrap::mirror ? "mirror" : "repeat";
}

}  // namespace kiln::offline
