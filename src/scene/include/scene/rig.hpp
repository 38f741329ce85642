#pragma once

#include <vector>

#include "kiln/model.hpp"
#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// All that cooking a clip needs to know of the model that it is for.
struct Rig {
    std::vector<SceneNode> nodes;
    std::vector<SceneMorph> morphs;
    /// For each node, in its own space, the box around the vertices that it moves, with any mix of blend shapes.
    std::vector<Box> vertex_bounds;
    std::vector<bool> skins;         ///< For each node, whether a skin uses it.
    std::vector<float> morph_reach;  ///< For each morph, the farthest that a weight of 1 moves a vertex.
    float size = 0;                  ///< The longest side of its bounds.
    Space space = Space::d3d;
    double metres_per_unit = 1;
    glm::dvec3 origin{0};
    /// The model's file stores only a bind pose. A node that a clip leaves alone then keeps its pose from the clip's
    /// file.
    bool rests_at_bind = false;
};

Rig rig_of(const Model& model);

/// For a scene with no meshes. Each node gets vertex bounds of a tenth of the skeleton's size, about what a character
/// has.
Rig bare_rig(const CookedScene& scene);

/// Likewise, for a scene that stands in for a model: any joint may move, whatever the scene's own clips do.
Rig skeleton_rig(const CookedScene& scene);

}  // namespace kiln::offline
