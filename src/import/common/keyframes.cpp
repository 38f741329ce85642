#include "common/keyframes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "base/diagnostics.hpp"
#include "common/driven_values.hpp"
#include "common/visibility.hpp"

namespace kiln::offline {
namespace {

/// The tolerance for comparing key times, which files round to floats or to four decimals.
double time_tolerance_at(double time) {
    return 1e-4 + 2e-7 * std::abs(time);
}

glm::dquat unit_rotation(const glm::dvec4& xyzw) {
    return glm::normalize(glm::dquat(xyzw.w, xyzw.x, xyzw.y, xyzw.z));  // Zero gives the identity.
}

/// Finds a frame rate that puts every key on a frame. The end is exempt, since a clip's last step may be short.
double detect_frame_rate(const KeyedTake& take, double end) {
    std::vector<double> times{0};
    for (const KeyedChannel& channel : take.channels) {
        if (channel.property == TargetPath::visibility) continue;
        for (const double time : channel.times) {
            if (take.start < time && time < end) times.push_back(time - take.start);
        }
    }
    for (const ComputedChannel& channel : take.computed) {
        for (const double time : channel.times) {
            if (take.start < time && time < end) times.push_back(time - take.start);
        }
    }
    std::ranges::sort(times);
    times.erase(
        std::unique(times.begin(), times.end(), [](double a, double b) { return b - a <= time_tolerance_at(b); }),
        times.end());
    const auto fits = [&](double rate) {
        return std::ranges::all_of(times, [rate](double time) {
            return std::abs(time - std::round(time * rate) / rate) <= time_tolerance_at(time);
        });
    };
    for (const double rate : {30, 24, 25, 60, 48, 50, 120}) {
        if (fits(rate)) return rate;
    }
    const double even = static_cast<double>(times.size() - 1) / times.back();
    return even <= 1000 && fits(even) ? even * std::ceil(23.9 / even) : 60;
}

FrameGrid grid_of(const KeyedTake& take, const ImportOptions& options, bool even) {
    constexpr double max_duration = 1e6;  // Eleven days.
    double end = take.start;
    std::size_t most_keys = 0;
    for (const KeyedChannel& channel : take.channels) {
        end = std::max(end, channel.times.back());
        most_keys = std::max(most_keys, channel.times.size());
    }
    for (const ComputedChannel& channel : take.computed) {
        end = std::max(end, std::ranges::max(channel.times));
        most_keys = std::max(most_keys, channel.times.size());
    }
    for (const ComputedCurve& curve : take.curves) end = std::max(end, std::ranges::max(curve.times));
    end = std::max(take.start, take.end.value_or(end));
    if (!(end - take.start <= max_duration)) {
        throw Failure({Code::too_large,
                       fmt::format("take \"{}\" lasts {:.3g} days", take.name, (end - take.start) / 86400),
                       "correct its keys in the authoring tool"});
    }
    FrameGrid grid{.start = take.start,
                   .end = end,
                   .duration = end - take.start,
                   .rate = options.frame_rate > 0 ? options.frame_rate : detect_frame_rate(take, end),
                   .tolerance = 2e-6};
    const double whole = std::round(grid.duration * grid.rate) / grid.rate;
    if (std::abs(whole - grid.duration) <= time_tolerance_at(grid.duration)) grid.duration = whole;
    grid.sparse = !even && is_sparse(grid, take.channels.size() + take.computed.size(), [&] { return most_keys; });
    return grid;
}

/// The channels that drive one node or morph.
struct TrackChannels {
    std::array<const KeyedChannel*, 4> keyed = {};  ///< By TargetPath.
    const ComputedChannel* computed = nullptr;
    bool bends = false;  ///< Interpolating between frames may stray from the curves.
};

class KeyedSampler {
public:
    KeyedSampler(const KeyedTake& take, std::span<const SceneNode> nodes, const ImportOptions& options)
        : take_(take),
          nodes_(nodes),
          even_(options.even_frames || options.frame_rate > 0),
          grid_(grid_of(take, options, even_)) {
        for (const KeyedChannel& channel : take.channels) {
            if (channel.property == TargetPath::visibility) continue;
            tracks_[{channel.property == TargetPath::weight, channel.target}]
                .keyed[static_cast<std::size_t>(channel.property)] = &channel;
        }
        for (const ComputedChannel& channel : take.computed) {
            tracks_[{channel.weight != nullptr, channel.target}] = {.computed = &channel};
        }
    }

    /// Chooses the frames, and pays for them.
    void plan(Budget& samples, std::size_t take_count) {
        ExtraFrames extra(grid_);
        bool bends = false;
        for (auto& [target, track] : tracks_) {
            if (even_) break;
            if (track.computed) track.bends = add_keys(*track.computed, extra);
            for (const KeyedChannel* channel : track.keyed) track.bends |= channel && add_keys(*channel, extra);
            bends |= track.bends;
        }
        frames_ = extra.with_grid(take_.name);
        check_frame_count(static_cast<double>(frames_.size()), tracks_.size(), take_.name);
        samples.spend(frames_.size() * std::max<std::size_t>(tracks_.size(), 1));
        if (!bends) return;
        subdivide_frames(frames_, grid_, [&](std::span<const Moment> moments) { return sample(moments, true); },
                         {take_.name, tracks_.size(), take_count, samples});
    }

    RawClip make_clip(Budget& samples) const {
        RawClip clip = sample(moments_of(frames_), false);
        clip.take = take_.name;
        set_timing(clip, grid_, frames_);
        clip.visibility_tracks = visibility_tracks(samples);
        clip.curves = named_curves(samples);
        return clip;
    }

private:
    /// An exporter that bakes a curve keys each frame on which it moves. The motion between those is not the artist's.
    bool is_baked(std::span<const double> times) const {
        std::size_t short_steps = 0;
        for (std::size_t i = 1; i < times.size(); ++i)
            short_steps += grid_.within_a_frame(times[i - 1], times[i]) ? 1 : 0;
        return !grid_.sparse && (short_steps + 1 == times.size() || 5 * short_steps > 4 * times.size());
    }

    /// Both return whether the channel bends between frames.
    bool add_keys(const KeyedChannel& channel, ExtraFrames& extra) const {
        const std::vector<double>& times = channel.times;
        const bool cubic = channel.interpolation == Interpolation::cubic;
        bool changes = false;
        for (std::size_t i = 1; i < times.size(); ++i) {
            const bool differs = cubic || channel.values[i] != channel.values[i - 1];
            changes |= differs;
            if (!differs) continue;
            if (channel.interpolation == Interpolation::step || times[i] == times[i - 1]) {
                extra.add_step(times[i], Limit::before);
            } else if (times[i] - times[i - 1] <= 4 * grid_.tolerance + 3e-7 * std::abs(times[i])) {
                extra.add_close_keys(times[i - 1], times[i]);
            } else {
                extra.add_key(times[i - 1]);
                extra.add_key(times[i]);
            }
        }
        const bool slerps = channel.interpolation == Interpolation::linear && channel.property == TargetPath::rotation;
        return changes && (cubic || (slerps && !is_baked(times)));
    }

    bool add_keys(const ComputedChannel& channel, ExtraFrames& extra) const {
        std::vector<double> times = channel.times;
        std::ranges::sort(times);
        times.erase(std::unique(times.begin(), times.end()), times.end());
        for (const double time : times) extra.add_key(time);
        for (const double time : channel.steps) extra.add_step(time, Limit::before);
        return !is_baked(times);
    }

    /// Even frames have no room for a step between them, so one that rounding put just after a frame is on the frame.
    double time_for(const Moment& moment, std::span<const double> steps) const {
        if (moment.limit == Limit::before) return moment.time - 1e-12 * (1 + std::abs(moment.time));
        if (!even_) return moment.time;
        const auto next = std::ranges::upper_bound(steps, moment.time + time_tolerance_at(moment.time));
        return next == steps.begin() ? moment.time : std::max(moment.time, *(next - 1));
    }

    glm::dvec4 evaluate(const KeyedChannel& channel, const Moment& moment) const {
        const bool stepped = channel.interpolation == Interpolation::step;
        return value_at(channel, time_for(moment, stepped ? channel.times : std::span<const double>()));
    }

    void add_computed(const ComputedChannel& channel, std::span<const Moment> moments, RawClip& clip) const {
        std::vector<double> steps = channel.steps;
        std::ranges::sort(steps);
        if (channel.weight) {
            std::vector<float>& frames = clip.weight_tracks.emplace_back(SampledWeights{channel.target}).frames;
            for (const Moment& moment : moments)
                frames.push_back(static_cast<float>(channel.weight(time_for(moment, steps))));
        } else {
            std::vector<SceneTransform>& frames = clip.tracks.emplace_back(SampledTrack{channel.target}).frames;
            for (const Moment& moment : moments) frames.push_back(channel.transform(time_for(moment, steps)));
        }
    }

    RawClip sample(std::span<const Moment> moments, bool only_bent) const {
        RawClip clip;
        for (const auto& [key, track] : tracks_) {
            if (only_bent && !track.bends) continue;
            const auto [translation, rotation, scale, weight] = track.keyed;
            const std::uint32_t target = key.second;
            if (track.computed) {
                add_computed(*track.computed, moments, clip);
            } else if (weight) {
                std::vector<float>& frames = clip.weight_tracks.emplace_back(SampledWeights{target}).frames;
                for (const Moment& moment : moments) frames.push_back(static_cast<float>(evaluate(*weight, moment).x));
            } else {
                std::vector frames(moments.size(), nodes_[target].rest);
                for (std::size_t i = 0; i < frames.size(); ++i) {
                    if (translation) frames[i].translation = evaluate(*translation, moments[i]);
                    if (rotation) frames[i].rotation = unit_rotation(evaluate(*rotation, moments[i]));
                    if (scale) frames[i].scale = evaluate(*scale, moments[i]);
                }
                clip.tracks.push_back({target, std::move(frames)});
            }
        }
        return clip;
    }

    std::vector<KeyedVisibility> visibility_tracks(Budget& samples) const {
        std::vector<KeyedVisibility> own;
        for (const KeyedChannel& channel : take_.channels) {
            if (channel.property != TargetPath::visibility) continue;
            KeyedVisibility& track = own.emplace_back(KeyedVisibility{channel.target, channel.values[0].x != 0});
            for (std::size_t i = 1; i < channel.times.size() && channel.times[i] <= grid_.end; ++i) {
                track.set(static_cast<float>(std::min(channel.times[i] - grid_.start, grid_.duration)),
                          channel.values[i].x != 0);
            }
        }
        if (own.empty()) return {};
        std::vector<VisibilityRule> rules;
        for (const SceneNode& node : nodes_) {
            rules.push_back({node.parent, !node.hidden || (node.parent != none && nodes_[node.parent].hidden)});
        }
        return inherit_visibility(rules, std::move(own), samples);
    }

    std::vector<KeyedCurve> named_curves(Budget& samples) const {
        std::map<std::pair<std::uint32_t, std::string_view>, const ComputedCurve*> latest;
        for (const ComputedCurve& curve : take_.curves) latest[{curve.node, curve.name}] = &curve;
        const FrameGrid grid = grid_for_curves(grid_);
        std::vector<KeyedCurve> curves;
        for (const auto& entry : latest) {
            const ComputedCurve& curve = *entry.second;
            ExtraFrames keys(grid);
            for (const double time : curve.times) keys.add_key(time);
            for (const double time : curve.steps) keys.add_step(time, Limit::before);
            const auto sample_values = [&](std::span<const Moment> moments) {
                std::vector<double> values;
                values.reserve(moments.size());
                for (const Moment& moment : moments) values.push_back(curve.value(time_for(moment, {})));
                return values;
            };
            curves.push_back(
                {curve.node, curve.name, sample_named_curve(keys, grid, sample_values, take_.name, samples)});
        }
        return curves;
    }

    const KeyedTake& take_;
    std::span<const SceneNode> nodes_;
    bool even_;
    FrameGrid grid_;
    std::map<std::pair<bool, std::uint32_t>, TrackChannels>
        tracks_;  ///< By whether the target is a morph, and its index.
    std::vector<TimedFrame> frames_;
};

}  // namespace

glm::dvec4 value_at(const KeyedChannel& channel, double time) {
    const std::vector<double>& times = channel.times;
    const bool cubic = channel.interpolation == Interpolation::cubic;
    const auto value = [&](std::size_t key) { return glm::dvec4(channel.values[cubic ? 3 * key + 1 : key]); };
    const bool stepped = channel.interpolation == Interpolation::step;
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    if (next == 0) return value(0);
    if (next == times.size() || stepped) return value(next - 1);

    const double span = times[next] - times[next - 1];
    const double t = (time - times[next - 1]) / span;
    const glm::dvec4 from = value(next - 1), to = value(next);
    if (cubic) {
        const glm::dvec4 leaving(channel.values[3 * next - 1]), arriving(channel.values[3 * next]);
        return from + (to - from) * (t * t * (3 - 2 * t)) + (leaving * (1 - t) - arriving * t) * (span * t * (1 - t));
    }
    if (channel.property != TargetPath::rotation) return from + (to - from) * t;
    const glm::dquat rotation = glm::slerp(unit_rotation(from), unit_rotation(to), t);
    return {rotation.x, rotation.y, rotation.z, rotation.w};
}

std::vector<RawClip> sample_takes(std::span<const KeyedTake> takes, std::span<const SceneNode> nodes,
                                  const ImportOptions& options, std::uint64_t source_size) {
    // Few keys can ask for very many frames, so the size of every clip is known before any is made.
    Budget samples = Budget::of_samples(source_size);
    std::vector<KeyedSampler> samplers;
    for (const KeyedTake& take : takes) {
        if (take.channels.empty() && take.computed.empty() && take.curves.empty()) continue;
        samplers.emplace_back(take, nodes, options).plan(samples, takes.size());
    }
    std::vector<RawClip> clips;
    clips.reserve(samplers.size());
    for (const KeyedSampler& sampler : samplers) clips.push_back(sampler.make_clip(samples));
    return clips;
}

}  // namespace kiln::offline
