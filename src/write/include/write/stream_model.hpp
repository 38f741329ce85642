#pragma once

#include "base/streamed_file.hpp"
#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// The same file as write_model() returns, without its check. The scene must outlive the result, which can be
/// written once: that discards the vertices and corners of the scene's meshes on the way.
StreamedFile stream_model(const CookedScene& scene);

}  // namespace kiln::offline
