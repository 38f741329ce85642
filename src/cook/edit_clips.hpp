#pragma once

#include <functional>

#include "base/report.hpp"
#include "cook/options.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Returns the clips of another source, as it has them, for this rig.
using ClipReader = std::function<std::vector<CookedClip>(const std::filesystem::path&, const Rig&)>;

/// Does to the scene's clips what --root-motion and the [[clip]] rules say. `skeleton` is the rig that the clips were
/// bound to, if any, and `stem` that of the outputs.
void edit_clips(CookedScene& scene, const CookOptions& options, const Rig* skeleton, std::string_view stem,
                const ClipReader& read_clips, Report& report);

}  // namespace kiln::offline
