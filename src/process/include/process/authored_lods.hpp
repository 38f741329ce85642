// Levels of detail that the artist made: SceneBase::lod_groups, and nodes named "_LOD0", "_LOD1" and so on.
// Either pass comes before gather_joints(), and leaves the meshes that it replaces to drop_unused().
#pragma once

#include "process/passes.hpp"

namespace kiln::offline {

/// Turns each set of levels into one mesh with CookedMesh::lods, at the node of its finest level's first mesh.
/// The nodes all stay. `clips` are the scene's: they tell which parts move, and follow the morphs' new numbers.
void merge_lods(SceneOf<OrderedMesh>& scene, std::vector<RawClip>& clips, Warnings& warnings);

/// Removes all levels but the finest of each set, and returns how many those were.
std::size_t keep_finest_lods(SceneOf<OrderedMesh>& scene, Warnings& warnings);

}  // namespace kiln::offline
