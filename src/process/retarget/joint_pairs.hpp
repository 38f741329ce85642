#pragma once

#include <vector>

#include "process/retarget.hpp"

namespace kiln::offline {

/// Which node of a clip's file goes with which of a model, by their names and by the user's map.
struct JointPairs {
    std::vector<std::uint32_t> sources;  ///< For each node of the model, the clip's or none.
    std::vector<bool> mapped;            ///< For each node of the model, whether the map chose its source.
};

/// Also removes the tracks of the joints that the map leaves out. Throws if the map does not fit the model.
JointPairs pair_joints(Scene& scene, const Rig& rig, const JointMap& map, Warnings& warnings);

}  // namespace kiln::offline
