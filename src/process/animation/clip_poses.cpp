#include "animation/clip_poses.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

namespace kiln::offline {
namespace {

bool changes_beyond_noise(const SampledTrack& track) {
    const SceneTransform& first = track.frames[0];
    return std::ranges::any_of(track.frames, [&](const SceneTransform& frame) {
        return glm::distance(frame.translation, first.translation) > 1e-5F * glm::length(first.translation) + 1e-7F ||
               std::min(glm::length(first.rotation - frame.rotation), glm::length(first.rotation + frame.rotation)) >
                   1e-5F ||
               glm::distance(frame.scale, first.scale) > 1e-5F * glm::length(first.scale);
    });
}

}  // namespace

ClipPoses::ClipPoses(const RawClip& source, const std::vector<SceneNode>& nodes)
    : clip(source), nodes_(nodes), tracks_(nodes.size(), nullptr), moves_(nodes.size(), false) {
    for (const SampledTrack& track : clip.tracks) {
        tracks_[track.node] = &track;
        moves_[track.node] = changes_beyond_noise(track);
        std::uint32_t above = nodes[track.node].parent;
        while (above != none && starts_.try_emplace(above).second) above = nodes[above].parent;
    }
    for (auto& [node, matrix] : starts_) matrix = start(nodes[node].parent) * local(node, 0);
}

glm::dmat4 ClipPoses::local(std::uint32_t node, std::size_t frame) const {
    return to_precise_matrix(tracks_[node] ? tracks_[node]->frames[frame] : nodes_[node].rest);
}

glm::dmat4 ClipPoses::matrix(std::uint32_t node, std::size_t frame) const {
    glm::dmat4 product(1);
    for (; node != none; node = nodes_[node].parent) product = local(node, frame) * product;
    return product;
}

// A run of nodes that stand still costs as much as one node.
std::vector<glm::dmat4> ClipPoses::matrices(std::uint32_t node, std::uint32_t ancestor) const {
    std::vector<glm::dmat4> products(clip.frame_count, glm::dmat4(1));
    while (node != ancestor) {
        if (moves_[node]) {
            for (std::size_t frame = 0; frame < products.size(); ++frame)
                products[frame] = local(node, frame) * products[frame];
            node = nodes_[node].parent;
            continue;
        }
        glm::dmat4 still(1);
        for (; node != ancestor && !moves_[node]; node = nodes_[node].parent) still = local(node, 0) * still;
        for (glm::dmat4& product : products) product = still * product;
    }
    return products;
}

std::vector<std::vector<glm::dvec3>> ClipPoses::paths(const Foot& foot) const {
    const std::vector<glm::dmat4> ankle = matrices(foot.joints[0]);
    std::vector<std::vector<glm::dvec3>> all;
    for (const std::uint32_t joint : foot.joints) {
        const std::vector<glm::dmat4> own = matrices(joint, foot.joints[0]);
        std::vector<glm::dvec3>& path = all.emplace_back(own.size());
        for (std::size_t frame = 0; frame < own.size(); ++frame) path[frame] = ankle[frame] * own[frame][3];
    }
    return all;
}

ClipMoment::ClipMoment(const RawClip& clip, double time) {
    const std::size_t later =
        clip.times.empty() ? static_cast<std::size_t>(time * clip.frame_rate) + 1
                           : static_cast<std::size_t>(std::ranges::upper_bound(clip.times, static_cast<float>(time)) -
                                                      clip.times.begin());
    after = std::min(later, clip.frame_count - 1);
    before = after == 0 ? 0 : after - 1;
    const double from = clip.time_of(before), to = clip.time_of(after);
    share = static_cast<float>(time) >= static_cast<float>(to)
                ? 1
                : static_cast<float>(std::max(0.0, (time - from) / (to - from)));
    if (before != after && share < 1 && clip.steps_after(before)) share = 0;
}

SceneTransform ClipMoment::of(const std::vector<SceneTransform>& frames) const {
    const SceneTransform &from = frames[before], &to = frames[after];
    if (share == 0 || from == to) return from;
    if (share == 1) return to;
    // As the runtime interpolates.
    const glm::quat same_side = glm::dot(from.rotation, to.rotation) < 0 ? -to.rotation : to.rotation;
    return {glm::mix(from.translation, to.translation, share),
            glm::normalize(from.rotation * (1 - share) + same_side * share), glm::mix(from.scale, to.scale, share)};
}

float ClipMoment::of(const std::vector<float>& frames) const {
    return glm::mix(frames[before], frames[after], share);
}

}  // namespace kiln::offline
