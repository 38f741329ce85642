#pragma once

#include "scene/scene.hpp"

namespace kiln::offline {

/// Removes the meshes on and below the nodes of SceneBase::references.
void replace_placeholders(Scene& scene);

/// Gives references, markers and sockets the axes of a model, so that a node's matrix alone places one there.
void stand_upright(Scene& scene);

}  // namespace kiln::offline
