#include <cstring>

#include "base/diagnostics.hpp"
#include "container.hpp"
#include "curves.hpp"
#include "format/clip.hpp"
#include "scene/values.hpp"
#include "track_codes.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

Transform root_lows(const PackedClip& packed) {
    std::array<float, format::transform_floats> floats{};
    for (std::size_t k = 0; k < floats.size(); ++k) floats[k] = packed.series[k].low;
    return std::bit_cast<Transform>(floats);
}

/// `order` lists the series as a frame holds them.
std::vector<char> pack_frames(const std::vector<const PackedSeries*>& order, std::size_t frame_count,
                              std::size_t frame_bytes) {
    std::vector<char> frames(frame_count * frame_bytes + format::frame_padding, 0);
    std::size_t bit = 0;
    for (const PackedSeries* series : order) {
        for (std::size_t frame = 0; frame < series->steps.size(); ++frame) {
            char* place = &frames[frame * frame_bytes + bit / 8];
            std::uint32_t word = 0;
            std::memcpy(&word, place, sizeof word);
            word |= series->steps[frame] << bit % 8;
            std::memcpy(place, &word, sizeof word);
        }
        bit += series->bits;
    }
    return frames;
}

/// Stores the names one after another, so that each ends where the next one starts.
void add_track_names(Container& file, const CookedClip& clip, const Rig& rig) {
    format::Range last{};
    for (const SampledTrack& track : clip.tracks) {
        const std::string& name = rig.nodes[track.node].name;
        last = file.add_all<char>(format::strings_tag, {name.c_str(), name.size() + 1});
        file.add(format::track_names_tag, last.offset);
    }
    if (!clip.tracks.empty()) file.add(format::track_names_tag, last.offset + last.count);
}

}  // namespace

Buffer<char> write_clip(const CookedClip& clip, const PackedClip& packed, const Rig& rig) {
    if (packed.series.size() >= format::max_clip_floats) throw Failure({Code::too_large, "a clip has too many tracks"});
    const std::size_t first_weight = (clip.tracks.size() + 1) * format::transform_floats;
    std::vector<format::ChannelRecord> channels;
    std::vector<const PackedSeries*> order, coded;
    std::size_t bits = 0;
    for (std::uint32_t i = 0; i < packed.series.size(); ++i) {
        const PackedSeries& series = packed.series[i];
        if (series.bits == 0) continue;
        const bool of_track = i >= format::transform_floats && i < first_weight;
        (of_track ? coded : order).push_back(&series);
        if (!of_track) channels.push_back({i << 5 | series.bits, series.step});
        bits += series.bits;
    }
    order.insert(order.end(), coded.begin(), coded.end());
    const auto frame_bytes = static_cast<std::uint32_t>((bits + 7) / 8);
    const std::vector<char> frames =
        pack_frames(order, packed.times.empty() ? clip.grid_frame_count() : packed.times.size(), frame_bytes);
    const std::vector<char> codes = encode_tracks(clip, packed, rig);
    const std::vector<KeyedCurve> curves = reduced_curves(clip);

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
                     .root_motion = root_lows(packed),
                     .flags = (clip.loops ? format::clip_loops : 0) | (clip.additive ? format::clip_additive : 0),
                     .root_joint = file.add_string(clip.root_joint),
                     .distance = clip.travel.distance,
                     .speed = clip.travel.speed,
                     .turn = clip.travel.turn});
        for (const ClipEvent& event : clip.events) {
            file.add(format::events_tag, format::EventRecord{file.add_string(event.name),
                                                             std::min(event.time, static_cast<float>(clip.duration))});
        }
        add_track_names(file, clip, rig);
        file.add_all<char>(format::track_codes_tag, codes);
        std::size_t series = first_weight;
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
        for (const KeyedCurve& curve : curves) {
            file.add(format::curves_tag,
                     format::CurveRecord{file.add_string(curve.name), file.add_string(rig.nodes[curve.node].name),
                                         curve.node, file.add_all<CurveKey>(format::curve_keys_tag, curve.keys)});
        }
        file.add_all<float>(format::key_times_tag, packed.times);
        file.add_all<format::ChannelRecord>(format::channels_tag, channels);
        file.add_all<char>(format::frames_tag, frames);
    });
    return container.finish();
}

}  // namespace kiln::offline
