#pragma once

#include "animation/clip_poses.hpp"

namespace kiln::offline {

/// A moving node on the way from a root down to where most of the moving nodes are: a character's root or hips.
struct TrunkNode {
    std::uint32_t node = none;
    bool inside = false;  ///< Something above it is drawn or has other limbs, so it may be only a limb itself.
    bool largest = true;  ///< No branch that leaves the way down to it has more nodes.
    double travel = 0;    ///< Over the ground by its own translation, as a share of its distance from its parent.

    bool travels() const { return travel > 1e-3; }
    bool goes_far() const { return travel > 0.25; }
};

/// Returns them from the top down.
std::vector<TrunkNode> find_trunk(const Body& body, const ClipPoses& poses);

}  // namespace kiln::offline
