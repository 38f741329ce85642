// Fitting clips to a skeleton that they were not made for.
#pragma once

#include <map>
#include <string>

#include "base/diagnostics.hpp"
#include "scene/joint_match.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// From the names of a clip's joints to those of the model's. An empty name leaves the joint's motion out.
using JointMap = std::map<std::string, std::string>;

/// Restates the scene's clips for the rig, whose nodes and morphs then replace the scene's. Both must be in one space
/// and unit. Clips of the rig's own skeleton stay exact, and others are retargeted. Throws if they do not fit at all.
JointMatch fit_clips(Scene& scene, const Rig& rig, const JointMap& map, Warnings& warnings);

}  // namespace kiln::offline
