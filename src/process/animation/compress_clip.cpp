// Every frame holds every track, so that any time is cheap to sample; the saving is in the bits for each number.
// Each part starts with a share that would do if it were alone. The clip is then played, and wherever a point is
// too far out, all the parts above it get finer steps.
#include <glm/geometric.hpp>

#include "animation/box_lanes.hpp"
#include "animation/quantise.hpp"
#include "animation/reduce_keys.hpp"
#include "base/parallel.hpp"
#include "format/clip.hpp"
#include "process/clips.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// The control point of the parabola through three evenly spaced matrices, which lies outside its arc.
Matrix beyond(const Matrix& from, const Matrix& middle, const Matrix& to) {
    using format::Lanes;
    Matrix point;
    for (const auto row : {&Matrix::x, &Matrix::y, &Matrix::z}) {
        const Lanes ends = Lanes::load(&(from.*row)) + Lanes::load(&(to.*row));
        (Lanes::load(&(middle.*row)) * Lanes::all(2) - ends * Lanes::all(0.5F)).store(&(point.*row));
    }
    return point;
}

class Compressor {
public:
    Compressor(const CookedClip& clip, const Rig& rig)
        : clip_(clip),
          rig_(rig),
          parts_(moving_parts(clip, rig)),
          grain_(default_grain / 4 / parts_.size() + 1),
          exact_(clip.frame_count * parts_.size()),
          played_(exact_.size()) {
        packed_.series.resize(parts_.size() * format::transform_floats + clip.weight_tracks.size());
        parallel_blocks(clip.frame_count, grain_, [&](std::size_t begin, std::size_t end) {
            std::vector<Transform> transforms(parts_.size());
            for (std::size_t frame = begin; frame < end; ++frame) {
                for (std::size_t i = 0; i < parts_.size(); ++i) {
                    if (!frames_of(i).empty()) transforms[i] = stored(frames_of(i)[frame]);
                }
                place_parts(parts_, transforms, {&exact_[frame * parts_.size()], parts_.size()});
            }
        });
    }

    /// `drift_share` is the part of the tolerance by which a rotation may run early or late between frames.
    PackedClip run(double tolerance, double drift_share) {
        const double from_weights = pack_weights(tolerance / 4);
        // The weights take more than their share where floats are no finer.
        const double from_parts = pack_parts(std::max(tolerance - from_weights, tolerance / 2), drift_share);
        packed_.error = static_cast<float>(from_weights + from_parts);
        packed_.times = clip_.times;
        measure_bounds();
        for (std::size_t i = 0; i < parts_.size(); ++i) normalise_if_still(series_of(i), played_[i].rotation);
        return std::move(packed_);
    }

private:
    const std::vector<SceneTransform>& frames_of(std::size_t part) const {
        return part == 0 ? clip_.root_motion : clip_.tracks[part - 1].frames;
    }

    std::span<PackedSeries> series_of(std::size_t part) {
        return std::span(packed_.series).subspan(part * format::transform_floats, format::transform_floats);
    }

    /// The runtime normalises only the rotations that change.
    static void normalise_if_still(std::span<PackedSeries> series, const Float4& unit) {
        if (std::ranges::any_of(series.first(format::rotation_floats), &PackedSeries::bits)) return;
        for (int k = 0; k < 4; ++k) series[static_cast<std::size_t>(k)].low = loaded(unit)[k];
    }

    std::span<const Transform> played(std::size_t frame) const {
        return {&played_[frame * parts_.size()], parts_.size()};
    }

    /// Returns the most that all weights together can move a vertex.
    double pack_weights(double tolerance) {
        double error = 0;
        PackedSeries* series = packed_.series.data() + parts_.size() * format::transform_floats;
        for (const SampledWeights& track : clip_.weight_tracks) {
            const double reach = rig_.morph_reach[track.morph];
            const double share = tolerance / static_cast<double>(clip_.weight_tracks.size());
            const auto [low, high] = std::ranges::minmax(track.frames);
            quantise(track.frames, low, high, std::min(2 * share / reach, 1.0 / 1024), *series);
            float worst = 0;
            for (std::size_t i = 0; i < track.frames.size(); ++i) {
                worst = std::max(worst, std::abs((*series)[i] - track.frames[i]));
            }
            error += worst * reach;
            ++series;
        }
        return error;
    }

    /// Returns the error.
    double pack_parts(double tolerance, double drift_share) {
        std::vector<TransformSeries> sources;
        sources.reserve(parts_.size());
        for (std::size_t i = 0; i < parts_.size(); ++i)
            sources.emplace_back(frames_of(i), parts_[i], tolerance * drift_share);
        std::vector<double> distances(parts_.size(), tolerance);
        std::vector<float> errors;
        constexpr int most_rounds = 48;  // Enough to reach a float's last bit.
        for (int round = 0; round < most_rounds; ++round) {
            bool changed = false;
            for (std::size_t i = 0; i < parts_.size(); ++i) {
                if (round != 0 && errors[i] <= tolerance) continue;
                if (!sources[i].pack(distances[i], series_of(i)) && round != 0) continue;
                unpack(series_of(i), clip_.frame_count, &played_[i], parts_.size());
                changed = true;
            }
            if (changed) errors = measure_errors();
            if (errors[0] <= tolerance) break;
            for (std::size_t i = 0; i < parts_.size(); ++i) {
                if (errors[i] > tolerance) distances[i] *= std::clamp(tolerance / errors[i], 0.25, 0.8);
            }
        }
        return errors[0];
    }

    /// For each part, the worst of its own and of all that it carries.
    std::vector<float> measure_errors() {
        std::vector<std::vector<float>> blocks(block_count(clip_.frame_count, grain_));
        parallel_blocks(clip_.frame_count, grain_, [&](std::size_t begin, std::size_t end) {
            std::vector<float>& worst = blocks[begin / grain_] = std::vector<float>(parts_.size(), 0);
            std::vector<Matrix> matrices(parts_.size());
            for (std::size_t frame = begin; frame < end; ++frame) {
                place_parts(parts_, played(frame), matrices);
                for (std::size_t i = 0; i < parts_.size(); ++i) {
                    if (parts_[i].watched.empty()) continue;
                    const Matrix& exact = exact_[frame * parts_.size() + i];
                    worst[i] = std::max(worst[i], squared_gap(matrices[i], exact, parts_[i].watched));
                }
            }
        });
        std::vector<float> errors(parts_.size(), 0);
        for (std::size_t i = parts_.size(); i-- > 0;) {
            for (const std::vector<float>& block : blocks) errors[i] = std::max(errors[i], std::sqrt(block[i]));
            if (i != 0) errors[parts_[i].parent] = std::max(errors[parts_[i].parent], errors[i]);
        }
        return errors;
    }

    void measure_bounds() {
        std::vector<Box> blocks(block_count(clip_.frame_count, grain_));
        parallel_blocks(clip_.frame_count, grain_, [&](std::size_t begin, std::size_t end) {
            std::vector<Transform> transforms(parts_.size());
            const auto place = [&](std::size_t frame, bool halfway_on, std::span<Matrix> matrices) {
                for (std::size_t i = 1; i < parts_.size(); ++i) {  // Without the root motion.
                    transforms[i] =
                        halfway_on ? interpolate(played(frame)[i], played(frame + 1)[i], 0.5F) : played(frame)[i];
                }
                place_parts(parts_, transforms, matrices);
            };
            MovedBoxes vertex_bounds;
            std::vector<Matrix> before(parts_.size()), middle(parts_.size()), now(parts_.size());
            place(begin, false, now);
            for (std::size_t frame = begin; frame < end; ++frame) {
                for (std::size_t i = 0; i < parts_.size(); ++i) vertex_bounds.add(parts_[i].vertex_bounds, now[i]);
                if (frame + 1 == clip_.frame_count) break;
                before.swap(now);
                place(frame, true, middle);
                place(frame + 1, false, now);
                if (clip_.steps_after(frame)) continue;
                for (std::size_t i = 1; i < parts_.size(); ++i) {
                    vertex_bounds.add(parts_[i].vertex_bounds, beyond(before[i], middle[i], now[i]));
                }
            }
            blocks[begin / grain_] = vertex_bounds.box();
        });
        for (const Box& block : blocks) packed_.bounds.add(block);

        // The vertex bounds allow for weights from 0 to 1.
        float margin = packed_.error;
        for (const SampledWeights& track : clip_.weight_tracks) {
            const auto [low, high] = std::ranges::minmax(track.frames);
            margin += std::max({0.0F, -low, high - 1}) * rig_.morph_reach[track.morph];
        }
        packed_.bounds = {packed_.bounds.lower - margin, packed_.bounds.upper + margin};
    }

    const CookedClip& clip_;
    const Rig& rig_;
    std::vector<MovingPart> parts_;
    std::size_t grain_;         ///< Frames for one task.
    Buffer<Matrix> exact_;      ///< Each part's, frame after frame.
    Buffer<Transform> played_;  ///< Likewise, as the runtime decodes them.
    PackedClip packed_;
};

}  // namespace

double default_tolerance(const Rig& rig) {
    const double tenth_of_millimetre = 1e-4 / rig.metres_per_unit;
    return rig.size > 0 ? std::min(tenth_of_millimetre, rig.size * 1e-4) : tenth_of_millimetre;
}

PackedClip compress_clip(const CookedClip& clip, const Rig& rig, double tolerance) {
    tolerance = clip.tolerance_or(tolerance);
    constexpr double drift_share = 0.25;
    if (clip.times.empty()) return Compressor(clip, rig).run(tolerance, drift_share);

    const KeyReducer reducer(clip, rig);
    const KeySelection selection = reducer.select(tolerance / 2);
    const CookedClip reduced = reducer.reduced(selection);
    // The two errors add up on the frames that are kept, but can come to a little more between them.
    PackedClip packed;
    for (const double share : {1.0, 0.7, 0.3}) {
        const bool may_drift = selection.on_grid && share == 1;
        packed = Compressor(reduced, rig).run(share * (tolerance - selection.error), may_drift ? drift_share : 0);
        packed.error = static_cast<float>(reducer.error_of(selection, packed));
        if (packed.error <= tolerance) break;
    }
    return packed;
}

}  // namespace kiln::offline
