#include "markers.hpp"

#include <algorithm>

namespace kiln::offline {
namespace {

/// A chain of three animated nodes is taken for a skeleton.
bool animates_skeleton(const CookedScene& scene) {
    std::vector<std::size_t> chains(scene.nodes.size(), 0);
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) chains[track.node] = 1;
    }
    for (std::size_t i = 0; i < chains.size(); ++i) {
        if (scene.nodes[i].parent != none) chains[i] += chains[scene.nodes[i].parent];
        if (chains[i] >= 3) return true;
    }
    return false;
}

/// Exporters write tracks and curves for what stands still too.
bool animates_light_or_camera(const CookedScene& scene) {
    std::vector<bool> moves(scene.nodes.size(), false), changes = moves;
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) {
            if (std::ranges::count(track.frames, track.frames[0]) != std::ssize(track.frames)) moves[track.node] = true;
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

bool is_level(const CookedScene& scene) {
    if (!has_level_data(scene)) return false;
    return !scene.instances.empty() || !scene.colliders.empty() || !scene.references.empty() ||
           !animates_skeleton(scene) || animates_light_or_camera(scene);
}

}  // namespace kiln::offline
