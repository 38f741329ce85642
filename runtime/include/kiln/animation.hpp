#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kiln/clip.hpp"
#include "kiln/model.hpp"
#include "kiln/pose.hpp"

namespace kiln {

/// A clip, bound to a model. It never changes, so any number of characters and threads can share it.
/// The clip's bytes must outlive it.
class Animation {
public:
    /// Matches tracks to nodes by name: exactly, then without a namespace such as "mixamorig:" where that is unique.
    /// Refuses a clip of another space or unit, or whose joints mostly are missing, hang from other parents, or are
    /// less than half or more than twice as long.
    static Result<Animation> bind(const Model& model, const Clip& clip);

    const Clip& clip() const { return clip_; }
    /// How many tracks found no node or morph, and are left out.
    std::size_t unmatched() const { return unmatched_; }

    /// Sets the pose's transforms and morph weights; what has no track goes to rest. A weight below 1 blends them into
    /// what the pose holds. Time is clamped to the clip, and any time costs the same. Call Pose::update() afterwards.
    /// Returns false, and does nothing, for a pose of another model.
    bool sample(float time, Pose& pose, float weight = 1) const;

private:
    /// Four neighbouring floats of a transform, of which some change: low + step * (a frame's word & mask).
    struct Quad {
        std::uint32_t target;  ///< In floats from the first transform.
        std::uint32_t offsets[4];
        std::uint32_t masks[4];
        float low[4];
        float steps[4];
    };
    /// A morph's weight that changes.
    struct Channel {
        std::uint32_t target;
        std::uint32_t bit;
        std::uint32_t mask;
        float step;
    };
    class Sampler;

    explicit Animation(const Clip& clip) : clip_(clip) {}

    Clip clip_;
    std::uint64_t skeleton_ = 0;
    std::size_t unmatched_ = 0;
    std::vector<Transform> transforms_;
    std::vector<float> weights_;
    std::vector<Quad> rotations_, others_;  ///< By target, as the channels are.
    std::vector<Channel> weight_channels_;
};

}  // namespace kiln
