#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/curve.hpp"
#include "kiln/file.hpp"
#include "kiln/list.hpp"
#include "kiln/math.hpp"
#include "kiln/result.hpp"

namespace kiln {

/// The motion of one node.
struct Track {
    std::string_view name;
};

/// The weight of one morph.
struct WeightTrack {
    std::string_view name;
    std::string_view node;  ///< The name of the morph's node.
};

/// When one node is drawn.
struct VisibilityTrack {
    std::string_view name;
    bool starts_visible;
    std::span<const float> toggles;  ///< The ascending times at which the node appears or disappears.
};

/// A named moment of a clip, such as a footstep.
struct Event {
    std::string_view name;
    float time;
};

/// How a clip's body moves over the ground, whether that motion was extracted, dropped or left in the pose.
struct Travel {
    float distance = 0;  ///< Along the path, in the model's units.
    /// In those units a second. For a walk on the spot, this is the speed at which the feet do not slide.
    float speed = 0;
    float turn = 0;  ///< In radians about the up axis, with the sign of a quaternion's.
};

template <>
Event List<Event>::operator[](std::size_t index) const;
template <>
Track List<Track>::operator[](std::size_t index) const;
template <>
WeightTrack List<WeightTrack>::operator[](std::size_t index) const;
template <>
VisibilityTrack List<VisibilityTrack>::operator[](std::size_t index) const;

/// A view of a .kclip file. The view owns nothing, so the bytes must outlive it. To play a clip, bind it to a model
/// with Animation::bind(). All times are in seconds.
class Clip {
public:
    /// Checks the file as Model::open() does, and copies and allocates nothing.
    static Result<Clip> open(std::span<const std::byte> bytes);

    std::string_view name() const { return name_; }
    /// Returns the clip's name in the source file, which may be as vague as "Take 001".
    std::string_view take() const { return take_; }
    Space space() const { return space_; }
    float metres_per_unit() const { return metres_per_unit_; }

    float duration() const { return duration_; }
    float frame_rate() const { return frame_rate_; }
    /// Returns the number of frames at that rate, counting both the first and the last.
    std::uint32_t frame_count() const { return frame_count_; }
    /// Returns the ascending times of the stored poses, between which playback interpolates. A step is two times with
    /// no float between them. The span is empty if the clip stores one pose for each frame.
    std::span<const float> key_times() const { return key_times_; }
    /// Returns the farthest that any point of the model is from its place in the source, in the model's units. It is
    /// measured on every frame and, unless the clip was cooked with --fps, at every key of the source.
    float error() const { return error_; }
    /// Returns a box that holds the model throughout the clip, without root motion.
    Bounds bounds() const { return bounds_; }

    /// Returns whether the clip was cooked as a loop, so that it ends in the pose in which it starts.
    bool loops() const { return loops_; }
    /// Returns whether the clip holds differences from a reference pose, which Animation::add() applies.
    bool additive() const { return additive_; }
    /// Returns the events in order of time. Each lies between 0 and the duration, and several may share a time.
    List<Event> events() const { return events_; }

    List<Track> tracks() const { return tracks_; }
    List<WeightTrack> weight_tracks() const { return weight_tracks_; }
    List<VisibilityTrack> visibility_tracks() const { return visibility_tracks_; }
    List<Curve> curves() const { return curves_; }

    /// Is all zero for a file of format version 1.
    Travel travel() const { return travel_; }
    /// Returns whether travel or turning was extracted from the clip.
    bool has_root_motion() const { return has_root_motion_; }
    /// Returns the name of the node that the root motion was taken from, or an empty string.
    std::string_view root_joint() const { return root_joint_; }
    /// Returns the model's motion between two times, in the model's own frame at `from`. Multiply the model's world
    /// matrix by the result's matrix. Both times are clamped to the clip.
    Transform root_motion(float from, float to) const;

private:
    friend class Animation;
    Clip() = default;

    std::string_view name_, take_, root_joint_;
    Space space_ = Space::d3d;
    bool has_root_motion_ = false, loops_ = false, additive_ = false, version1_ = false;
    float metres_per_unit_ = 1;
    float duration_ = 0, frame_rate_ = 0, error_ = 0;
    std::uint32_t frame_count_ = 0, frame_bytes_ = 0;
    Bounds bounds_;
    Travel travel_;
    Transform root_motion_low_;
    detail::RecordSpan track_records_, weight_records_, visibility_records_, curve_records_, channels_;
    std::span<const float> key_times_;
    std::span<const std::byte> track_codes_, frames_;
    List<Event> events_;
    List<Track> tracks_;
    List<WeightTrack> weight_tracks_;
    List<VisibilityTrack> visibility_tracks_;
    List<Curve> curves_;
};

}  // namespace kiln
