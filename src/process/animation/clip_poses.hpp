#pragma once

#include <glm/ext/matrix_double4x4.hpp>
#include <map>

#include "process/clip_edits.hpp"

namespace kiln::offline {

/// Where a clip puts the nodes. The clip's tracks must stay where they are meanwhile.
class ClipPoses {
public:
    ClipPoses(const RawClip& source, const std::vector<SceneNode>& nodes);

    /// Exporters write tracks for nodes that stand still, with a little noise. Those nodes do not move.
    bool moves(std::uint32_t node) const { return moves_[node]; }
    const SampledTrack& track(std::uint32_t node) const { return *tracks_[node]; }

    glm::dmat4 local(std::uint32_t node, std::size_t frame) const;
    /// In model space. `node` may be none.
    glm::dmat4 matrix(std::uint32_t node, std::size_t frame) const;
    /// In model space on the first frame, for none or a node above a track.
    glm::dmat4 start(std::uint32_t node) const { return node == none ? glm::dmat4(1) : starts_.at(node); }
    /// On each frame, relative to an ancestor or in model space.
    std::vector<glm::dmat4> matrices(std::uint32_t node, std::uint32_t ancestor = none) const;
    /// In model space, for each joint of the foot on each frame.
    std::vector<std::vector<glm::dvec3>> paths(const Foot& foot) const;

    const RawClip& clip;

private:
    const std::vector<SceneNode>& nodes_;
    std::vector<const SampledTrack*> tracks_;
    std::vector<bool> moves_;
    std::map<std::uint32_t, glm::dmat4> starts_;
};

/// A moment of a clip, between two of its frames or on one.
struct ClipMoment {
    ClipMoment(const RawClip& clip, double time);

    SceneTransform of(const std::vector<SceneTransform>& frames) const;
    float of(const std::vector<float>& frames) const;

    std::size_t before = 0, after = 0;
    float share = 0;  ///< Of the frame after.
};

inline glm::dvec3 on_ground(const glm::dvec3& point, const glm::dvec3& up) {
    return point - up * (point.x * up.x + point.y * up.y + point.z * up.z);
}

}  // namespace kiln::offline
