#include "markers.hpp"

#include <algorithm>

namespace kiln::offline {
namespace {

/// Exporters write tracks and curves for what stands still too.
bool is_moving(const SampledTrack& track) {
    return std::ranges::count(track.frames, track.frames[0]) != std::ssize(track.frames);
}

template <class AnyClip>
std::vector<bool> limbs_of(const std::vector<SceneNode>& nodes, const std::vector<AnyClip>& clips) {
    const bool is_pose =
        std::ranges::none_of(clips, [](const RawClip& clip) { return std::ranges::any_of(clip.tracks, is_moving); });
    std::vector<std::size_t> chains(nodes.size(), 0);
    for (const RawClip& clip : clips) {
        for (const SampledTrack& track : clip.tracks) {
            if (is_pose || is_moving(track)) chains[track.node] = 1;
        }
    }
    std::vector<bool> limbs(nodes.size(), false);
    for (std::size_t i = 0; i < chains.size(); ++i) {
        if (nodes[i].parent != none) chains[i] += chains[nodes[i].parent];
        limbs[i] = chains[i] >= 3;
    }
    return limbs;
}

/// Whether a node that is no light or camera has data for the game, and belongs to another tree than the skeleton.
bool has_markers_beside(const CookedScene& scene, const std::vector<bool>& limbs) {
    std::vector<std::size_t> roots(limbs.size());
    std::vector<bool> is_skeleton(limbs.size(), false), is_optical = is_skeleton;
    for (std::size_t i = 0; i < roots.size(); ++i) {
        roots[i] = scene.nodes[i].parent == none ? i : roots[scene.nodes[i].parent];
        if (limbs[i]) is_skeleton[roots[i]] = true;
    }
    for (const SceneLight& light : scene.lights) is_optical[light.node] = true;
    for (const SceneCamera& camera : scene.cameras) is_optical[camera.node] = true;
    for (std::size_t i = 0; i < roots.size(); ++i) {
        const SceneNode& node = scene.nodes[i];
        if (!is_skeleton[roots[i]] && !is_optical[i] && (node.socket || !node.properties.empty())) return true;
    }
    return false;
}

bool animates_light_or_camera(const CookedScene& scene) {
    std::vector<bool> moves(scene.nodes.size(), false), changes = moves;
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) {
            if (is_moving(track)) moves[track.node] = true;
        }
        for (const KeyedCurve& curve : clip.curves) {
            if (std::ranges::count(curve.keys, curve.keys[0].value, &CurveKey::value) != std::ssize(curve.keys))
                changes[curve.node] = true;
        }
    }
    for (std::size_t i = 0; i < moves.size(); ++i) {
        if (scene.nodes[i].parent != none && moves[scene.nodes[i].parent]) moves[i] = true;
    }
    const auto is_animated = [&](const auto& item) { return moves[item.node] || changes[item.node]; };
    return std::ranges::any_of(scene.lights, is_animated) || std::ranges::any_of(scene.cameras, is_animated);
}

}  // namespace

std::vector<bool> find_limbs(const Scene& scene) {
    return limbs_of(scene.nodes, scene.clips);
}

bool is_level(const CookedScene& scene) {
    if (!has_level_data(scene)) return false;
    if (!scene.instances.empty() || !scene.colliders.empty() || !scene.references.empty()) return true;
    const std::vector<bool> limbs = limbs_of(scene.nodes, scene.clips);
    return std::find(limbs.begin(), limbs.end(), true) == limbs.end() || animates_light_or_camera(scene) ||
           has_markers_beside(scene, limbs);
}

}  // namespace kiln::offline
