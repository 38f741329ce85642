#pragma once

#include <compare>
#include <vector>

#include "fbx/records.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline::fbx {

/// FBX 6100 puts textures on polygons, where later versions connect them to a material's properties.
struct PolygonTexture {
    std::string_view property;  ///< The one that a later version would connect it to.
    std::uint32_t texture = 0;  ///< Among the textures of the model.
    std::string_view blend_mode;
    double alpha = 1;

    auto operator<=>(const PolygonTexture&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// What the faces of one material slot look like.
struct Slot {
    std::uint32_t material = 0;  ///< Among the materials of the model, which need not have that many.
    std::vector<PolygonTexture> textures = {};
};

/// Fills in the mesh's face_slots and returns what each slot stands for; there is always one.
/// No model that shows the mesh has more than `material_count` materials.
std::vector<Slot> read_slots(const Record& geometry, std::uint32_t material_count, Mesh& mesh);

}  // namespace kiln::offline::fbx
