#pragma once

#include "fbx/mesh_plan.hpp"

namespace kiln::offline::fbx {

/// Gives the scene's meshes their weights and its instances their joints. Both are numbered as in the plan.
/// `mesh_matrix` is the change of space that the meshes went through.
void add_skins(const Objects& objects, const Hierarchy& hierarchy, const MeshPlan& plan, const glm::dmat4& mesh_matrix,
               Scene& scene, Warnings& warnings);

}  // namespace kiln::offline::fbx
