#pragma once

#include <filesystem>

#include "base/diagnostics.hpp"
#include "inspect.hpp"
#include "write/glb.hpp"

namespace kiln::offline {

/// The images of the model in `folder` as glTF wants them: PNG or JPEG, with opacity in the base colour's alpha, and
/// metalness and roughness in one. Warns of each map that it leaves out.
GlbMaps gather_maps(const Model& model, const HeldImages& held, const std::filesystem::path& folder,
                    Warnings& warnings);

}  // namespace kiln::offline
