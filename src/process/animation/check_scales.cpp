#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "base/parallel.hpp"
#include "process/clips.hpp"

namespace kiln::offline {
namespace {

/// Playback takes both in a straight line, so halfway through a ramp from 1 to 1/n and from 1 to n, they make n / 4.
bool swells(const RawClip& clip, const SampledTrack& parent, const SampledTrack& child) {
    for (std::size_t i = 1; i < child.frames.size(); ++i) {
        if (clip.steps_after(i - 1)) continue;
        const glm::vec3 &a = parent.frames[i - 1].scale, &b = parent.frames[i].scale;
        const glm::vec3 &c = child.frames[i - 1].scale, &d = child.frames[i].scale;
        const glm::vec3 middle = glm::abs((a + b) * (c + d)) / 4.0F;
        const glm::vec3 ends = glm::max(glm::abs(a * c), glm::abs(b * d));
        if (glm::any(glm::greaterThan(middle, 2.0F * ends))) return true;
    }
    return false;
}

void check_clip_scales(const Scene& scene, const RawClip& clip, Warnings& warnings) {
    for (const SampledTrack& track : clip.tracks) {
        const std::uint32_t node = scene.nodes[track.node].parent;
        const auto parent = std::ranges::lower_bound(clip.tracks, node, {}, &SampledTrack::node);
        if (parent == clip.tracks.end() || parent->node != node || !swells(clip, *parent, track)) continue;
        warnings.add({Code::clip_error,
                      fmt::format("in take \"{}\" the scale of \"{}\" leaps, as from zero, while its children undo "
                                  "it, so they swell between two frames",
                                  clip.take, scene.nodes[node].name),
                      "have its children inherit its scale: in Maya, turn off Segment Scale Compensate"});
    }
}

}  // namespace

void check_scales(const Scene& scene, Warnings& warnings) {
    std::vector<Warnings> found(scene.clips.size());
    parallel_batches(
        found.size(), [&](std::size_t i) { return scene.clips[i].tracks.size() * scene.clips[i].frame_count * 4; },
        [&](std::size_t i) { check_clip_scales(scene, scene.clips[i], found[i]); });
    for (const Warnings& own : found) warnings.merge(own);
}

}  // namespace kiln::offline
