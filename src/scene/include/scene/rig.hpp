#pragma once

#include <vector>

#include "kiln/model.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// All that cooking a clip needs to know of the model that it is for.
struct Rig {
    std::vector<Node> nodes;
    std::vector<Morph> morphs;
    /// For each node, in its own space, the box around the vertices that it moves, with any mix of blend shapes.
    std::vector<Box> flesh;
    std::vector<bool> skins;         ///< For each node, whether a skin uses it.
    std::vector<float> morph_reach;  ///< For each morph, the farthest that a weight of 1 moves a vertex.
    float size = 0;                  ///< The longest side of its bounds.
    Space space = Space::d3d;
    double metres_per_unit = 1;
};

Rig rig_of(const Model& model);

/// For a scene with no meshes. Each node gets flesh of a tenth of the skeleton's size, about what a character has.
Rig bare_rig(const Scene& scene);

}  // namespace kiln::offline
