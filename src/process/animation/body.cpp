#include <algorithm>
#include <glm/geometric.hpp>

#include "base/text.hpp"
#include "process/clip_edits.hpp"

namespace kiln::offline {
namespace {

std::vector<bool> drawn_nodes(const CookedScene& scene, const Rig* skeleton) {
    std::vector<bool> drawn(scene.nodes.size(), false);
    for (const SkinJoint& joint : scene.joints) drawn[joint.node] = true;
    for (std::size_t i = 0; skeleton && i < drawn.size(); ++i) drawn[i] = !skeleton->vertex_bounds[i].empty();
    return drawn;
}

bool is_named_like_a_foot(const SceneNode& node) {
    const std::string name = to_lower(node.name.substr(node.name.find_last_of(":|") + 1));
    const auto has_any = [&](std::initializer_list<const char*> words) {
        return std::ranges::any_of(words, [&](const char* word) { return name.find(word) != std::string::npos; });
    };
    // Rigs also have handles for their feet, and Biped has a node called Footsteps.
    return !node.helper && has_any({"foot", "ankle", "hoof", "paw"}) &&
           !has_any({"ik", "control", "ctrl", "roll", "target", "pole", "footstep", "spawn"});
}

/// Returns the topmost nodes that `is_ankle` accepts and that move vertices.
template <class Test>
std::vector<std::uint32_t> topmost_ankles(const Body& body, const Test& is_ankle) {
    const bool is_known = std::ranges::count(body.drawn, true) != 0;
    std::vector<bool> shows = is_known ? body.drawn : std::vector(body.nodes.size(), true);
    for (std::size_t i = body.nodes.size(); i-- > 0;) {
        if (shows[i] && body.nodes[i].parent != none) shows[body.nodes[i].parent] = true;
    }
    std::vector<std::uint32_t> ankles;
    std::vector<bool> taken(body.nodes.size(), false);
    for (std::uint32_t i = 0; i < body.nodes.size(); ++i) {
        const std::uint32_t parent = body.nodes[i].parent;
        if (parent == none) continue;
        taken[i] = taken[parent] || (shows[i] && is_ankle(i));
        if (taken[i] && !taken[parent]) ankles.push_back(i);
    }
    return ankles;
}

/// A leg without a telling name comes down to the ground in at least two bones.
std::vector<std::uint32_t> ankles_by_shape(const Body& body) {
    const auto height = [&](std::uint32_t node) { return glm::dot(body.rest[node], body.up); };
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    std::vector<std::uint32_t> descents(body.nodes.size(), 0);
    for (std::uint32_t i = 0; i < body.nodes.size(); ++i) {
        lowest = std::min(lowest, height(i));
        highest = std::max(highest, height(i));
    }
    for (std::uint32_t i = 0; i < body.nodes.size(); ++i) {
        const std::uint32_t parent = body.nodes[i].parent;
        if (parent != none)
            descents[i] = descents[parent] + (height(parent) - height(i) > (highest - lowest) / 20 ? 1 : 0);
    }
    return topmost_ankles(body, [&](std::uint32_t node) {
        return descents[node] >= 2 && height(node) < lowest + 0.15 * (highest - lowest);
    });
}

}  // namespace

Body::Body(const std::vector<SceneNode>& model_nodes, Space space, std::vector<bool> moves_vertices)
    : nodes(model_nodes),
      up(space == Space::d3d_z_up ? glm::dvec3(0, 0, 1) : glm::dvec3(0, 1, 0)),
      drawn(std::move(moves_vertices)) {
    drawn.resize(nodes.size(), false);
    for (const glm::mat4& matrix : model_matrices(nodes)) rest.emplace_back(matrix[3]);
    std::vector<std::uint32_t> ankles =
        topmost_ankles(*this, [&](std::uint32_t node) { return is_named_like_a_foot(nodes[node]); });
    if (ankles.size() < 2) ankles = ankles_by_shape(*this);
    constexpr std::size_t most_feet = 64;  // More than that is a crowd or a level, and no one body.
    if (ankles.size() > most_feet) return;
    for (const std::uint32_t ankle : ankles) feet.push_back(foot_at(ankle));
}

Body::Body(const CookedScene& scene, const Rig* skeleton)
    : Body(scene.nodes, scene.space, drawn_nodes(scene, skeleton)) {}

Foot Body::foot_at(std::uint32_t ankle) const {
    constexpr std::size_t most_joints = 4;
    Foot foot;
    std::vector<bool> below(nodes.size(), false);
    for (std::uint32_t i = ankle; i < nodes.size() && foot.joints.size() < most_joints; ++i) {
        below[i] = i == ankle || (nodes[i].parent != none && below[nodes[i].parent]);
        if (!below[i] || (nodes[i].helper && i != ankle)) continue;
        foot.joints.push_back(i);
        foot.rest_heights.push_back(glm::dot(rest[i], up));
    }
    return foot;
}

}  // namespace kiln::offline
