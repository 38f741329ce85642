#pragma once

#include <string_view>

#include "base/report.hpp"
#include "cook/options.hpp"
#include "import/cooked.hpp"
#include "import/source_formats.hpp"
#include "material/find_images.hpp"
#include "scene/joint_match.hpp"

namespace kiln::offline {

/// Takes report.source through every pass but the search for images. `stem` is that of the outputs.
/// With a skeleton the result has no meshes, and its nodes and morphs are the skeleton's, and `match` gets
/// how the source's joints drive those.
CookedScene cook(const SourceFormats& sources, const CookOptions& options, const Rig* skeleton, std::string_view stem,
                 Inputs& inputs, Report& report, JointMatch* match = nullptr);

/// Returns the native files of a scene from cook(). The clips are in the scene's order.
Cooked pack(const CookedScene& scene, const CookOptions& options, const Rig* skeleton, Report& report);

inline ImageOptions image_options(const CookOptions& options) {
    return {options.texture_folders, options.import.encoding};
}

/// Settles each normal map's green, and orients the tangents for the maps. Call it once for a native model, between
/// the last change to its materials and pack().
void finish_normal_maps(CookedScene& scene, Warnings& warnings);

}  // namespace kiln::offline
