#include "obj/mtl_values.hpp"

#include <algorithm>
#include <cmath>

#include "scene/values.hpp"

namespace kiln::offline::obj {
namespace {

constexpr Float3 white{1, 1, 1};

/// Exporters disagree about which way Tr runs, and none does about d. Maya writes neither, but its opacity as Tf.
float opacity_of(const MtlMaterial& stated) {
    if (stated.dissolve || stated.transparency)
        return saturate(stated.dissolve.value_or(1 - stated.transparency.value_or(0)));
    if (!stated.filter || stated.illumination != 4) return 1;
    const float mean = (stated.filter->x + stated.filter->y + stated.filter->z) / 3;
    return mean > 0 ? saturate(mean) : 1;
}

/// Reads the values as the format defines them: a map multiplies its value, so an absent value must leave it as it is.
void read_values(const MtlMaterial& stated, SceneMaterial& material) {
    const auto color = [&](const std::optional<glm::vec3>& value, TextureRole role, Float3 otherwise) {
        return value ? stored(*value) : has_map(material, role) ? white : otherwise;
    };
    material.ambient = color(stated.ambient, TextureRole::ambient, material.ambient);
    material.diffuse = color(stated.diffuse, TextureRole::diffuse, material.diffuse);
    // Maya writes black for a colour that a map has replaced.
    if (stated.diffuse == glm::vec3(0) && has_map(material, TextureRole::diffuse)) material.diffuse = white;
    material.specular = color(stated.specular, TextureRole::specular, material.specular);
    material.emissive = color(stated.emissive, TextureRole::emissive, material.emissive);
    material.opacity = opacity_of(stated);
    material.metallic = saturate(stated.metallic.value_or(0));
    material.roughness = saturate(stated.roughness.value_or(roughness_from_shininess(stated.shininess.value_or(0))));
    material.shininess = std::max(stated.shininess.value_or(shininess_from_roughness(material.roughness)), 0.0F);
}

/// In Blender and 3ds Max a map replaces its value, which can then be anything. From any tool, zero is such a value.
void reset_mapped_values(const MtlMaterial& stated, SceneMaterial& material) {
    const bool replaces = stated.writer.blender != 0 || stated.writer.is_max;
    const auto reset = [&](TextureRole role, Float3& color) {
        if (has_map(material, role) && (replaces || loaded(color) == glm::vec3(0))) color = white;
    };
    reset(TextureRole::diffuse, material.diffuse);
    reset(TextureRole::specular, material.specular);
    reset(TextureRole::emissive, material.emissive);
    const bool has_mask = has_map(material, TextureRole::opacity) || has_map(material, TextureRole::transparency);
    if (has_mask && (replaces || material.opacity == 0)) material.opacity = 1;
    let_maps_replace_numbers(material);
}

/// Blender writes its specular level, whose default is 0.5, as Ks, and its metalness as Ka. Ns is (1 - roughness)^2
/// times 900, or times 1000 since version 3.1. It uses an image's alpha only where the artist has connected that.
void recover_principled_values(const MtlMaterial& stated, SceneMaterial& material) {
    const int version = stated.writer.blender;
    material.specular = stored(2.0F * loaded(material.specular));
    for (SceneTexture& texture : material.textures) {
        if (texture.role == TextureRole::specular) texture.color_space = ColorSpace::linear;
    }
    if (version >= 400 && stated.ior) material.reflectance = reflectance_from_ior(*stated.ior);
    if (stated.shininess && !stated.roughness)
        material.roughness = 1 - std::sqrt(saturate(*stated.shininess / (version >= 301 ? 1000.0F : 900.0F)));
    // A non-metal has a Ka of 1 too, and only the illumination model tells it from a full metal.
    const auto model = stated.illumination.value_or(0);
    const bool is_mirror = model == 3 || model == 6;
    if (!stated.metallic && stated.ambient && (is_mirror || (model == 1 && stated.ambient->x < 1)))
        material.metallic = saturate(stated.ambient->x);
    material.ambient = {};
    let_maps_replace_numbers(material);
    material.states_alpha_mode = material.opacity == 1 && !has_map(material, TextureRole::opacity);
}

}  // namespace

SceneMaterial to_material(const MtlMaterial& stated) {
    SceneMaterial material{{}, stated.name};
    for (const MtlMap& map : stated.maps) material.textures.push_back(map.texture);
    read_values(stated, material);
    material.phong = material;
    // The keys of the PBR extension have no specular level, and mean the usual highlight.
    if ((stated.roughness || stated.metallic) && !stated.specular && !stated.writer.is_principled())
        material.specular = white;
    reset_mapped_values(stated, material);
    if (stated.writer.is_principled()) {
        recover_principled_values(stated, material);
    } else if (stated.writer.blender != 0 && stated.illumination == 0) {
        material.unlit = 1;  // Its "shadeless" option.
    }
    return material;
}

}  // namespace kiln::offline::obj
