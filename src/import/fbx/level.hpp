#pragma once

#include "common/properties.hpp"
#include "fbx/aim.hpp"
#include "fbx/mesh_plan.hpp"
#include "fbx/optics.hpp"

namespace kiln::offline::fbx {

/// What the clips need to know of a level.
struct LevelAnimation {
    std::vector<DrivenValue<Target>> values;  ///< Those that some take animates.
    std::vector<Aim> aims;
};

/// Adds the lights, cameras and LOD groups, and the properties of the nodes and of the scene.
LevelAnimation add_level(const Objects& objects, const Hierarchy& hierarchy, const SpaceChange& space,
                         std::span<const Take> takes, PropertyKeeper& keeper, Scene& scene);

void add_mesh_properties(const Objects& objects, const MeshPlan& plan, PropertyKeeper& keeper, Scene& scene);

}  // namespace kiln::offline::fbx
