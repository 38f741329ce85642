#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "animation/clip_poses.hpp"
#include "animation/edit_curves.hpp"

namespace kiln::offline {
namespace {

SceneTransform difference_of(const SceneTransform& pose, const SceneTransform& base) {
    SceneTransform difference;
    if (pose == base) return difference;
    difference.translation = pose.translation - base.translation;
    difference.rotation = glm::normalize(glm::conjugate(base.rotation) * pose.rotation);
    for (int axis = 0; axis < 3; ++axis) {
        if (base.scale[axis] != 0) difference.scale[axis] = pose.scale[axis] / base.scale[axis];
    }
    return difference;
}

/// Subtracts on each frame, where either clip has a track. `id` is the member that says what a track moves, and
/// `at_rest(id)` its value without one. A track whose differences are all `nothing` is dropped.
template <class Track, class AtRest, class Subtract, class Value>
void subtract_tracks(std::vector<Track>& tracks, const std::vector<Track>& bases, std::uint32_t Track::*id,
                     std::span<const ClipMoment> moments, const AtRest& at_rest, const Subtract& subtract,
                     const Value& nothing) {
    std::map<std::uint32_t, std::pair<Track*, const Track*>> pairs;
    for (Track& track : tracks) pairs[track.*id].first = &track;
    for (const Track& base : bases) pairs[base.*id].second = &base;
    std::vector<Track> differences;
    for (const auto& [target, pair] : pairs) {
        Track track =
            pair.first ? std::move(*pair.first) : Track{target, std::vector<Value>(moments.size(), at_rest(target))};
        for (std::size_t frame = 0; frame < moments.size(); ++frame) {
            track.frames[frame] =
                subtract(track.frames[frame], pair.second ? moments[frame].of(pair.second->frames) : at_rest(target));
        }
        if (std::ranges::count(track.frames, nothing) != std::ssize(track.frames))
            differences.push_back(std::move(track));
    }
    tracks = std::move(differences);
}

}  // namespace

void make_additive(CookedClip& clip, const RawClip& base, const SceneBase& scene) {
    check_frame_count(static_cast<double>(clip.frame_count), std::max(clip.tracks.size(), base.tracks.size()),
                      clip.take);
    std::vector<ClipMoment> moments;
    moments.reserve(clip.frame_count);
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        moments.emplace_back(base, clip.duration > 0 ? clip.time_of(frame) / clip.duration * base.duration : 0);
    }
    ReferencePose& reference = clip.additive.emplace();
    for (const SceneNode& node : scene.nodes) reference.transforms.push_back(node.rest);
    for (const SampledTrack& track : base.tracks) reference.transforms[track.node] = track.frames[0];

    subtract_tracks(
        clip.tracks, base.tracks, &SampledTrack::node, moments,
        [&](std::uint32_t node) { return scene.nodes[node].rest; }, difference_of, SceneTransform());
    subtract_tracks(
        clip.weight_tracks, base.weight_tracks, &SampledWeights::morph, moments,
        [&](std::uint32_t morph) { return scene.morphs[morph].default_weight; }, std::minus<>(), 0.0F);
    subtract_curves(clip, base);
}

}  // namespace kiln::offline
