#pragma once

#include "animation/clip_poses.hpp"

namespace kiln::offline {

/// How a body moves as a whole. All of it is zero on the first frame, so what remains starts just where the clip does.
struct BodyMotion {
    struct Frame {
        glm::dvec3 travel{0};  ///< Over the ground.
        double yaw = 0;        ///< In radians, about the up axis through `pivot`.
        double height = 0;
    };

    std::uint32_t joint = none;    ///< That it was measured at; none if only limbs move.
    std::uint32_t carrier = none;  ///< If there is one, the nodes above it have no part in the motion.
    glm::dvec3 pivot{0};
    std::vector<Frame> frames = {};
    bool changes_level = false;  ///< It ends on other ground, rather than in another posture.

    SceneTransform transform(const Frame& frame, const glm::dvec3& up) const;
};

/// Follows `joint` exactly. If that is none, follows the rig's root joint where that carries the travel, and otherwise
/// takes only real travel and real turning from the hips.
BodyMotion find_body_motion(const RawClip& clip, const Body& body, std::uint32_t joint);

/// Returns the root joint of a body with legs if the clip moves that joint, and otherwise none.
std::uint32_t find_moving_root(const Body& body, const ClipPoses& poses);

}  // namespace kiln::offline
