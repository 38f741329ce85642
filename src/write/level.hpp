#pragma once

#include "container.hpp"
#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// Adds the properties of the scene and of its nodes, meshes and materials.
void add_properties(Container& file, const CookedScene& scene);

/// Adds the lights, cameras, colliders and references.
void add_level(Container& file, const CookedScene& scene);

}  // namespace kiln::offline
