// Every frame holds every track, so that any time is cheap to sample; the saving is in the bits for each number.
#include <glm/geometric.hpp>

#include "animation/box_lanes.hpp"
#include "animation/pack_parts.hpp"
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
          played_(clip.frame_count * parts_.size()) {
        packed_.series.resize(parts_.size() * format::transform_floats + clip.weight_tracks.size());
    }

    PackedClip run(double tolerance) {
        const double from_weights = pack_weights(tolerance / 4);
        // The weights take more than their share where floats are no finer.
        const double from_parts =
            pack_parts(clip_, parts_, std::max(tolerance - from_weights, tolerance / 2), packed_.series);
        packed_.error = static_cast<float>(from_weights + from_parts);
        packed_.times = clip_.times;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            unpack(std::span(packed_.series).subspan(i * format::transform_floats), clip_.frame_count, &played_[i],
                   parts_.size());
        }
        measure_bounds();
        return std::move(packed_);
    }

private:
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
            *series = quantise(track.frames, std::min(2 * share / reach, 1.0 / 1024));
            float worst = 0;
            for (std::size_t i = 0; i < track.frames.size(); ++i) {
                worst = std::max(worst, std::abs((*series)[i] - track.frames[i]));
            }
            error += worst * reach;
            ++series;
        }
        return error;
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
    Buffer<Transform> played_;  ///< Each part's, frame after frame, as the runtime decodes them.
    PackedClip packed_;
};

}  // namespace

double default_tolerance(const Rig& rig) {
    const double tenth_of_millimetre = 1e-4 / rig.metres_per_unit;
    return rig.size > 0 ? std::min(tenth_of_millimetre, rig.size * 1e-4) : tenth_of_millimetre;
}

PackedClip compress_clip(const CookedClip& clip, const Rig& rig, double tolerance) {
    tolerance = clip.tolerance_or(tolerance);
    if (clip.times.empty()) return Compressor(clip, rig).run(tolerance);

    const KeyReducer reducer(clip, rig);
    const KeySelection selection = reducer.select(tolerance / 2);
    const CookedClip reduced = reducer.reduced(selection);
    // The two errors add up on the frames that are kept, but can come to a little more between them.
    PackedClip packed;
    for (const double share : {1.0, 0.7, 0.3, 0.1}) {
        packed = Compressor(reduced, rig).run(share * (tolerance - selection.error));
        packed.error = static_cast<float>(reducer.error_of(selection, packed));
        if (packed.error <= tolerance) break;
    }
    return packed;
}

}  // namespace kiln::offline
