#include <algorithm>
#include <glm/matrix.hpp>

#include "animation/body_motion.hpp"
#include "animation/move_tracks.hpp"

namespace kiln::offline {
namespace {

/// Returns the parts of the motion whose modes `is_wanted` accepts, or nothing if those are still.
std::vector<SceneTransform> parts_of_motion(const BodyMotion& motion, const Body& body,
                                            const RootMotionOptions& options, bool (*is_wanted)(RootMotion)) {
    std::vector<SceneTransform> transforms;
    transforms.reserve(motion.frames.size());
    for (const BodyMotion::Frame& frame : motion.frames) {
        transforms.push_back(
            motion.transform({is_wanted(options.travel) ? frame.travel : glm::dvec3(0),
                              is_wanted(options.yaw) ? frame.yaw : 0, is_wanted(options.height) ? frame.height : 0},
                             body.up));
    }
    if (std::ranges::count(transforms, SceneTransform()) == std::ssize(transforms)) transforms.clear();
    return transforms;
}

}  // namespace

void extract_root_motion(CookedClip& clip, const Body& body, const RootMotionOptions& options) {
    if (!options.takes_any()) return;
    const auto is_removed = [](RootMotion mode) { return mode != RootMotion::keep; };
    const BodyMotion motion = find_body_motion(clip, body, options.joint);

    std::vector<glm::dmat4> undo;
    for (const SceneTransform& removed : parts_of_motion(motion, body, options, is_removed)) {
        undo.push_back(glm::inverse(to_precise_matrix(removed)));
    }
    if (undo.empty()) return;
    move_tracks(clip, body, tracks_that_carry(clip, body, motion.carrier), undo);
    clip.root_motion =
        parts_of_motion(motion, body, options, [](RootMotion mode) { return mode == RootMotion::extract; });
    clip.root_joint = body.nodes[motion.joint].name;
}

}  // namespace kiln::offline
