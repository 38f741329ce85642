#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "level/unshown_meshes.hpp"
#include "process/references.hpp"

namespace kiln::offline {
namespace {

void drop_meshes_below(Scene& scene, std::vector<bool> is_placeholder) {
    for (std::size_t i = 0; i < scene.nodes.size(); ++i) {
        if (scene.nodes[i].parent != none && is_placeholder[scene.nodes[i].parent]) is_placeholder[i] = true;
    }
    std::erase_if(scene.instances, [&](const RawInstance& instance) { return is_placeholder[instance.node]; });
    std::erase_if(scene.lod_groups, [&](const LodGroup& group) { return is_placeholder[group.node]; });
    empty_unshown_meshes(scene);
}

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

}  // namespace

void replace_placeholders(Scene& scene) {
    if (scene.references.empty()) return;
    std::vector<bool> is_reference(scene.nodes.size(), false);
    for (const SceneReference& reference : scene.references) is_reference[reference.node] = true;
    drop_meshes_below(scene, is_reference);
    if (scene.source.z_up_nodes) turn_y_up(scene, is_reference);
}

}  // namespace kiln::offline
