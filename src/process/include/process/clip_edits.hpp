// The passes behind --root-motion and [[clip]], in the order in which the pipeline runs them.
#pragma once

#include <optional>
#include <span>

#include "scene/rig.hpp"

namespace kiln::offline {

struct Foot {
    std::vector<std::uint32_t> joints;  ///< The ankle, then a few joints below it.
    std::vector<double> rest_heights;   ///< For each of those.
};

/// What these passes need to know of a model. The nodes must outlive it.
struct Body {
    /// `moves_vertices` has a value for each node, or none if that is unknown.
    Body(const std::vector<SceneNode>& model_nodes, Space space, std::vector<bool> moves_vertices = {});
    /// `skeleton` is the rig that the scene's clips were bound to, if any.
    Body(const CookedScene& scene, const Rig* skeleton);

    Foot foot_at(std::uint32_t ankle) const;

    const std::vector<SceneNode>& nodes;
    glm::dvec3 up;
    std::vector<bool> drawn;
    std::vector<glm::dvec3> rest;  ///< Each node's place in model space.
    std::vector<Foot> feet;        ///< Found by their names, or else as the ends of limbs that reach the ground.
};

/// Returns the part of a clip between two times within it, with its tracks and visibility.
RawClip cut_clip(const RawClip& clip, double from, double to);

/// Makes the clip end in its first pose, by spreading the difference over its length. Real travel and turning stay.
/// `root_joint` is as in RootMotionOptions.
void close_loop(CookedClip& clip, const Body& body, std::uint32_t root_joint = none);

/// Returns, for each foot, the times at which it is set down. The clip may travel, or tread on the spot.
std::vector<std::vector<float>> find_foot_plants(const CookedClip& clip, const Body& body, std::span<const Foot> feet);

/// Returns the speed of the ground under a clip that walks or runs on the spot, and 0 for any other.
double treadmill_speed(const CookedClip& clip, const Body& body);

/// For a clip that still has its root motion in its tracks. `root_joint` is as in RootMotionOptions.
/// Returns zeros for a clip of very many frames and few tracks.
ClipTravel measure_travel(const CookedClip& clip, const Body& body, std::uint32_t root_joint = none);

struct RootMotionOptions {
    /// In place, a clip keeps its turning. Either way it keeps its height.
    RootMotionOptions(RootMotion mode = RootMotion::keep)
        : travel(mode), yaw(mode == RootMotion::extract ? mode : RootMotion::keep) {}

    bool takes_any() const {
        return travel != RootMotion::keep || yaw != RootMotion::keep || height != RootMotion::keep;
    }

    RootMotion travel, yaw, height = RootMotion::keep;
    std::uint32_t joint = none;  ///< Followed exactly. If none, only what is real travel and turning is taken.
};

/// Takes the motion of the body as a whole out of the tracks.
void extract_root_motion(CookedClip& clip, const Body& body, const RootMotionOptions& options);

/// Turns the tracks into differences from `base`, which is stretched to the clip's length.
void make_additive(CookedClip& clip, const RawClip& base, const SceneBase& scene);

}  // namespace kiln::offline
