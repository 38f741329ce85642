#include "common/driven_values.hpp"

#include <cmath>

namespace kiln::offline {

FrameGrid grid_for_curves(FrameGrid grid) {
    grid.sparse = true;
    return grid;
}

std::vector<CurveKey> sample_named_curve(ExtraFrames& keys, const FrameGrid& grid, const SampleValues& sample,
                                         const std::string& take, Budget& samples) {
    std::vector<TimedFrame> frames = keys.with_grid(take);
    samples.spend(frames.size());
    std::vector<double> values = sample(moments_of(frames));

    // subdivide_frames() holds a weight to 2e-5, so this holds the value to a thousandth of its range.
    const double low = std::ranges::min(values), high = std::ranges::max(values);
    const double range = std::max(high - low, 0.01 * std::abs(high)), unit = 50 * (range > 0 ? range : 1);
    const auto sample_as_weights = [&](std::span<const Moment> moments) {
        RawClip clip;
        std::vector<float>& weights = clip.weight_tracks.emplace_back().frames;
        for (const double value : sample(moments)) weights.push_back(static_cast<float>((value - low) / unit));
        return clip;
    };
    subdivide_frames(frames, grid, sample_as_weights, {take, 1, 1, samples});
    if (frames.size() != values.size()) {
        samples.spend(frames.size() - values.size());
        values = sample(moments_of(frames));
    }

    std::vector<CurveKey> curve;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (i == 0 || frames[i].time > curve.back().time)
            curve.push_back({frames[i].time, static_cast<float>(values[i])});
    }
    return curve;
}

}  // namespace kiln::offline
