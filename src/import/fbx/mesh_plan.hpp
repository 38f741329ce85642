#pragma once

#include "fbx/geometry.hpp"
#include "fbx/hierarchy.hpp"

namespace kiln::offline::fbx {

/// One instance of a mesh: the model that draws it.
struct MeshUse {
    ObjectIndex model = 0;
    std::uint32_t node = 0;
    std::uint32_t mesh = 0;
    ObjectIndex deformer_owner = 0;  ///< The model's Geometry, or in FBX 6100 the model itself.
    Trs unbaked = {};                ///< The model's geometric transform, unless it is baked into the mesh.
};

struct MeshPlan {
    std::vector<MeshRequest> meshes;
    std::vector<MeshUse> uses;
    std::vector<ObjectIndex> geometries;  ///< For each mesh: its Geometry, or in FBX 6100 its first model.
};

/// Finds each distinct mesh and the models that show it. A geometric transform that all of a mesh's models share is
/// baked in ahead of `mesh_matrix`; otherwise each gets a helper node, added to the hierarchy.
MeshPlan plan_meshes(const Objects& objects, const glm::dmat4& mesh_matrix, Hierarchy& hierarchy);

}  // namespace kiln::offline::fbx
