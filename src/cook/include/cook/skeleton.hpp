#pragma once

#include "import/cooked.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// The model that --skeleton names.
struct Skeleton {
    Cooked cooked = {};  ///< Has no model if the file has no mesh.
    Rig rig = {};
    std::vector<std::string> bone_names = {};  ///< What the model's file calls each node, if not as the rig does.
};

}  // namespace kiln::offline
