#pragma once

#include "base/inputs.hpp"
#include "pipeline/cooked.hpp"
#include "pipeline/options.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// The model that --skeleton names.
struct Skeleton {
    Cooked cooked;
    Rig rig;
    std::vector<std::string> bone_names = {};  ///< For classic output: what the .mesh calls each node.
};

/// Opens options.skeleton, or cooks it in memory with the same options. Its own clips come too if they are asked for.
Skeleton load_skeleton(const CookOptions& options, bool with_clips, Inputs& inputs);

}  // namespace kiln::offline
