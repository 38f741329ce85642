// Greedy key reduction: from each kept frame, go on to the farthest one that can stand in for all the frames between.
// All tracks share their key times, so that playback needs one search for a whole pose.
#include "animation/reduce_keys.hpp"

#include "animation/box_lanes.hpp"
#include "animation/quantise.hpp"
#include "format/clip.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

template <class T>
std::vector<T> picked(const std::vector<T>& values, std::span<const std::size_t> frames) {
    std::vector<T> kept;
    if (values.empty()) return kept;
    kept.reserve(frames.size());
    for (const std::size_t frame : frames) kept.push_back(values[frame]);
    return kept;
}

}  // namespace

KeyReducer::KeyReducer(const CookedClip& clip, const Rig& rig)
    : clip_(clip),
      rig_(rig),
      parts_(moving_parts(clip, rig)),
      exact_(clip.frame_count * parts_.size()),
      blended_(parts_.size()),
      placed_(parts_.size()) {
    source_.transforms.reserve(exact_.size());
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        source_.transforms.push_back(clip.root_motion.empty() ? Transform{} : stored(clip.root_motion[frame]));
        for (const SampledTrack& track : clip.tracks) source_.transforms.push_back(stored(track.frames[frame]));
        for (const SampledWeights& track : clip.weight_tracks) source_.weights.push_back(track.frames[frame]);
        place_parts(parts_, std::span(source_.transforms).last(parts_.size()),
                    {&exact_[frame * parts_.size()], parts_.size()});
    }
}

double KeyReducer::error_at(std::size_t frame, const Poses& poses, Key from, Key to, double least_reach) const {
    const double start = clip_.times[from.frame];
    const float ratio =
        frame == from.frame ? 0 : static_cast<float>((clip_.times[frame] - start) / (clip_.times[to.frame] - start));
    const std::size_t parts = parts_.size(), weights = clip_.weight_tracks.size();
    for (std::size_t i = 0; i < parts; ++i) {
        blended_[i] =
            interpolate(poses.transforms[from.pose * parts + i], poses.transforms[to.pose * parts + i], ratio);
    }
    place_parts(parts_, blended_, placed_);
    float worst = 0;
    for (std::size_t i = 0; i < parts; ++i) {
        if (parts_[i].watched.empty()) continue;
        worst = std::max(worst, squared_gap(placed_[i], exact_[frame * parts + i], parts_[i].watched));
    }
    double error = std::sqrt(worst);
    for (std::size_t i = 0; i < weights; ++i) {
        const float a = poses.weights[from.pose * weights + i], b = poses.weights[to.pose * weights + i];
        error += std::abs(a + (b - a) * ratio - source_.weights[frame * weights + i]) *
                 std::max<double>(rig_.morph_reach[clip_.weight_tracks[i].morph], least_reach);
    }
    return error;
}

double KeyReducer::error_between(std::size_t first, std::size_t last, double tolerance) const {
    // However little a morph moves, its weight stays within 1/1024.
    const double least_reach = 1024 * tolerance;
    double worst = 0;
    for (std::size_t frame = first + 1; frame < last && worst <= tolerance; ++frame) {
        worst = std::max(worst, error_at(frame, source_, {first, first}, {last, last}, least_reach));
    }
    return worst;
}

std::optional<KeySelection> KeyReducer::select_grid(double tolerance) const {
    KeySelection selection{.frames = {0}, .on_grid = true};
    const std::size_t count = clip_.grid_frame_count();
    for (std::size_t i = 1; i < count; ++i) {
        const auto time = static_cast<float>(i + 1 == count ? clip_.duration : clip_.grid_time(i));
        const auto found = std::ranges::lower_bound(clip_.times, time);
        if (found == clip_.times.end() || *found != time) return std::nullopt;
        const auto frame = static_cast<std::size_t>(found - clip_.times.begin());
        selection.error = std::max(selection.error, error_between(selection.frames.back(), frame, tolerance));
        if (selection.error > tolerance) return std::nullopt;
        selection.frames.push_back(frame);
    }
    if (selection.frames.back() + 1 != clip_.frame_count) return std::nullopt;
    return selection;
}

KeySelection KeyReducer::select(double tolerance) const {
    if (std::optional<KeySelection> grid = select_grid(tolerance)) return std::move(*grid);
    KeySelection selection{.frames = {0}};
    for (std::size_t first = 0; first + 1 < clip_.frame_count; first = selection.frames.back()) {
        // The span doubles until it fails, and is then bisected.
        std::size_t good = first + 1, bad = clip_.frame_count;
        double error = 0;
        while (good + 1 < bad) {
            const std::size_t last = bad == clip_.frame_count ? std::min(2 * good - first, bad - 1) : (good + bad) / 2;
            const double found = error_between(first, last, tolerance);
            (found <= tolerance ? good : bad) = last;
            if (found <= tolerance) error = found;
        }
        selection.frames.push_back(good);
        selection.error = std::max(selection.error, error);
    }
    return selection;
}

CookedClip KeyReducer::reduced(const KeySelection& selection) const {
    CookedClip clip{
        {.frame_rate = clip_.frame_rate, .duration = clip_.duration, .frame_count = selection.frames.size()}};
    if (!selection.on_grid) clip.times = picked(clip_.times, selection.frames);
    clip.additive = clip_.additive;
    clip.root_motion = picked(clip_.root_motion, selection.frames);
    for (const auto& [node, frames] : clip_.tracks) clip.tracks.push_back({node, picked(frames, selection.frames)});
    for (const auto& [morph, frames] : clip_.weight_tracks) {
        clip.weight_tracks.push_back({morph, picked(frames, selection.frames)});
    }
    return clip;
}

double KeyReducer::error_of(const KeySelection& selection, const PackedClip& packed) const {
    const std::vector<std::size_t>& frames = selection.frames;
    const std::span<const PackedSeries> series = packed.series;
    Poses played{.transforms = std::vector<Transform>(frames.size() * parts_.size())};
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        unpack(series.subspan(i * format::transform_floats), frames.size(), &played.transforms[i], parts_.size());
    }
    for (std::size_t key = 0; key < frames.size(); ++key) {
        for (const PackedSeries& weight : series.last(clip_.weight_tracks.size()))
            played.weights.push_back(weight[key]);
    }
    double worst = 0;
    for (std::size_t frame = 0, key = 0; frame < clip_.frame_count; ++frame) {
        while (key + 1 < frames.size() && frames[key + 1] <= frame) ++key;
        const std::size_t next = std::min(key + 1, frames.size() - 1);
        worst = std::max(worst, error_at(frame, played, {frames[key], key}, {frames[next], next}, 0));
    }
    return worst;
}

}  // namespace kiln::offline
