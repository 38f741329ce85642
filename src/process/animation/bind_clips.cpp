// Two files of one character often differ above and between their joints: Blender adds an armature with a turn and
// a scale of its own, and other converters add helper nodes. Each matched node is therefore placed relative to its
// nearest matched ancestor, just as it is in the clip's file.
#include <fmt/core.h>

#include <glm/matrix.hpp>

#include "animation/skeleton_match.hpp"
#include "base/parallel.hpp"
#include "process/clips.hpp"

namespace kiln::offline {
namespace {

using Indices = std::vector<std::uint32_t>;

glm::dmat4 scaling(double factor) {
    return {glm::dmat3(factor)};
}

/// How far an axis of `placed` is from that of `wanted`, as a share of its length.
double shear_lost(const glm::dmat4& wanted, const SceneTransform& placed) {
    const glm::dmat4 matrix = to_precise_matrix(placed);
    double worst = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double length = glm::length(wanted[axis]);
        if (length > 0) worst = std::max(worst, glm::distance(wanted[axis], matrix[axis]) / length);
    }
    return worst;
}

/// The most shear that a clip lost, and at which node of the rig.
using Shear = std::pair<double, std::uint32_t>;

class Binder {
public:
    Binder(const Scene& scene, const Rig& rig, SkeletonMatch match)
        : scene_(scene), rig_(rig), match_(std::move(match)) {}

    Shear bind(RawClip& clip) const {
        std::vector<const SampledTrack*> tracks(match_.nodes.size(), nullptr);
        for (const SampledTrack& track : clip.tracks) tracks[track.node] = &track;
        std::vector<SampledTrack> bound;
        Shear worst;
        for (std::uint32_t node = 0; node < match_.links.size(); ++node) {
            if (match_.links[node].source == none) continue;
            worst = std::max(worst, Shear(add_track(node, tracks, clip.frame_count, bound), node));
        }
        clip.tracks = std::move(bound);
        bind_weights_and_visibility(clip, rig_, match_.nodes, match_.morphs);
        return worst;
    }

private:
    /// The way through the clip's hierarchy from one node to another, either of which may be the scene itself.
    std::pair<Indices, Indices> path(std::uint32_t from, std::uint32_t to) const {
        Indices up, down;
        while (from != to) {
            const bool climb = to == none || (from != none && from > to);
            std::uint32_t& later = climb ? from : to;
            (climb ? up : down).push_back(later);
            later = scene_.nodes[later].parent;
        }
        return {up, down};
    }

    /// Returns the shear that was lost.
    double add_track(std::uint32_t node, const std::vector<const SampledTrack*>& tracks, std::size_t frame_count,
                     std::vector<SampledTrack>& bound) const {
        const NodeLink& link = match_.links[node];
        const auto [up, down] = path(link.anchor == none ? none : match_.links[link.anchor].source, link.source);
        const auto moves = [&](std::uint32_t source) { return tracks[source] != nullptr; };
        if (std::ranges::none_of(up, moves) && std::ranges::none_of(down, moves)) return 0;

        SampledTrack& track = bound.emplace_back(SampledTrack{node, {}});
        if (up.empty() && down.size() == 1 && link.anchor == rig_.nodes[node].parent &&
            link.scale == match_.anchor_scale(link)) {
            track.frames = tracks[link.source]->frames;
            for (SceneTransform& frame : track.frames) frame.translation /= static_cast<float>(link.scale);
            return 0;
        }
        double shear = 0;
        const glm::dmat4 before = glm::inverse(scaling(match_.anchor_scale(link)) * link.gap);
        for (std::size_t frame = 0; frame < frame_count; ++frame) {
            const auto product = [&](const Indices& chain) {
                glm::dmat4 matrix(1);
                for (const std::uint32_t i : chain) {
                    matrix = to_precise_matrix(tracks[i] ? tracks[i]->frames[frame] : scene_.nodes[i].rest) * matrix;
                }
                return matrix;
            };
            const glm::dmat4 local = before * glm::inverse(product(up)) * product(down) * scaling(link.scale);
            // Under a zero scale, any transform looks the same.
            const bool finite = std::isfinite(glm::determinant(local));
            track.frames.push_back(finite ? decompose(local) : rig_.nodes[node].rest);
            if (finite) shear = std::max(shear, shear_lost(local, track.frames.back()));
        }
        return shear;
    }

    const Scene& scene_;
    const Rig& rig_;
    SkeletonMatch match_;
};

}  // namespace

void bind_weights_and_visibility(RawClip& clip, const Rig& rig, const Indices& nodes, const Indices& morphs) {
    for (SampledWeights& track : clip.weight_tracks) track.morph = morphs[track.morph];
    std::erase_if(clip.weight_tracks, [](const SampledWeights& track) { return track.morph == none; });
    if (clip.visibility_tracks.empty()) return;

    std::vector<bool> matched(rig.nodes.size(), false);
    for (const std::uint32_t node : nodes) {
        if (node != none) matched[node] = true;
    }
    std::vector<const KeyedVisibility*> tracks(rig.nodes.size(), nullptr);
    for (const KeyedVisibility& track : clip.visibility_tracks) {
        if (nodes[track.node] != none) tracks[nodes[track.node]] = &track;
    }
    std::vector<KeyedVisibility> bound;
    for (std::uint32_t i = 0; i < tracks.size(); ++i) {
        // A node that the clip's file lacks, such as a sword under a hand, appears and disappears with its parent.
        const SceneNode& node = rig.nodes[i];
        if (!matched[i] && node.parent != none && node.hidden == rig.nodes[node.parent].hidden)
            tracks[i] = tracks[node.parent];
        if (tracks[i]) bound.push_back({i, tracks[i]->starts_visible, tracks[i]->toggles});
    }
    clip.visibility_tracks = std::move(bound);
}

void bind_clips(Scene& scene, const Rig& rig, Warnings& warnings) {
    const Binder binder(scene, rig, match_skeletons(scene, rig, warnings));
    std::vector<Shear> shears(scene.clips.size());
    parallel_tasks(scene.clips.size(), [&](std::size_t i) { shears[i] = binder.bind(scene.clips[i]); });
    for (std::size_t i = 0; i < shears.size(); ++i) {
        const auto [shear, node] = shears[i];
        if (shear < 0.01) continue;
        warnings.add({Code::skeleton_mismatch,
                      fmt::format("in take \"{}\", joint \"{}\" is skewed by up to {:.0f}%: it turns under an uneven "
                                  "scale, and the skeleton lacks the node between them",
                                  scene.clips[i].take, rig.nodes[node].name, 100 * shear),
                      "export the model with this take in its file, or scale the joints evenly"});
    }
    scene.nodes = rig.nodes;
    scene.morphs = rig.morphs;
}

}  // namespace kiln::offline
