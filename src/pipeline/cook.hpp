#pragma once

#include <filesystem>
#include <string_view>

#include "base/inputs.hpp"
#include "pipeline/cooked.hpp"
#include "pipeline/options.hpp"
#include "pipeline/report.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Takes report.source through every pass but the search for images. `stem` is that of the outputs.
/// With a skeleton the result has no meshes, and its nodes and clips are the skeleton's.
Scene cook(const CookOptions& options, const Rig* skeleton, std::string_view stem, Inputs& inputs, Report& report);

/// The native files of a scene from cook(). Its clips are in the scene's order.
Cooked pack(const Scene& scene, const CookOptions& options, const Rig* skeleton, Report& report);

}  // namespace kiln::offline
