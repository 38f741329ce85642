#pragma once

#include "fbx/mesh_plan.hpp"
#include "fbx/takes.hpp"

namespace kiln::offline::fbx {

/// The property behind a morph's weight.
struct Slider {
    Target target;
    double percent = 0;
};

/// Adds morphs to the scene and targets to its meshes, which are numbered as in the plan.
/// Returns a slider for each morph.
std::vector<Slider> add_shapes(const Objects& objects, const Hierarchy& hierarchy, const MeshPlan& plan, Scene& scene,
                               Warnings& warnings);

}  // namespace kiln::offline::fbx
