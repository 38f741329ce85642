#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kiln/curve.hpp"
#include "scene/transform.hpp"

namespace kiln::offline {

/// A node's transform relative to its parent.
struct SampledTrack {
    std::uint32_t node = 0;
    std::vector<SceneTransform> frames;  ///< One for each frame. A quaternion may have either sign.
};

struct SampledWeights {
    std::uint32_t morph = 0;
    std::vector<float> frames;  ///< One for each frame.
};

/// When a node is drawn. The node's ancestors are already accounted for.
struct KeyedVisibility {
    std::uint32_t node = 0;
    bool starts_visible = true;
    std::vector<float> toggles = {};  ///< The ascending times, all above 0, at which the node appears or disappears.

    bool visible_at(float time) const {
        return starts_visible == ((std::ranges::upper_bound(toggles, time) - toggles.begin()) % 2 == 0);
    }
    /// Sets the state from `time` on. Calls must come in order of time.
    void set(float time, bool visible);
};

/// One number of a node's light, camera or properties. Its keys are its own, and need not lie on the clip's frames.
struct KeyedCurve {
    std::uint32_t node = 0;
    std::string name;  ///< See curve_names. A node has each name once.
    /// At least one, with straight lines between them. The times ascend from 0 or more. The writer drops needless keys.
    std::vector<CurveKey> keys = {};

    float at(float time) const { return Curve{{}, {}, keys}.at(time); }
};

/// Playback time is a float, so a step is two frames with no time between them.
float just_before(float time);
float just_after(float time);
inline bool is_step(float from, float to) {
    return to <= just_after(from);
}

enum class RootMotion : std::uint8_t {
    keep,
    in_place,  ///< Travel over the ground is dropped.
    extract,   ///< That and turning about the up axis go into CookedClip::root_motion.
};

/// A take, sampled on its frame grid or at `times`. What has no track stays at rest.
struct RawClip {
    std::string take;  ///< Its name in the source.

    double frame_rate = 30;
    double duration = 0;  ///< In seconds.
    /// Both ends are stored. Where the duration is no whole number of frames, the last step is a short one.
    std::size_t frame_count = 1;
    std::vector<SampledTrack> tracks;  ///< At most one for each node, in the nodes' order.
    std::vector<SampledWeights> weight_tracks;
    std::vector<KeyedVisibility> visibility_tracks;
    /// Each frame's time, ascending from 0 to the duration, where the source has steps, keys between the frames of the
    /// grid, or curves that bend between them. Empty if the frames are those of the grid.
    std::vector<float> times;
    /// Where the root joint of the clip's own file is on each frame, in model space. Empty unless the clip was fitted
    /// to another skeleton, whose hips may have to carry that joint's travel.
    std::vector<SceneTransform> source_root = {};
    std::vector<KeyedCurve> curves = {};

    double grid_time(std::size_t frame) const { return std::min(static_cast<double>(frame) / frame_rate, duration); }
    double time_of(std::size_t frame) const { return times.empty() ? grid_time(frame) : times[frame]; }
    /// Returns whether the clip jumps from this frame to the next.
    bool steps_after(std::size_t frame) const { return !times.empty() && is_step(times[frame], times[frame + 1]); }
    std::size_t grid_frame_count() const;
};

struct ClipEvent {
    std::string name;
    float time = 0;
};

/// The pose that an additive clip's tracks are differences from.
struct ReferencePose {
    std::vector<SceneTransform> transforms;  ///< One for each node.
};

/// As kiln::Travel.
struct ClipTravel {
    float distance = 0, speed = 0, turn = 0;
};

/// A clip with its final name, and with any root motion taken out of its tracks.
struct CookedClip : RawClip {
    std::string name;
    std::string file;
    /// The transform of an imagined parent of all roots, on each frame. Empty if no motion was extracted.
    std::vector<SceneTransform> root_motion;
    std::string root_joint = {};         ///< The name of the node that the root motion was taken from.
    std::vector<ClipEvent> events = {};  ///< In order of time, from 0 to the duration.
    bool loops = false;
    /// If set, a track holds the translation minus the reference's, inverse(reference) * the rotation, and the scale
    /// over the reference's. A weight track holds the weight minus the reference's. What has no track adds nothing.
    std::optional<ReferencePose> additive = {};
    double tolerance = 0;  ///< The error that compression may add, in the rig's units; 0 for that of the whole cook.
    ClipTravel travel = {};

    double tolerance_or(double general) const { return tolerance > 0 ? tolerance : general; }
};

/// Returns the number of frames in a grid, counting both ends.
double grid_size(double duration, double frame_rate);

/// Throws if this many frames of this many tracks would not fit in reasonable memory.
void check_frame_count(double frames, std::size_t track_count, const std::string& take);

/// Returns grid_size(), after check_frame_count().
std::size_t count_frames(double duration, double frame_rate, std::size_t track_count, const std::string& take);

}  // namespace kiln::offline
