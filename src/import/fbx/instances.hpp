#pragma once

#include "common/properties.hpp"
#include "fbx/mesh_plan.hpp"

namespace kiln::offline::fbx {

/// Adds an instance for each use, with the materials and images that it needs.
/// One FBX material becomes several only if its meshes disagree on its textures or on the numbers of their UV sets.
void add_instances(const Objects& objects, std::span<const MeshUse> uses, std::span<const Geometry> geometries,
                   PropertyKeeper& keeper, Scene& scene);

}  // namespace kiln::offline::fbx
