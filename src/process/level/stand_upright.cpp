#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "level/collision_names.hpp"
#include "process/references.hpp"

namespace kiln::offline {
namespace {

/// Turns these nodes so that their Y lies where their Z did, and leaves in place all that they carry.
void turn_y_up(Scene& scene, const std::vector<bool>& turns) {
    const glm::dmat3 turn(1, 0, 0, 0, 0, 1, 0, -1, 0), back = glm::transpose(turn);
    const glm::dquat quarter(1 / std::numbers::sqrt2, 1 / std::numbers::sqrt2, 0, 0);
    const auto parent_turns = [&](std::uint32_t node) {
        return scene.nodes[node].parent != none && turns[scene.nodes[node].parent];
    };
    const auto restate = [&](std::uint32_t node, SceneTransform& local) {
        if (turns[node]) {
            local.rotation = glm::quat(glm::dquat(local.rotation) * quarter);
            std::swap(local.scale.y, local.scale.z);
        }
        if (!parent_turns(node)) return;
        local.rotation = glm::quat(glm::conjugate(quarter) * glm::dquat(local.rotation));
        local.translation = back * glm::dvec3(local.translation);
    };
    for (std::uint32_t i = 0; i < scene.nodes.size(); ++i) {
        SceneNode& node = scene.nodes[i];
        restate(i, node.rest);
        if (node.precise_rest && turns[i]) node.precise_rest = *node.precise_rest * glm::dmat4(turn);
        if (node.precise_rest && parent_turns(i)) node.precise_rest = glm::dmat4(back) * *node.precise_rest;
    }
    for (RawClip& clip : scene.clips) {
        for (SampledTrack& track : clip.tracks) {
            for (SceneTransform& frame : track.frames) restate(track.node, frame);
        }
    }
    for (RawInstance& instance : scene.instances) {
        for (SkinJoint& joint : instance.skin) {
            if (turns[joint.node]) joint.inverse_bind = glm::mat4(back) * joint.inverse_bind;
        }
    }
    for (SceneLight& light : scene.lights) {
        if (turns[light.node]) light.direction = glm::mat3(back) * light.direction;
    }
    for (SceneCamera& camera : scene.cameras) {
        if (!turns[camera.node]) continue;
        camera.direction = glm::mat3(back) * camera.direction;
        camera.up = glm::mat3(back) * camera.up;
    }
}

/// Returns, for each node, whether its tree may be a skeleton. Files that share one must agree on its nodes' axes.
std::vector<bool> skeleton_trees(const Scene& scene) {
    const std::vector<SceneNode>& nodes = scene.nodes;
    std::vector<std::size_t> roots(nodes.size()), depths(nodes.size(), 0);
    std::vector<bool> found(nodes.size(), false);
    // With no skin to tell by, a skeleton is what is animated or deep. A clip file with a stray mesh needs both.
    const bool is_bare = scene.instances.empty() && scene.references.empty();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        roots[i] = nodes[i].parent == none ? i : roots[nodes[i].parent];
        if (nodes[i].parent != none) depths[i] = depths[nodes[i].parent] + 1;
        if (is_bare && depths[i] >= 3) found[roots[i]] = true;
    }
    for (const RawInstance& instance : scene.instances) {
        for (const SkinJoint& joint : instance.skin) found[roots[joint.node]] = true;
    }
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) {
            if (is_bare || depths[track.node] >= 3) found[roots[track.node]] = true;
        }
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) found[i] = found[roots[i]];
    return found;
}

/// A bare node in an ordinary model is no marker: games already attach things to such a node as it is.
std::vector<bool> find_markers(const Scene& scene) {
    const std::vector<SceneNode>& nodes = scene.nodes;
    const bool is_level =
        scene.instances.empty() || !scene.references.empty() ||
        std::ranges::any_of(nodes, [](const SceneNode& node) { return read_collision_name(node.name).has_value(); });
    std::vector<bool> keeps_axes = skeleton_trees(scene), shows_mesh(nodes.size(), false), markers = shows_mesh;
    for (const RawInstance& instance : scene.instances) keeps_axes[instance.node] = shows_mesh[instance.node] = true;
    for (const SceneLight& light : scene.lights) keeps_axes[light.node] = true;
    for (const SceneCamera& camera : scene.cameras) keeps_axes[camera.node] = true;
    for (std::size_t i = nodes.size(); i-- > 0;) {
        const SceneNode& node = nodes[i];
        if (shows_mesh[i] && node.parent != none) shows_mesh[node.parent] = true;
        if (keeps_axes[i] || node.helper) continue;
        markers[i] = is_socket_name(node.name) || (!shows_mesh[i] && (is_level || !node.properties.empty()));
    }
    return markers;
}

}  // namespace

void stand_upright(Scene& scene) {
    if (!scene.source.z_up_nodes) return;
    std::vector<bool> turns = find_markers(scene);
    for (const SceneReference& reference : scene.references) turns[reference.node] = true;
    if (std::find(turns.begin(), turns.end(), true) != turns.end()) turn_y_up(scene, turns);
}

}  // namespace kiln::offline
