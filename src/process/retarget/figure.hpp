// Poses of a skeleton in model space, stated relative to its rest pose, so that the axes of its joints do not matter.
// All of retargeting uses only arithmetic and square roots, which give the same bits on every machine.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <span>
#include <vector>

#include "scene/scene.hpp"

namespace kiln::offline {

inline constexpr glm::dquat no_turn{1, 0, 0, 0};

/// Returns a unit vector, or zero for a vector that has no direction.
glm::dvec3 direction_of(const glm::dvec3& vector);
/// Returns the part of a vector that is perpendicular to a unit axis.
glm::dvec3 across(const glm::dvec3& vector, const glm::dvec3& axis);
/// Returns the least rotation from one direction to another, or none if either is zero.
glm::dquat swing_between(const glm::dvec3& from, const glm::dvec3& to);
/// Returns the rotation about a unit axis that takes one direction nearest to another.
glm::dquat twist_between(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& axis);
glm::dquat mix_turns(const glm::dquat& from, const glm::dquat& to, double share);

/// The directions of a body that stands in a space.
struct BodyAxes {
    glm::dvec3 left, up, forward;

    /// Those of a body that faces as glTF prescribes.
    static BodyAxes of(Space space);
    BodyAxes turned(const glm::dquat& turn) const { return {turn * left, turn * up, turn * forward}; }
    glm::dquat quarter_turns(int count) const;
};

struct JointPlace {
    glm::dquat turn = no_turn;  ///< From the joint's orientation at rest.
    glm::dvec3 position{0};
};
using Posture = std::vector<JointPlace>;

/// A hierarchy at rest. The nodes must outlive it.
class Figure {
public:
    explicit Figure(std::span<const SceneNode> hierarchy);

    std::uint32_t size() const { return static_cast<std::uint32_t>(nodes.size()); }
    std::uint32_t parent(std::uint32_t node) const { return nodes[node].parent; }
    const std::vector<std::uint32_t>& children(std::uint32_t node) const { return children_[node]; }
    std::uint32_t descendant_count(std::uint32_t node) const { return descendants_[node]; }
    /// A node counts as within itself. Nothing is within `none`.
    bool is_within(std::uint32_t node, std::uint32_t ancestor) const;
    std::uint32_t common_ancestor(std::uint32_t a, std::uint32_t b) const;

    glm::dvec3 position(std::uint32_t node) const { return matrices_[node][3]; }
    glm::dvec3 offset(std::uint32_t from, std::uint32_t to) const { return position(to) - position(from); }
    /// The node's unit axes, which may mirror.
    const glm::dmat3& axes(std::uint32_t node) const { return axes_[node]; }
    /// Returns a change of the node's translation as a vector in model space, at rest.
    glm::dvec3 shift_of(std::uint32_t node, const glm::vec3& translation) const;

    Posture posture(const RawClip& clip, std::size_t frame) const;
    /// Returns where a node is if it is fixed to another as it is at rest.
    JointPlace carried(std::uint32_t node, std::uint32_t carrier, const Posture& posture) const;
    /// Returns the node's transform relative to its parent, with the scale that it has at rest.
    SceneTransform local(std::uint32_t node, const Posture& posture) const;

    const std::span<const SceneNode> nodes;

private:
    std::vector<glm::dmat4> matrices_;
    std::vector<glm::dmat3> axes_;
    std::vector<std::vector<std::uint32_t>> children_;
    std::vector<std::uint32_t> descendants_;
    std::vector<std::uint32_t> ranks_;  ///< In depth-first order.
};

/// What all of a file's clips do with a node.
struct NodeMotion {
    bool turns = false;
    bool slides = false;
    bool resized = false;

    bool any() const { return turns || slides || resized; }
};

/// Compares the clips' frames with the rest pose.
std::vector<NodeMotion> motions_of(const Scene& scene);

}  // namespace kiln::offline
