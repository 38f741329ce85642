// Quantisation with error feedback. Parts are packed from the root down, and each rotation is first corrected for the
// error that its ancestors have left. A joint then needs the precision for its own bone, not for the whole limb, and
// errors do not add up along a chain. Every part is played and measured. Where a point is still too far out, the part
// gets more bits, and failing that its ancestors do.
#include "animation/pack_parts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "animation/aim_correction.hpp"
#include "animation/frame_lanes.hpp"
#include "animation/quantise.hpp"
#include "base/buffer.hpp"
#include "base/diagnostics.hpp"
#include "format/clip.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// Returns the farthest that a box reaches from the origin along each axis.
glm::dvec3 extents_of(const Box& box) {
    return box.empty() ? glm::dvec3(0) : glm::dvec3(glm::max(-box.lower, box.upper));
}

class PartPacker {
public:
    PartPacker(const CookedClip& clip, std::span<const MovingPart> parts, double tolerance,
               std::span<PackedSeries> series)
        : parts_(parts),
          series_(series),
          tolerance_(tolerance),
          frame_count_(clip.frame_count),
          blocks_((clip.frame_count + 3) / 4),
          states_(parts.size()),
          source_(parts.size() * blocks_),
          exact_(source_.size()),
          played_(source_.size()),
          above_(blocks_),
          wanted_(blocks_),
          steps_(blocks_) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            load(i, i == 0 ? clip.root_motion : clip.tracks[i - 1].frames);
            const MatrixLanes* above = matrices_above(i, exact_);
            const Placer place(parts[i]);
            for (std::size_t b = 0; b < blocks_; ++b)
                exact_[i * blocks_ + b] = place(above[b], source_[i * blocks_ + b]);
            states_[i].allowance = tolerance;
        }
        for (std::size_t i = parts.size(); i-- > 0;) gather_loads(i);
    }

    double run() {
        constexpr int most_rounds = 16;  // Enough to reach a float's last bit.
        for (int round = 0;; ++round) {
            const bool gentle = round < 4;  // Nearly every clip is done by then.
            double worst = 0;
            for (std::size_t i = 0; i < parts_.size(); ++i) {
                State& state = states_[i];
                state.stale = state.stale || (i != 0 && states_[parts_[i].parent].stale);
                if (state.stale) state.error = pack(i, gentle ? 6 : 0);
                worst = std::max(worst, state.error);
            }
            if (worst <= tolerance_ || round + 1 == most_rounds) return worst;
            tighten(std::size_t{1} << round, gentle ? 0.7 : 0.25);
        }
    }

private:
    using Lanes = format::Lanes;
    /// A rotation's projection, a translation and a scale.
    using StoredLanes = std::array<Lanes, 9>;

    struct State {
        Box translations, scales;  ///< Their ranges in the source.
        Float4 first_rotation;
        bool turns = false;  ///< The rotation is animated, and so can correct errors.
        Box carried;         ///< What moves with the part: its own box, and those of descendants that cannot turn.
        Box joints;          ///< Where the descendants that can turn are attached.
        double allowance = 0, error = 0;
        bool stale = true;
    };

    struct Placer {
        bool additive;
        TransformLanes reference;

        explicit Placer(const MovingPart& part)
            : additive(part.reference.has_value()),
              reference(TransformLanes::all(part.reference.value_or(Transform{}))) {}
        TransformLanes local(const TransformLanes& own) const { return additive ? reference.plus(own) : own; }
        MatrixLanes operator()(const MatrixLanes& above, const TransformLanes& own) const {
            return above * MatrixLanes::of(local(own));
        }
    };

    /// `frames` may be empty, for the identity. Lanes past the end repeat the last frame.
    void load(std::size_t part, const std::vector<SceneTransform>& frames) {
        const std::span<TransformLanes> source(&source_[part * blocks_], blocks_);
        const Lanes one = Lanes::all(1), largest = Lanes::all(1e37F);
        Lanes faults = Lanes::all(0);
        for (std::size_t b = 0; b < blocks_; ++b) {
            std::array<Transform, 4> four;
            for (std::size_t lane = 0; lane < 4 && !frames.empty(); ++lane) {
                four[lane] = stored(frames[std::min(4 * b + lane, frame_count_ - 1)]);
            }
            auto& [q, t, s] = source[b] = TransformLanes::of(four);
            q = q.normalised();
            faults = (q.dot(q) - Lanes::all(0.5F)).choose(faults, one);
            for (const Lanes value : {t[0], t[1], t[2], s[0], s[1], s[2]}) {
                faults = (largest - value.times_sign(value)).choose(faults, one);
            }
        }
        // The source's numbers were finite, but what the passes have made of them need not be.
        if (faults.any_positive()) {
            throw Failure({Code::bad_number,
                           "a clip has a rotation of no length, or a move or scale too large for floats",
                           "check the animation, --scale and the units"});
        }
        choose_signs(source);
        measure_ranges(part, source);
    }

    /// A projection grows without bound as w nears -1. An unbroken path has the smallest range, if it stays clear of
    /// that; otherwise each frame takes the sign that makes w positive.
    static void choose_signs(std::span<TransformLanes> source) {
        const Lanes one = Lanes::all(1);
        Lanes least = one, greatest = Lanes::all(-1);
        const auto before = [](Lanes last, Lanes now) { return last.pick<3, 3, 0, 0>(now).pick<0, 2, 1, 2>(now); };
        format::RotationLanes last = source[0].rotation;
        for (TransformLanes& block : source) {
            format::RotationLanes& q = block.rotation;
            const Lanes dots =
                q.dot({before(last.x, q.x), before(last.y, q.y), before(last.z, q.z), before(last.w, q.w)});
            // Each lane's sign is the product of the signs of the steps up to it.
            const Lanes pairs = one.times_sign(dots).times_sign(before(one, dots));
            last = q = q * pairs.times_sign(one.pick<0, 0, 0, 1>(pairs));
            least = least.lesser(q.w);
            greatest = greatest.greater(q.w);
        }
        const float low = least_lane(least), high = greatest_lane(greatest);
        const bool unbroken = std::max(low, -high) > -0.4F;
        for (TransformLanes& block : source) {
            block.rotation = block.rotation * one.times_sign(unbroken ? Lanes::all(low + high) : block.rotation.w);
        }
    }

    static StoredLanes stored_lanes(const TransformLanes& transform) {
        const format::VectorLanes p = format::projected(transform.rotation);
        const auto& [r, t, s] = transform;
        return {p[0], p[1], p[2], t[0], t[1], t[2], s[0], s[1], s[2]};
    }

    std::array<BitBudget::Float, 9> wanted_ranges() const {
        std::array<BitBudget::Float, 9> ranges;
        for (std::size_t k = 0; k < ranges.size(); ++k) {
            Lanes low = wanted_[0][k], high = low;
            for (const StoredLanes& block : wanted_) {
                low = low.lesser(block[k]);
                high = high.greater(block[k]);
            }
            ranges[k] = {least_lane(low), greatest_lane(high)};
        }
        return ranges;
    }

    void measure_ranges(std::size_t part, std::span<const TransformLanes> source) {
        std::ranges::transform(source, wanted_.begin(), stored_lanes);
        const std::array<BitBudget::Float, 9> ranges = wanted_ranges();
        const auto box = [&](std::size_t k) {
            return Box{{ranges[k].low, ranges[k + 1].low, ranges[k + 2].low},
                       {ranges[k].high, ranges[k + 1].high, ranges[k + 2].high}};
        };
        const format::RotationLanes& q = source[0].rotation;
        const double sweep = glm::distance(box(0).lower, box(0).upper);
        states_[part] = {box(3),
                         box(6),
                         {q.x.first(), q.y.first(), q.z.first(), q.w.first()},
                         sweep * parts_[part].per_rotation > tolerance_ / 4};
    }

    /// Completes the part's boxes and adds them to its parent's. Children come first.
    void gather_loads(std::size_t index) {
        const MovingPart& part = parts_[index];
        State& state = states_[index];
        state.carried.add(part.watched);
        if (index == 0) return;
        State& parent = states_[part.parent];
        Matrix offset = part.offset.value_or(Matrix{});
        const Matrix matrix =
            offset * kiln::to_matrix(applied(part, {state.first_rotation, {}, stored(state.scales.upper)}));
        offset.x.w = offset.y.w = offset.z.w = 0;
        const Box travel = moved(state.translations, offset);
        const auto swept = [&](const Box& own) {
            const Box box = moved(own, matrix);
            return Box{box.lower + travel.lower, box.upper + travel.upper};
        };
        parent.joints.add(swept(state.turns ? Box{glm::vec3(0), glm::vec3(0)} : state.joints));
        if (!state.turns) parent.carried.add(swept(state.carried));
    }

    /// Returns the matrices that the part's own are relative to.
    const MatrixLanes* matrices_above(std::size_t index, const Buffer<MatrixLanes>& matrices) {
        const MovingPart& part = parts_[index];
        const MatrixLanes* parent = index == 0 ? nullptr : &matrices[part.parent * blocks_];
        if (parent != nullptr && !part.offset) return parent;
        const MatrixLanes offset = MatrixLanes::all(part.offset.value_or(Matrix{}));
        for (std::size_t b = 0; b < blocks_; ++b) above_[b] = parent == nullptr ? offset : parent[b] * offset;
        return above_.data();
    }

    /// An error at a joint is passed on in part, so it counts for more than one at a vertex.
    void set_leverage(std::size_t index, std::array<BitBudget::Float, 9>& floats) const {
        const MovingPart& part = parts_[index];
        const State& state = states_[index];
        const double passed_on = state.joints.empty() ? 1 : 2;
        const glm::dvec3 reach = glm::max(extents_of(state.carried), passed_on * extents_of(state.joints));
        const double radius = glm::length(reach);
        const glm::vec3 squares = radius > 0 ? reach * reach / (radius * radius) : reach;
        const format::VectorLanes inertia = in_all_lanes(glm::vec3(1) - squares);

        // A change dp of the projection turns by 4 ((1 - p.p) dp - 2 p x dp + 2 p (p.dp)) / (1 + p.p)^2.
        format::VectorLanes worst = in_all_lanes(glm::vec3(0));
        for (std::size_t b = 0; b < (state.turns ? blocks_ : 1); b += blocks_ / 8 + 1) {
            const format::VectorLanes p{wanted_[b][0], wanted_[b][1], wanted_[b][2]};
            const Lanes one = Lanes::all(1), square = format::dot_each(p, p);
            const Lanes factor = Lanes::all(4) / ((one + square) * (one + square));
            for (std::size_t k = 0; k < 3; ++k) {
                const std::size_t i = (k + 1) % 3, j = (k + 2) % 3;
                format::VectorLanes turn = scaled_each(p, p[k] + p[k]);
                turn[k] = turn[k] + (one - square);
                turn[i] = turn[i] - (p[j] + p[j]);
                turn[j] = turn[j] + (p[i] + p[i]);
                const format::VectorLanes turns{turn[0] * turn[0], turn[1] * turn[1], turn[2] * turn[2]};
                worst[k] = worst[k].greater(format::dot_each(turns, inertia) * factor * factor);
            }
        }
        for (std::size_t k = 0; k < 3; ++k) {
            floats[k].leverage = std::sqrt(greatest_lane(worst[k])) * radius * part.largest_scale;
            floats[3 + k].leverage = part.per_translation * passed_on;
            floats[6 + k].leverage = part.per_scale;
        }
        if (!part.reference) return;
        const glm::vec3 scale = glm::abs(loaded(part.reference->scale));
        for (std::size_t k = 0; k < 3; ++k) floats[6 + k].leverage *= scale[static_cast<int>(k)];
    }

    /// Packs one part under its parent as that is played, with up to `extra_bits` if it needs them. Returns its error.
    double pack(std::size_t index, int extra_bits) {
        const State& state = states_[index];
        const MatrixLanes* above = matrices_above(index, played_);
        Box load = state.carried;
        load.add(state.joints);
        const TransformLanes* source = &source_[index * blocks_];
        if (state.turns) {
            const Placer place(parts_[index]);
            const AimCorrection correction(load);
            for (std::size_t b = 0; b < blocks_; ++b) {
                TransformLanes own = source[b];
                const TransformLanes local = place.local(own);
                own.rotation = own.rotation *
                               correction(above[b] * MatrixLanes::of(local), exact_[index * blocks_ + b], local.scale);
                wanted_[b] = stored_lanes(own);
            }
        } else {
            std::transform(source, source + blocks_, wanted_.begin(), stored_lanes);
        }

        std::array<BitBudget::Float, 9> floats = wanted_ranges();
        set_leverage(index, floats);
        BitBudget budget(floats, state.allowance);
        std::array<PackedSeries, 9> grids;
        double error = 0;
        do {
            for (std::size_t k = 0; k < grids.size(); ++k) grids[k] = budget.grid(k);
            play(index, above, grids);
            error = measure(index, load);
        } while (error > tolerance_ && extra_bits-- > 0 && budget.add_bit());
        store(index, grids);
        // The load's box holds the watched one, and can be much larger.
        return error > tolerance_ ? measure(index, parts_[index].watched) : error;
    }

    /// Rounds the wanted values to the grids, and places the part as the runtime will.
    void play(std::size_t index, const MatrixLanes* above, const std::array<PackedSeries, 9>& grids) {
        StoredLanes values{};
        for (std::size_t k = 0; k < grids.size(); ++k) {
            values[k] = Lanes::all(grids[k].low);
            if (grids[k].bits == 0) continue;
            const Lanes step = Lanes::all(grids[k].step),
                        last = Lanes::all(static_cast<float>((1U << grids[k].bits) - 1));
            for (std::size_t b = 0; b < blocks_; ++b) {
                const Lanes steps = (wanted_[b][k] - values[k]) / step + Lanes::all(0.5F);
                steps_[b][k] = Lanes::all(0).greater(steps).lesser(last).truncated();
            }
        }
        const Placer place(parts_[index]);
        for (std::size_t b = 0; b < blocks_; ++b) {
            const auto at = [&](std::size_t k) {
                return grids[k].bits == 0 ? values[k] : values[k] + Lanes::all(grids[k].step) * steps_[b][k];
            };
            played_[index * blocks_ + b] = place(above[b], {format::unprojected({at(0), at(1), at(2)}).normalised(),
                                                            {at(3), at(4), at(5)},
                                                            {at(6), at(7), at(8)}});
        }
    }

    double measure(std::size_t index, const Box& box) const {
        if (box.empty()) return 0;
        const BoxLanes lanes(box);
        Lanes worst = Lanes::all(0);
        for (std::size_t b = index * blocks_; b < (index + 1) * blocks_; ++b) {
            worst = worst.greater(lanes.squared_gap(played_[b] - exact_[b]));
        }
        return std::sqrt(greatest_lane(worst));
    }

    void store(std::size_t index, const std::array<PackedSeries, 9>& grids) {
        for (std::size_t k = 0; k < grids.size(); ++k) {
            PackedSeries& series = series_[index * format::transform_floats + (k < 3 ? k : k + 1)] = grids[k];
            if (series.bits == 0) continue;
            series.steps.resize(4 * blocks_);
            for (std::size_t b = 0; b < blocks_; ++b) {
                std::array<float, 4> steps{};
                steps_[b][k].store(steps.data());
                for (std::size_t lane = 0; lane < 4; ++lane) {
                    series.steps[4 * b + lane] = static_cast<std::uint32_t>(static_cast<std::int32_t>(steps[lane]));
                }
            }
            series.steps.resize(frame_count_);
        }
    }

    /// Lowers the allowance of each part that is too far out, and of its ancestors up to the `depth`th that turns.
    void tighten(std::size_t depth, double factor) {
        std::vector<std::size_t> remaining(parts_.size(), 0);
        for (std::size_t i = parts_.size(); i-- > 0;) {
            State& state = states_[i];
            const bool fails = state.error > tolerance_;
            state.stale = fails || remaining[i] != 0;
            if (!state.stale) continue;
            state.allowance *= factor;
            const std::size_t above = fails ? depth : remaining[i] - (state.turns ? 1 : 0);
            if (i != 0) remaining[parts_[i].parent] = std::max(remaining[parts_[i].parent], above);
        }
    }

    std::span<const MovingPart> parts_;
    std::span<PackedSeries> series_;
    double tolerance_;
    std::size_t frame_count_, blocks_;  ///< A block is four frames.
    std::vector<State> states_;
    Buffer<TransformLanes> source_;       ///< Each part's blocks, part after part.
    Buffer<MatrixLanes> exact_, played_;  ///< Likewise, in model space.
    Buffer<MatrixLanes> above_;           ///< This and the next two are for the part at hand.
    Buffer<StoredLanes> wanted_, steps_;
};

}  // namespace

double pack_parts(const CookedClip& clip, std::span<const MovingPart> parts, double tolerance,
                  std::span<PackedSeries> series) {
    return PartPacker(clip, parts, tolerance, series).run();
}

}  // namespace kiln::offline
