#pragma once

#include "scene/scene.hpp"

namespace kiln::offline {

/// Removes the meshes on and below the nodes of SceneBase::references, and gives those nodes the axes of a model, so
/// that a node's matrix alone places its model.
void replace_placeholders(Scene& scene);

}  // namespace kiln::offline
