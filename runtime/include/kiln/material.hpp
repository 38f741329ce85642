// A cooked material means the same from every source, and the meaning is glTF's. Every colour here is linear, as vertex
// colours are. With map(role) the sampled layers of a role, one(role) their Texture::channel, and 1 for an absent map
// or vertex colour, a shader computes:
//
//     base       = diffuse * map(diffuse).rgb * vertex_color.rgb
//     alpha      = opacity * vertex_color.a * coverage
//     metalness  = metallic * one(metallic) * map(metallic_roughness).b
//     rough      = 1 - (1 - roughness * one(roughness) * map(metallic_roughness).g) * one(glossiness)
//     f0         = mix(min(reflectance * specular * map(specular).rgb, 1), base, metalness)
//     albedo     = base * (1 - metalness)
//     emitted    = emissive * map(emissive).rgb
//     occluded   = mix(1, one(occlusion), strength), which scales indirect light only
//     normal     = x * strength * T + y * strength * T.w * cross(N, T) + z * N, where (x, y, z) = 2 * map(normal) - 1
//
// `coverage` comes from the first of these maps that the material has:
//
//     opacity       one(opacity)
//     transparency  1 - strength * one(transparency); but one(transparency) if the channel is alpha
//     diffuse       map(diffuse).a
//
// f0 is the reflectance at normal incidence of a GGX lobe of width rough^2. An unlit material shows `base` and nothing
// else. A Blinn-Phong shader can use `base`, `ambient`, `emitted` and `shininess` instead, with a highlight of
// reflectance * specular * map(specular).rgb * (shininess + 8) / 8.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"
#include "kiln/properties.hpp"

namespace kiln {

/// What an image controls. A file from a newer kiln may hold roles past the last one here; ignore such textures.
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

enum class Filter : std::uint8_t { linear, nearest };

/// How a sampler picks between mip levels. `none` samples the largest level only.
enum class MipFilter : std::uint8_t { linear, nearest, none };

/// How an image encodes red, green and blue. Alpha is always linear.
enum class ColorSpace : std::uint8_t { linear, srgb };

/// Where an image holds a map of one number, such as roughness or opacity.
enum class Channel : std::uint8_t {
    red,
    green,
    blue,
    alpha,
    /// Alpha if any texel is transparent, and otherwise red. Cooking settles this wherever it can decode the image, so
    /// a game meets it only in the opacity and transparency maps of format version 1.
    automatic,
};

/// Which way a normal map's green points in its image. The tangents already allow for it, so a shader ignores it.
enum class Green : std::uint8_t {
    /// Cooking settles this from the image, so a game meets it only in other roles and in format version 1. There,
    /// the tangents follow the stored U and V, whatever the map's transform and green.
    automatic,
    up,    ///< The convention of glTF, OpenGL and Blender.
    down,  ///< The convention of DirectX.
};

/// What `alpha` does, and so which pass draws the material.
enum class AlphaMode : std::uint8_t {
    opaque,  ///< Alpha is ignored.
    mask,    ///< A fragment is discarded if alpha < alpha_cutoff, and is otherwise opaque.
    blend,   ///< A fragment is drawn over the background, weighted by alpha. Colours are not premultiplied.
};

/// Maps of colours are sRGB, and maps of numbers are linear.
constexpr ColorSpace default_color_space(TextureRole role) {
    const bool is_color = role == TextureRole::diffuse || role == TextureRole::specular ||
                          role == TextureRole::emissive || role == TextureRole::ambient ||
                          role == TextureRole::reflection;
    return is_color ? ColorSpace::srgb : ColorSpace::linear;
}

constexpr Channel default_channel(TextureRole role) {
    return role == TextureRole::opacity || role == TextureRole::transparency ? Channel::automatic : Channel::red;
}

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

// Cooked files store TextureValues and MaterialValues as they are. A new field goes at the end, with the default that
// older files should read as. A field is a float, a vector of floats, or a one-byte enum or integer below 127; never a
// bool, since a damaged file may hold any byte. One-byte fields come in fours, filled up with reserved ones, because
// padding fails to compile. If a game might index a table with a new enum, check its range in model_open.cpp.

/// How a material uses one image. Sample the image at rotate(uv * scale, rotation) + offset.
struct TextureValues {
    TextureRole role = TextureRole::diffuse;
    BlendMode blend = BlendMode::normal;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    std::uint32_t uv_set = 0;
    Float2 offset;
    Float2 scale{1, 1};
    float rotation = 0;  ///< Radians, from +U towards +V.
    /// An upper layer's alpha. For a bottom layer: the scale of a normal map's X and Y, of a bump or displacement map's
    /// height, or of the effect of an occlusion or transparency map.
    float strength = 1;
    Filter mag_filter = Filter::linear;
    Filter min_filter = Filter::linear;
    MipFilter mip_filter = MipFilter::linear;
    ColorSpace color_space = default_color_space(role);
    Channel channel = default_channel(role);
    Green green = Green::automatic;
    std::array<std::uint8_t, 2> reserved{};
};

/// A material's values and render state. The comment at the top of this file says how they combine.
struct MaterialValues {
    Float3 ambient;                    ///< For Phong shaders only.
    Float3 diffuse{0.6F, 0.6F, 0.6F};  ///< The base colour.
    Float3 specular;                   ///< Scales a non-metal's highlight: 1 is glTF's default, and 0 is none.
    Float3 emissive;                   ///< May exceed 1.
    float shininess = 0;               ///< The Blinn-Phong exponent, for Phong shaders only.
    float opacity = 1;
    float metallic = 0;
    float roughness = 1;  ///< Perceptual.
    AlphaMode alpha_mode = AlphaMode::opaque;
    std::uint8_t double_sided = 0;  ///< If not 0, back faces are drawn too, and lit with the normal reversed.
    std::uint8_t unlit = 0;
    std::uint8_t reserved = 0;
    float alpha_cutoff = 0.5F;
    float reflectance = 0.04F;  ///< A non-metal's f0 before `specular`: ((ior - 1) / (ior + 1))^2.
};

/// One image of a material.
struct Texture : TextureValues {
    std::string_view path;  ///< Relative to the model's file, with forward slashes.
};

template <>
Texture List<Texture>::operator[](std::size_t index) const;

struct Material : MaterialValues {
    std::string_view name;
    List<Texture> textures;  ///< Textures with the same role are layers, the bottom layer first.
    /// False in format version 1, where alpha_mode is a guess from the opacity and the kinds of map.
    bool states_alpha_mode = true;
    detail::Owner owner = {};  ///< For the runtime's own use.

    Properties properties() const;

    /// Returns the bottom layer of a role, or nothing if no texture has that role.
    std::optional<Texture> texture(TextureRole role) const;
};

}  // namespace kiln
