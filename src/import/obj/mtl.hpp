#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"
#include "common/blender_version.hpp"
#include "scene/material.hpp"

namespace kiln::offline::obj {

struct MtlMap {
    SceneTexture texture;  ///< The image index is not set.
    std::string path;
};

/// The tool that wrote a library, where its habits differ from the format's.
struct MtlWriter {
    int blender = 0;  ///< The version, as blender_version() gives it; 0 for any other tool.
    bool is_max = false;

    bool is_principled() const { return blender >= first_principled_blender; }
};

/// A material as its library states it.
struct MtlMaterial {
    std::string name;
    std::uint64_t line = 0;
    std::optional<glm::vec3> ambient, diffuse, specular, emissive, filter;
    std::optional<float> shininess, dissolve, transparency, roughness, metallic, ior, illumination;
    std::vector<MtlMap> maps;  ///< At most one for each role.
    MtlWriter writer = {};
};

/// Returns all that parse_mtl() takes from `obj_head`, as a number.
int blender_version_of_obj(std::string_view obj_head);

/// Reads a material library. `file` is the library's name in errors. `obj_head` is the start of the OBJ file, where
/// older versions of Blender give their number.
std::vector<MtlMaterial> parse_mtl(std::string_view text, const std::string& file, std::string_view obj_head,
                                   Warnings& warnings);

}  // namespace kiln::offline::obj
