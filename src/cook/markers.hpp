// When a source that draws nothing still gets a model.
#pragma once

#include <vector>

#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// Returns, for each node, whether three nodes on its way to the root are animated, which is taken for a skeleton.
std::vector<bool> find_limbs(const Scene& scene);

/// As has_level_data(), but false for a character's clips, which are often exported with the still lights and cameras
/// of the animator's scene, and with the properties that the character's own model has.
bool is_level(const CookedScene& scene);

}  // namespace kiln::offline
