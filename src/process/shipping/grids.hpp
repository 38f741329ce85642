#pragma once

#include <vector>

#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// Returns the box that each mesh's positions are quantised in. Meshes that meet at a vertex get the same box, so that
/// they round the vertex alike and no crack opens between them.
std::vector<Box> position_grids(const CookedScene& scene);

/// Returns, for each mesh, a flag for each vertex: set for the first vertex at each position where another mesh meets
/// it. Empty for a mesh that meets none.
std::vector<Buffer<std::uint8_t>> shared_vertices(const CookedScene& scene);

}  // namespace kiln::offline
