#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"

namespace kiln {

/// What an image controls. A file from a newer kiln may hold values past the last one here; ignore those.
enum class TextureRole : std::uint8_t {
    diffuse,
    specular,
    normal,
    emissive,
    opacity,       ///< White is opaque.
    transparency,  ///< White is clear.
    metallic,
    roughness,
    glossiness,
    occlusion,
    ambient,
    bump,
    displacement,
    reflection,
    metallic_roughness,  ///< Both in one image, as glTF has them: roughness in green and metalness in blue.
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// How a layer combines with the layers under it. The names and numbers are FBX's.
enum class BlendMode : std::uint8_t {
    translucent,
    additive,
    modulate,
    modulate2,
    over,
    normal,
    dissolve,
    darken,
    color_burn,
    linear_burn,
    darker_color,
    lighten,
    screen,
    color_dodge,
    linear_dodge,
    lighter_color,
    soft_light,
    hard_light,
    vivid_light,
    linear_light,
    pin_light,
    hard_mix,
    difference,
    exclusion,
    subtract,
    divide,
    hue,
    saturation,
    color,
    luminosity,
    overlay,
};

/// One image of a material. Sample it at rotate(uv * scale, rotation) + offset.
struct Texture {
    std::string_view path;  ///< Relative to the model's file, with forward slashes.
    TextureRole role;
    std::uint32_t uv_set;
    Float2 offset;
    Float2 scale;
    float rotation;  ///< Radians, from +U towards +V.
    Wrap wrap_u;
    Wrap wrap_v;
    BlendMode blend;
    float strength;  ///< A layer's alpha, or a bump map's multiplier.
};

template <>
Texture List<Texture>::operator[](std::size_t index) const;

/// Holds both Phong and metallic-roughness values, whichever the source had.
struct Material {
    std::string_view name;
    Float3 ambient;
    Float3 diffuse;  ///< Also the base colour of the metallic-roughness model.
    Float3 specular;
    Float3 emissive;
    float shininess;
    float opacity;
    float metallic;
    float roughness;
    List<Texture> textures;  ///< Several with one role are layers, the bottom one first.

    /// The bottom layer of a role.
    std::optional<Texture> texture(TextureRole role) const;
};

}  // namespace kiln
