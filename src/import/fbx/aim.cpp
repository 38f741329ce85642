#include "fbx/aim.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <map>

namespace kiln::offline::fbx {
namespace {

using Tracks = std::map<std::uint32_t, std::vector<SceneTransform>>;

/// Returns a rotation that takes X to `direction` and Y towards `up`, unless those two are in line.
std::optional<glm::dmat3> frame_along(const glm::dvec3& direction, const glm::dvec3& up) {
    const glm::dvec3 side = glm::cross(direction, up);
    if (!(glm::length(side) > 1e-6 * glm::length(direction) * glm::length(up))) return std::nullopt;
    const glm::dvec3 x = glm::normalize(direction), z = glm::normalize(side);
    return glm::dmat3(x, glm::cross(z, x), z);
}

/// The nodes at one frame of a clip. Those without a track are at rest.
struct AimPose {
    const std::vector<SceneNode>& nodes;
    const Tracks& tracks;
    std::size_t frame;
    Budget& samples;

    const SceneTransform& local(std::uint32_t node) const {
        const auto track = tracks.find(node);
        return track == tracks.end() ? nodes[node].rest : track->second[frame];
    }

    glm::dmat4 in_model(std::uint32_t node) const {
        glm::dmat4 matrix(1);
        for (; node != none; node = nodes[node].parent) {
            samples.spend(1);
            matrix = to_precise_matrix(local(node)) * matrix;
        }
        return matrix;
    }

    bool moves(std::uint32_t node) const {
        for (; node != none && !tracks.contains(node); node = nodes[node].parent) samples.spend(1);
        return node != none;
    }

    SceneTransform aimed(const Aim& aim) const {
        SceneTransform transform = local(aim.node);
        const glm::dmat4 to_parent = glm::inverse(in_model(nodes[aim.node].parent));
        const auto towards = [&](std::uint32_t node) {
            return glm::dvec3(to_parent * in_model(node)[3]) - glm::dvec3(transform.translation);
        };
        const glm::dvec3 scale(transform.scale), direction = towards(aim.target);
        const glm::dquat rotation(transform.rotation);
        std::optional<glm::dmat3> to;
        if (aim.up_target != none) to = frame_along(direction, towards(aim.up_target));
        if (!to && aim.up_vector) to = frame_along(direction, glm::dmat3(to_parent) * *aim.up_vector);
        if (!to) to = frame_along(direction, rotation * (aim.up * scale));
        if (!to) to = frame_along(direction, rotation * (aim.direction * scale));
        const std::optional<glm::dmat3> from = frame_along(aim.direction * scale, aim.up * scale);
        if (to && from) transform.rotation = glm::quat_cast(*to * glm::transpose(*from));
        return transform;
    }
};

void aim_in_clip(std::span<const Aim> aims, const std::vector<SceneNode>& nodes, Budget& samples, RawClip& clip) {
    Tracks tracks;
    for (SampledTrack& track : clip.tracks) tracks[track.node] = std::move(track.frames);
    for (const Aim& aim : aims) {
        AimPose pose{nodes, tracks, 0, samples};
        if (!pose.moves(aim.node) && !pose.moves(aim.target) && !pose.moves(aim.up_target)) continue;
        std::vector<SceneTransform> frames;
        for (; pose.frame < clip.frame_count; ++pose.frame) frames.push_back(pose.aimed(aim));
        tracks[aim.node] = std::move(frames);
    }
    clip.tracks.clear();
    for (auto& [node, frames] : tracks) clip.tracks.push_back({node, std::move(frames)});
}

}  // namespace

void aim_nodes(std::span<const Aim> aims, Budget& samples, Scene& scene) {
    if (aims.empty()) return;
    const Tracks no_tracks;
    for (const Aim& aim : aims) {
        SceneNode& node = scene.nodes[aim.node];
        node.rest = AimPose{scene.nodes, no_tracks, 0, samples}.aimed(aim);
        if (!node.precise_rest) continue;
        const glm::dvec4 position = (*node.precise_rest)[3];
        node.precise_rest.emplace(to_precise_matrix(node.rest))[3] = position;
    }
    for (RawClip& clip : scene.clips) aim_in_clip(aims, scene.nodes, samples, clip);
}

}  // namespace kiln::offline::fbx
