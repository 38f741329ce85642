#include "retarget/figure.hpp"

#include <cmath>
#include <glm/matrix.hpp>

namespace kiln::offline {
namespace {

/// Restates a rotation in other axes. Its axis is a pseudovector, which a mirror reverses.
glm::dquat in_axes(const glm::dmat3& axes, const glm::dquat& turn) {
    const glm::dvec3 axis = axes * glm::dvec3(turn.x, turn.y, turn.z);
    return {turn.w, glm::determinant(axes) < 0 ? -axis : axis};
}

glm::dquat precise_rotation(const SceneTransform& transform) {
    return glm::normalize(glm::dquat(transform.rotation));
}

}  // namespace

glm::dvec3 direction_of(const glm::dvec3& vector) {
    const double length = glm::length(vector);
    return std::isnormal(length) ? vector / length : glm::dvec3(0);
}

glm::dvec3 across(const glm::dvec3& vector, const glm::dvec3& axis) {
    return vector - axis * glm::dot(vector, axis);
}

glm::dquat swing_between(const glm::dvec3& from, const glm::dvec3& to) {
    const glm::dvec3 a = direction_of(from), b = direction_of(to);
    const double w = 1 + glm::dot(a, b);
    if (w > 1e-10) return glm::normalize(glm::dquat(w, glm::cross(a, b)));
    return {0, direction_of(across(std::abs(a.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0), a))};
}

glm::dquat twist_between(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& axis) {
    const glm::dvec3 a = direction_of(across(from, axis)), b = direction_of(across(to, axis));
    return glm::dot(a, b) < -1 + 1e-10 ? glm::dquat(0, axis) : swing_between(a, b);
}

glm::dquat mix_turns(const glm::dquat& from, const glm::dquat& to, double share) {
    return glm::normalize(from * (1 - share) + to * (glm::dot(from, to) < 0 ? -share : share));
}

BodyAxes BodyAxes::of(Space space) {
    if (space == Space::d3d_z_up) return {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
    return {{1, 0, 0}, {0, 1, 0}, {0, 0, space == Space::d3d ? -1 : 1}};
}

glm::dquat BodyAxes::quarter_turns(int count) const {
    glm::dquat turn = no_turn;
    for (int i = 0; i < count; ++i) turn = glm::normalize(glm::dquat(1, up)) * turn;
    return turn;
}

Figure::Figure(std::span<const SceneNode> hierarchy)
    : nodes(hierarchy), children_(size()), descendants_(size(), 0), ranks_(size(), 0) {
    for (std::uint32_t i = 0; i < size(); ++i) {
        const glm::dmat4 own = invertible(to_precise_matrix(nodes[i].rest));
        matrices_.push_back(parent(i) == none ? own : matrices_[parent(i)] * own);
        const SceneTransform parts = decompose(matrices_[i]);
        axes_.push_back(glm::mat3_cast(precise_rotation(parts)));
        if (parts.scale.x < 0) axes_[i][0] *= -1.0;
        if (parent(i) != none) children_[parent(i)].push_back(i);
    }
    for (std::uint32_t i = size(); i-- > 0;) {
        if (parent(i) != none) descendants_[parent(i)] += descendants_[i] + 1;
    }
    std::vector<std::uint32_t> next_ranks(size() + 1, 0);  // The last is for roots.
    for (std::uint32_t i = 0; i < size(); ++i) {
        std::uint32_t& next = next_ranks[std::min(parent(i), size())];
        ranks_[i] = next;
        next += descendants_[i] + 1;
        next_ranks[i] = ranks_[i] + 1;
    }
}

bool Figure::is_within(std::uint32_t node, std::uint32_t ancestor) const {
    return node != none && ancestor != none && ranks_[node] - ranks_[ancestor] <= descendants_[ancestor];
}

std::uint32_t Figure::common_ancestor(std::uint32_t a, std::uint32_t b) const {
    while (a != none && !is_within(b, a)) a = parent(a);
    return a;
}

glm::dvec3 Figure::shift_of(std::uint32_t node, const glm::vec3& translation) const {
    const glm::dvec3 shift = glm::dvec3(translation) - glm::dvec3(nodes[node].rest.translation);
    return parent(node) == none ? shift : glm::dmat3(matrices_[parent(node)]) * shift;
}

Posture Figure::posture(const RawClip& clip, std::size_t frame) const {
    Posture places(size());
    std::vector<glm::dmat4> matrices(size());
    auto track = clip.tracks.begin();
    for (std::uint32_t i = 0; i < size(); ++i) {
        const bool tracked = track != clip.tracks.end() && track->node == i;
        const SceneTransform& own = tracked ? (track++)->frames[frame] : nodes[i].rest;
        matrices[i] = to_precise_matrix(own);
        glm::dquat turn = precise_rotation(own) * glm::conjugate(precise_rotation(nodes[i].rest));
        if (const std::uint32_t above = parent(i); above != none) {
            matrices[i] = matrices[above] * matrices[i];
            turn = places[above].turn * in_axes(axes_[above], turn);
        }
        places[i] = {turn, matrices[i][3]};
    }
    return places;
}

JointPlace Figure::carried(std::uint32_t node, std::uint32_t carrier, const Posture& posture) const {
    if (carrier == none) return {no_turn, position(node)};
    const JointPlace& place = posture[carrier];
    return {place.turn, place.position + place.turn * offset(carrier, node)};
}

SceneTransform Figure::local(std::uint32_t node, const Posture& posture) const {
    const std::uint32_t above = parent(node);
    const JointPlace still = carried(node, above, posture);
    const glm::dquat back = glm::conjugate(still.turn);
    glm::dquat turn = back * posture[node].turn;
    glm::dvec3 shift = back * (posture[node].position - still.position);
    const bool shifts = glm::length(shift) > 1e-9 * glm::length(still.position);
    if (above != none) {
        turn = in_axes(glm::transpose(axes_[above]), turn);
        if (shifts) shift = glm::inverse(glm::dmat3(matrices_[above])) * shift;
    }
    SceneTransform transform = nodes[node].rest;
    if (shifts) transform.translation += glm::vec3(shift);
    if (glm::length(glm::dvec3(turn.x, turn.y, turn.z)) > 1e-7)
        transform.rotation = glm::quat(glm::normalize(turn * precise_rotation(transform)));
    return transform;
}

std::vector<NodeMotion> motions_of(const Scene& scene) {
    std::vector<NodeMotion> motions(scene.nodes.size());
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) {
            const SceneTransform& rest = scene.nodes[track.node].rest;
            NodeMotion& motion = motions[track.node];
            const float slack = 0.01F * glm::length(rest.translation) + 1e-6F;
            for (const SceneTransform& frame : track.frames) {
                motion.turns = motion.turns || std::min(glm::length(frame.rotation - rest.rotation),
                                                        glm::length(frame.rotation + rest.rotation)) > 1e-4F;
                motion.slides = motion.slides || glm::distance(frame.translation, rest.translation) > slack;
                motion.resized =
                    motion.resized || glm::distance(frame.scale, rest.scale) > 0.01F * glm::length(rest.scale);
            }
        }
    }
    return motions;
}

}  // namespace kiln::offline
