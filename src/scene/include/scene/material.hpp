#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "kiln/model.hpp"
#include "scene/properties.hpp"

namespace kiln::offline {

/// An image that a source asks for.
struct Image {
    /// The paths that the source gives for it, best first, as written: with either slash, perhaps another machine's.
    std::vector<std::string> wanted;
    /// The folder that relative paths start from, itself relative to the source's folder.
    std::string base;
    /// The image file's bytes: embedded ones from the importer, the rest once they are found.
    Buffer<char> content;
    /// The file that the content was read from, with its folder real. Empty for an embedded image.
    std::string file;
    /// Where the cooked model finds it. Empty until the image is found, and for good if it is not.
    std::string path;
    /// What its texels show, once it has been examined as a normal map.
    Green green = Green::automatic;
};

struct SceneTexture : TextureValues {
    std::uint32_t image = 0;
    bool from_bump_slot = false;  ///< A normal map that the source calls a bump map.
};

/// Makes the transform pick the same texels when V is counted from the other end both before and after it.
void flip_v(TextureValues& texture);

enum class BumpHolds : std::uint8_t { height, normals };

/// The defaults are those of the material for faces that have none.
struct SceneMaterial : MaterialValues {
    std::string name = "DefaultMaterial";

    std::vector<SceneTexture> textures;  ///< Several with one role are layers, the bottom one first.

    /// Whether the source's format gave alpha_mode. If not, cooking decides it from the opacity and the images.
    bool states_alpha_mode = false;
    bool states_sides = false;  ///< The same for double_sided.

    /// The source's own Phong values, where importing changed their meaning. Classic engines expect these.
    std::optional<MaterialValues> phong;

    /// For the XML, where the bump map could be taken either way.
    std::optional<BumpHolds> bump_holds;
    bool bump_is_guessed = false;

    PropertyTable properties = {};
};

inline bool has_map(const SceneMaterial& material, TextureRole role) {
    return std::ranges::find(material.textures, role, &SceneTexture::role) != material.textures.end();
}

/// Gives the source's bump maps the role that suits what a person says they hold.
void use_bump_as(BumpHolds holds, SceneMaterial& material);

/// Gives every normal and bump map the direction of green that the source's format or exporter prescribes.
void state_green(Green green, std::span<SceneMaterial> materials);

/// The perceptual roughness whose highlight is as wide as this Blinn-Phong exponent's, and the reverse.
float roughness_from_shininess(float shininess);
float shininess_from_roughness(float roughness);

/// A non-metal's reflectance at normal incidence, from its index of refraction.
float reflectance_from_ior(double ior);

/// Blending stands in for transmission. Clear glass keeps a quarter of its opacity, so that its highlights still show.
inline constexpr float clear_glass_transparency = 0.75F;

/// For sources in which a roughness, glossiness or metallic map replaces its number: sets that number to the one that
/// leaves the map as it is.
void let_maps_replace_numbers(SceneMaterial& material);

/// Appends a cooked model's materials, and an image for each of their textures that wants the texture's path.
void read_materials(const Model& model, std::vector<SceneMaterial>& materials, std::vector<Image>& images);

}  // namespace kiln::offline
