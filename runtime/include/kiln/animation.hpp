#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kiln/clip.hpp"
#include "kiln/model.hpp"
#include "kiln/pose.hpp"
#include "kiln/pose_spans.hpp"

namespace kiln {

/// A clip that is bound to a model. An animation never changes, so any number of characters and threads can share it.
/// The clip's bytes must outlive the animation.
class Animation {
public:
    /// Matches tracks to nodes by name: exactly, then without a namespace such as "mixamorig:" where that is unique.
    /// Fails with ErrorCode::mismatch if the clip has another space or unit, if the model lacks most of its joints, or
    /// if those have other parents, other axes, or bones less than half or more than twice as long. The error's
    /// `subject` then names such a joint. Allocates.
    static Result<Animation> bind(const Model& model, const Clip& clip);

    const Clip& clip() const { return clip_; }
    /// Returns the number of tracks and curves that match no node or morph. Sampling skips those.
    std::size_t unmatched() const { return unmatched_; }

    /// Sets the pose's transforms, morph weights and visibility to their values at `time`, in seconds; a node or morph
    /// with no track gets its rest value. A `weight` below 1 blends those values into what the pose holds, as
    /// Pose::blend() does. `time` is clamped to the clip, and every time costs the same. Call Pose::update()
    /// afterwards. An additive clip is added to the rest pose, as in a Player; add() puts it on top of another pose.
    /// Fails, and leaves the pose unchanged, if the pose belongs to another model.
    Status sample(float time, Pose& pose, float weight = 1) const;

    /// Returns a curve's value at `time`, or nothing if the clip lacks the curve. An additive clip gives a difference.
    std::optional<float> curve(const CurveId& id, float time) const;
    /// Returns the model's node for each of Clip::curves(), or -1 where the model has none.
    std::span<const std::int32_t> curve_nodes() const { return curve_nodes_; }

    /// Identifies the names, order and parents of the model's nodes and morphs.
    std::uint64_t skeleton() const { return skeleton_; }

    // The functions below work on the caller's spans. A `mask` is empty, or has a weight from 0 to 1 for each node,
    // which also holds for the node's morphs and visibility; a node at 0 is left alone. Each function fails, and
    // changes nothing, with ErrorCode::no_room if a span is too short and not empty, or with ErrorCode::mismatch if the
    // spans name another skeleton.

    /// Writes the values at `time`. An additive clip gives its differences, and the identity where it has no track.
    Status sample(float time, const PoseSpans& pose, std::span<const float> mask = {}) const {
        return blend(time, pose, 1, mask);
    }
    /// Interpolates the pose towards the values at `time`, by `weight` times the mask. Visibility is the clip's where
    /// that is over a half.
    Status blend(float time, const PoseSpans& pose, float weight, std::span<const float> mask = {}) const;
    /// Applies an additive clip's differences to the pose, scaled by `weight` times the mask. Translations and morph
    /// weights are added, and rotations and scales are multiplied, with the difference on the right. Fails with
    /// ErrorCode::mismatch if the clip is not additive.
    Status add(float time, const PoseSpans& pose, float weight = 1, std::span<const float> mask = {}) const;

    struct Weighted {
        const Animation* animation;
        float time;
        float weight;
    };
    /// Writes the weighted mean of any number of animations, and the visibility of the heaviest. The weights need not
    /// add up to 1. An animation whose weight is not above 0 is skipped, and if all are, the pose is left alone.
    /// Fails with ErrorCode::mismatch if only some of the clips are additive.
    static Status mix(std::span<const Weighted> animations, const PoseSpans& pose);

private:
    /// Four floats, of which some are animated: low + step * (a frame's word & mask).
    struct Quad {
        std::uint32_t offsets[4];
        std::uint32_t masks[4];
        float low[4];
        float steps[4];
    };
    /// The animated rotations of four nodes. The last group repeats a node to fill its lanes.
    struct Turning {
        std::array<std::uint32_t, 4> nodes;
        std::array<Quad, 3> components;
    };
    /// The constant rotations of four nodes, by component.
    struct Still {
        std::array<std::uint32_t, 4> nodes;
        float components[4][4];
    };
    /// What an animated translation or scale adds to four adjacent floats of a node's constant transform.
    struct Change {
        std::uint32_t node;
        std::uint32_t first_float;
        Quad quad;
    };
    /// An animated morph weight.
    struct Channel {
        std::uint32_t target;
        std::uint32_t bit;
        std::uint32_t mask;
        float step;
    };
    /// The times at which a node appears or disappears.
    struct Toggles {
        std::uint32_t node;
        std::span<const float> times;
    };
    struct BoundCurve {
        std::uint32_t node;
        std::uint64_t name_hash;
        std::span<const CurveKey> keys;
    };
    class Binder;
    class Sampler;

    explicit Animation(const Clip& clip) : clip_(clip) {}
    Status check(const PoseSpans& pose, std::span<const float> mask) const;

    Clip clip_;
    std::uint64_t skeleton_ = 0;
    std::size_t unmatched_ = 0;
    std::vector<Transform> transforms_;  ///< For each node, what does not change.
    std::vector<Turning> turning_;
    std::vector<Quad> fourth_components_;  ///< For each of `turning_`, in a clip of format version 1.
    /// The groups after the first `turned_still_` are at rest: they have no track or, if additive, are the identity.
    std::vector<Still> still_;
    std::size_t turned_still_ = 0;
    /// A hash of the scales and of the rotations at rest, which mixing skips where they are equal; 0 if a scale
    /// changes.
    std::uint64_t likeness_ = 0;
    std::vector<std::uint32_t> shifted_;  ///< The nodes to which an additive clip adds a constant translation or scale.
    std::vector<Change> changes_;
    std::vector<float> weights_;
    std::vector<std::uint32_t> morph_nodes_;
    std::vector<Channel> weight_channels_;  ///< Sorted by target.
    std::vector<std::uint8_t> visible_;     ///< For each node, at the start.
    std::vector<Toggles> toggles_;
    std::vector<BoundCurve> curves_;  ///< Sorted by node, then by hash.
    std::vector<std::int32_t> curve_nodes_;
};

}  // namespace kiln
