#pragma once

#include <cstdint>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "kiln/material.hpp"

namespace kiln::offline {

/// An image that a source asks for.
struct Image {
    /// The paths that the source gives for it, best first, as written: with either slash, perhaps another machine's.
    std::vector<std::string> wanted;
    /// The folder that relative paths start from, itself relative to the source's folder.
    std::string base;
    /// The image file's bytes: embedded ones from the importer, the rest once they are found.
    Buffer<char> content;
    /// Where the cooked model finds it. Empty until the image is found, and for good if it is not.
    std::string path;
};

/// As kiln::Texture, which documents the fields.
struct Texture {
    std::uint32_t image = 0;
    TextureRole role = TextureRole::diffuse;
    std::uint32_t uv_set = 0;
    glm::vec2 offset{0};
    glm::vec2 scale{1};
    float rotation = 0;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    BlendMode blend = BlendMode::normal;
    float strength = 1;
    bool from_bump_slot = false;  ///< A normal map that the source calls a bump map.
};

/// Makes the transform pick the same texels when V is counted from the other end both before and after it.
void flip_v(Texture& texture);

enum class BumpHolds : std::uint8_t { height, normals };

/// The defaults are those of the material for faces that have none.
struct Material {
    std::string name = "DefaultMaterial";
    glm::vec3 ambient{0};
    glm::vec3 diffuse{0.6F};
    glm::vec3 specular{0};
    glm::vec3 emissive{0};
    float shininess = 0;
    float opacity = 1;
    float metallic = 0;
    float roughness = 1;
    std::vector<Texture> textures;  ///< Several with one role are layers, the bottom one first.

    /// For the XML, where the bump map could be taken either way.
    std::optional<BumpHolds> bump_holds;
    bool bump_is_guessed = false;
};

/// Gives the source's bump maps the role that suits what a person says they hold.
void use_bump_as(BumpHolds holds, Material& material);

/// The perceptual roughness whose highlight is as wide as this Blinn-Phong exponent's, and the reverse.
float roughness_from_shininess(float shininess);
float shininess_from_roughness(float roughness);

/// The names in material XML and JSON.
std::string_view name_of(TextureRole role);
std::string_view name_of(BlendMode mode);
std::string_view name_of(Wrap wrap);
std::string_view name_of(BumpHolds holds);

}  // namespace kiln::offline
