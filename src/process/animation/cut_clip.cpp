#include <cmath>

#include "animation/clip_poses.hpp"
#include "animation/edit_curves.hpp"

namespace kiln::offline {
namespace {

/// A time that was typed with three decimals means the frame that it rounds.
double snapped_to_frame(const RawClip& clip, double time) {
    const ClipMoment moment(clip, time);
    const double close = std::min(1e-3, 0.1 / clip.frame_rate);
    for (std::size_t frame : {moment.share < 0.5F ? moment.before : moment.after, moment.before, moment.after}) {
        if (std::abs(clip.time_of(frame) - time) > close) continue;
        if (frame + 1 < clip.frame_count && clip.steps_after(frame)) ++frame;
        return clip.time_of(frame);
    }
    return time;
}

ClipMoment moment_on(const RawClip& clip, std::size_t frame) {
    ClipMoment moment(clip, 0);
    moment.before = moment.after = frame;
    return moment;
}

}  // namespace

RawClip cut_clip(const RawClip& clip, double from, double to) {
    from = snapped_to_frame(clip, from);
    to = std::max(from, snapped_to_frame(clip, to));
    RawClip part{.take = clip.take, .frame_rate = clip.frame_rate, .duration = to - from};

    std::vector<ClipMoment> moments{{clip, from}};
    const double start = from * clip.frame_rate;
    if (clip.times.empty() && std::abs(start - std::round(start)) < 1e-6) {
        const auto first = static_cast<std::size_t>(std::round(start));
        moments[0] = moment_on(clip, std::min(first, clip.frame_count - 1));
        const auto count = static_cast<std::size_t>(grid_size(part.duration, part.frame_rate));
        for (std::size_t i = 1; i + 1 < count; ++i) moments.push_back(moment_on(clip, first + i));
        if (count > 1) moments.emplace_back(clip, to);
    } else if (to > from) {
        // The source's frames stay, so that the part plays exactly as the whole does.
        part.times = {0};
        ClipMoment end(clip, to);
        for (std::size_t frame = moments[0].before; frame < clip.frame_count && clip.time_of(frame) < to; ++frame) {
            const bool steps = frame + 1 < clip.frame_count && clip.steps_after(frame);
            if (steps && clip.time_of(frame + 1) >= to) {
                end = moment_on(clip, frame);  // A jump at the very end belongs to what follows.
                break;
            }
            const auto time = steps ? just_before(static_cast<float>(clip.time_of(frame + 1) - from))
                                    : static_cast<float>(clip.time_of(frame) - from);
            if (time <= part.times.back() || time >= static_cast<float>(part.duration)) continue;
            part.times.push_back(time);
            moments.push_back(moment_on(clip, frame));
        }
        part.times.push_back(static_cast<float>(part.duration));
        moments.push_back(end);
    }
    part.frame_count = moments.size();

    for (const SampledTrack& track : clip.tracks) {
        SampledTrack& own = part.tracks.emplace_back(SampledTrack{track.node, {}});
        for (const ClipMoment& moment : moments) own.frames.push_back(moment.of(track.frames));
    }
    if (!clip.source_root.empty()) {
        for (const ClipMoment& moment : moments) part.source_root.push_back(moment.of(clip.source_root));
    }
    for (const SampledWeights& track : clip.weight_tracks) {
        SampledWeights& own = part.weight_tracks.emplace_back(SampledWeights{track.morph, {}});
        for (const ClipMoment& moment : moments) own.frames.push_back(moment.of(track.frames));
    }
    for (const KeyedVisibility& track : clip.visibility_tracks) {
        KeyedVisibility& own = part.visibility_tracks.emplace_back(
            KeyedVisibility{track.node, track.visible_at(static_cast<float>(from))});
        for (const float time : track.toggles) {
            if (time <= static_cast<float>(from) || time >= static_cast<float>(to)) continue;
            own.set(static_cast<float>(time - from), track.visible_at(time));
        }
    }
    for (const KeyedCurve& curve : clip.curves) part.curves.push_back(cut_curve(curve, from, to));
    return part;
}

}  // namespace kiln::offline
