#include <cstring>
#include <glm/geometric.hpp>

#include "base/diagnostics.hpp"
#include "container.hpp"
#include "format/clip.hpp"
#include "scene/values.hpp"
#include "shared/names.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

Transform low_values(const PackedClip& packed, std::size_t part) {
    std::array<float, format::transform_floats> floats{};
    for (std::size_t k = 0; k < floats.size(); ++k) floats[k] = packed.series[part * floats.size() + k].low;
    return std::bit_cast<Transform>(floats);
}

std::vector<std::uint32_t> parent_keys(const CookedClip& clip, const Rig& rig) {
    std::vector<format::Ancestor> nodes;
    nodes.reserve(rig.nodes.size());
    for (const SceneNode& node : rig.nodes) nodes.push_back({node.name, node.parent, stored(node.rest)});
    for (const SampledTrack& track : clip.tracks) nodes[track.node].tracked = true;
    return format::parent_keys(nodes);
}

std::vector<char> pack_frames(const PackedClip& packed, std::size_t frame_count, std::size_t frame_bytes) {
    std::vector<char> frames(frame_count * frame_bytes + format::frame_padding, 0);
    std::size_t bit = 0;
    for (const PackedSeries& series : packed.series) {
        for (std::size_t frame = 0; frame < series.steps.size(); ++frame) {
            char* place = &frames[frame * frame_bytes + bit / 8];
            std::uint32_t word = 0;
            std::memcpy(&word, place, sizeof word);
            word |= series.steps[frame] << bit % 8;
            std::memcpy(place, &word, sizeof word);
        }
        bit += series.bits;
    }
    return frames;
}

}  // namespace

Buffer<char> write_clip(const CookedClip& clip, const PackedClip& packed, const Rig& rig) {
    if (packed.series.size() > format::max_clip_floats) throw Failure({Code::too_large, "a clip has too many tracks"});
    std::vector<format::ChannelRecord> channels;
    std::size_t bits = 0;
    for (std::uint32_t i = 0; i < packed.series.size(); ++i) {
        const PackedSeries& series = packed.series[i];
        if (series.bits != 0) channels.push_back({i << 5 | series.bits, series.step});
        bits += series.bits;
    }
    const auto frame_bytes = static_cast<std::uint32_t>((bits + 7) / 8);
    const std::vector<char> frames =
        pack_frames(packed, packed.times.empty() ? clip.grid_frame_count() : packed.times.size(), frame_bytes);
    const std::vector<std::uint32_t> parents = parent_keys(clip, rig);

    Container container(format::Kind::clip, rig.space, rig.metres_per_unit, [&](Container& file) {
        file.add(format::clip_tag,
                 format::ClipRecord{
                     .name = file.add_string(clip.name),
                     .take = file.add_string(clip.take),
                     .frame_bytes = frame_bytes,
                     .timing = {static_cast<std::uint32_t>(clip.grid_frame_count()),
                                static_cast<float>(clip.frame_rate), static_cast<float>(clip.duration)},
                     .error = packed.error,
                     .bounds = stored(packed.bounds),
                     .root_motion = low_values(packed, 0),
                     .flags = (clip.loops ? format::clip_loops : 0) | (clip.additive ? format::clip_additive : 0),
                     .root_joint = file.add_string(clip.root_joint)});
        for (const ClipEvent& event : clip.events) {
            file.add(format::events_tag, format::EventRecord{file.add_string(event.name),
                                                             std::min(event.time, static_cast<float>(clip.duration))});
        }
        std::size_t part = 1;
        for (const SampledTrack& track : clip.tracks) {
            const SceneNode& node = rig.nodes[track.node];
            file.add(format::tracks_tag,
                     format::TrackRecord{file.add_string(node.name), track.node, parents[track.node],
                                         glm::length(node.rest.translation), low_values(packed, part++)});
        }
        std::size_t series = part * format::transform_floats;
        for (const SampledWeights& track : clip.weight_tracks) {
            const SceneMorph& morph = rig.morphs[track.morph];
            file.add(format::weight_tracks_tag,
                     format::WeightTrackRecord{file.add_string(morph.name), file.add_string(rig.nodes[morph.node].name),
                                               track.morph, packed.series[series++].low});
        }
        for (const KeyedVisibility& track : clip.visibility_tracks) {
            file.add(format::visibility_tracks_tag,
                     format::VisibilityTrackRecord{file.add_string(rig.nodes[track.node].name), track.node,
                                                   track.starts_visible ? 1U : 0U,
                                                   file.add_all<float>(format::toggles_tag, track.toggles)});
        }
        file.add_all<float>(format::key_times_tag, packed.times);
        file.add_all<format::ChannelRecord>(format::channels_tag, channels);
        file.add_all<char>(format::frames_tag, frames);
    });
    return container.finish();
}

}  // namespace kiln::offline
