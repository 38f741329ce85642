// Every BC format stores texels as steps on a line between two endpoints. This file finds that line: it starts on the
// texels' principal axis, and then alternates between choosing indices and solving for endpoints by least squares.
// Highway includes this file once for each instruction set.
#if defined(KILN_CODECS_LINE_FIT) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_CODECS_LINE_FIT
#undef KILN_CODECS_LINE_FIT
#else
#define KILN_CODECS_LINE_FIT
#endif

#include <optional>

#include "codecs/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

template <std::size_t N>
using Color = std::array<Lanes, N>;

/// The texels that one line must serve.
template <std::size_t N>
struct Subset {
    const Plane* channels;  ///< N of them.
    /// How much each texel's error counts, up to 1. It is 0 for a texel outside the subset. Null if all count fully.
    const Plane* weights = nullptr;
};

template <std::size_t N>
struct Ends {
    Color<N> from, to;
};

/// The endpoints that would be best if they were not rounded. Moving them by f and t in a channel adds
/// from_weight * f * f + 2 * shared_weight * f * t + to_weight * t * t to the error.
template <std::size_t N>
struct Goal {
    Ends<N> ends;
    Lanes from_weight, shared_weight, to_weight;
};

template <std::size_t N>
struct Line {
    Ends<N> ends;
    /// The indices of each row of texels as digits, the first texel lowest. A texel outside the subset has 0.
    std::array<Lanes, 4> rows;
    Lanes error;  ///< The sum of squares.
};

/// How a format places its steps between the endpoints.
enum class Steps : std::uint8_t {
    even,  ///< BC1 to BC5, whose rounding is up to the GPU.
    bptc,  ///< At whole 64ths of the way, and rounded to whole numbers.
};

struct Palette {
    Lanes last_index;
    float radix;  ///< Of Line::rows.
    /// Texels must stay on their side of `cutoff` in this channel of the subset.
    std::optional<std::size_t> tested_channel = {};
    float cutoff = 0;
    bool compares_neighbours = false;  ///< Rounding can make the second nearest step on the line the better one.
};

/// More than any block's error, so that a line that fails the alpha test loses to each that passes.
inline constexpr float crossing_penalty = 1e7F;

template <std::size_t N>
HWY_INLINE Lanes dot(const Color<N>& a, const Color<N>& b) {
    Lanes sum = a[0] * b[0];
    for (std::size_t k = 1; k < N; ++k) sum += a[k] * b[k];
    return sum;
}

template <std::size_t N>
HWY_INLINE void take_where(Mask mask, const std::array<Lanes, N>& from, std::array<Lanes, N>& to) {
    for (std::size_t k = 0; k < N; ++k) to[k] = hn::IfThenElse(mask, from[k], to[k]);
}

template <std::size_t N>
HWY_INLINE void take_where(Mask mask, const Ends<N>& from, Ends<N>& to) {
    take_where(mask, from.from, to.from);
    take_where(mask, from.to, to.to);
}

/// GCC copies a struct in halves of vectors, and loading a whole vector from those then stalls. Or() keeps them whole.
template <std::size_t N>
HWY_INLINE void copy_lanes(const Ends<N>& from, Ends<N>& to) {
    for (std::size_t k = 0; k < N; ++k) {
        to.from[k] = hn::Or(from.from[k], from.from[k]);
        to.to[k] = hn::Or(from.to[k], from.to[k]);
    }
}

template <std::size_t N>
HWY_INLINE void keep_better(const Line<N>& line, Line<N>& best) {
    const Mask better = line.error < best.error;
    take_where(better, line.ends, best.ends);
    take_where(better, line.rows, best.rows);
    best.error = hn::Min(line.error, best.error);
}

template <std::size_t N>
HWY_INLINE Color<N> offset_of(const Subset<N>& subset, std::size_t texel, const Color<N>& origin) {
    Color<N> offset;
    for (std::size_t k = 0; k < N; ++k) offset[k] = subset.channels[k][texel] - origin[k];
    return offset;
}

/// The mean of a subset, and the sums of products of its texels' offsets from that mean.
template <std::size_t N>
struct Spread {
    Lanes count;
    Color<N> mean;
    std::array<Color<N>, N> products;
};

template <std::size_t N>
Spread<N> measure_spread(const Subset<N>& subset) {
    Spread<N> spread;
    spread.count = splat(subset.weights ? 0 : 16);
    for (std::size_t k = 0; k < N; ++k) {
        spread.mean[k] = splat(0);
        for (std::size_t j = 0; j < N; ++j) spread.products[k][j] = splat(0);
    }
    for (std::size_t i = 0; i < 16; ++i) {
        if (subset.weights) spread.count += (*subset.weights)[i];
        for (std::size_t k = 0; k < N; ++k)
            spread.mean[k] += subset.weights ? subset.channels[k][i] * (*subset.weights)[i] : subset.channels[k][i];
    }
    for (std::size_t k = 0; k < N; ++k) spread.mean[k] = quotient(spread.mean[k], spread.count);
    for (std::size_t i = 0; i < 16; ++i) {
        const Color<N> offset = offset_of(subset, i, spread.mean);
        for (std::size_t k = 0; k < N; ++k) {
            const Lanes weighted = subset.weights ? offset[k] * (*subset.weights)[i] : offset[k];
            for (std::size_t j = 0; j <= k; ++j) spread.products[k][j] += weighted * offset[j];
        }
    }
    for (std::size_t k = 0; k < N; ++k) {
        for (std::size_t j = 0; j < k; ++j) spread.products[j][k] = spread.products[k][j];
    }
    return spread;
}

/// Returns the ends of the texels' extent along their principal axis, which power iteration finds.
template <std::size_t N>
Ends<N> principal_extent(const Subset<N>& subset, const Spread<N>& spread) {
    Color<N> axis = spread.products[0];
    Lanes widest = axis[0];
    for (std::size_t k = 1; k < N; ++k) {
        take_where(spread.products[k][k] > widest, spread.products[k], axis);
        widest = hn::Max(widest, spread.products[k][k]);
    }
    const Lanes scale = quotient(splat(1), widest);
    for (std::size_t k = 0; k < N; ++k) axis[k] *= scale;
    for (int round = 0; round < 2; ++round) {
        const Color<N> previous = axis;
        for (std::size_t k = 0; k < N; ++k) axis[k] = dot(spread.products[k], previous) * scale;
    }
    Lanes least = splat(0), most = splat(0);
    for (std::size_t i = 0; i < 16; ++i) {
        Lanes along = dot(offset_of(subset, i, spread.mean), axis);
        if (subset.weights) along = hn::IfThenElseZero((*subset.weights)[i] > splat(0), along);
        least = hn::Min(least, along);
        most = hn::Max(most, along);
    }
    const Lanes inverse = quotient(splat(1), dot(axis, axis));
    Ends<N> ends;
    for (std::size_t k = 0; k < N; ++k) {
        ends.from[k] = spread.mean[k] + axis[k] * (least * inverse);
        ends.to[k] = spread.mean[k] + axis[k] * (most * inverse);
    }
    return ends;
}

HWY_INLINE Ends<1> value_range(const Plane& values) {
    Ends<1> ends{{values[0]}, {values[0]}};
    for (const Lanes& value : values) {
        ends.from[0] = hn::Min(ends.from[0], value);
        ends.to[0] = hn::Max(ends.to[0], value);
    }
    return ends;
}

/// Returns a goal for texels that lie evenly between these ends.
template <std::size_t N>
HWY_INLINE Goal<N> first_goal(const Ends<N>& ends) {
    Goal<N> goal;
    copy_lanes(ends, goal.ends);
    goal.from_weight = splat(1);
    goal.shared_weight = splat(0.4F);
    goal.to_weight = splat(1);
    return goal;
}

/// Where an index puts a texel.
template <std::size_t N>
struct Placed {
    Lanes index, share;
    Color<N> miss;  ///< The texel less its step.
};

template <Steps Kind, std::size_t N>
HWY_INLINE Placed<N> place(Lanes index, Lanes index_share, const Color<N>& offset, const Color<N>& direction) {
    Placed<N> placed;
    placed.index = index;
    placed.share = Kind == Steps::bptc ? rounded(index * index_share, 1.0F / 64) : index * index_share;
    for (std::size_t k = 0; k < N; ++k) {
        const Lanes step = placed.share * direction[k];
        placed.miss[k] = offset[k] - (Kind == Steps::bptc ? rounded(step + splat(1.0F / 128)) : step);
    }
    return placed;
}

/// Whether a texel is decoded on the other side of the cutoff. An even step must be safe however a GPU rounds it.
HWY_INLINE Mask crosses(Lanes value, Lanes miss, float cutoff) {
    const Lanes lowest_passing = splat(cutoff - 0.01F), highest_failing = splat(cutoff - 0.99F);
    return hn::Or(hn::And(value > lowest_passing, value - miss < lowest_passing),
                  hn::And(value<lowest_passing, value - miss> highest_failing));
}

/// Gives each texel its nearest step between `ends`. Puts the best endpoints for those indices into `next`, if given.
/// Only a careful search reads the palette's tested_channel and compares_neighbours.
template <Steps Kind, bool Careful, std::size_t N>
Line<N> choose_indices(const Subset<N>& subset, const Ends<N>& ends, const Palette& palette, Goal<N>* next) {
    const Lanes zero = splat(0), last = palette.last_index, index_share = splat(1) / last, radix = splat(palette.radix);
    Color<N> direction, misses, shared_misses;
    for (std::size_t k = 0; k < N; ++k) {
        direction[k] = ends.to[k] - ends.from[k];
        misses[k] = shared_misses[k] = zero;
    }
    const Lanes scale = quotient(last, dot(direction, direction));
    Line<N> line;
    copy_lanes(ends, line.ends);
    for (Lanes& row : line.rows) row = zero;
    Lanes error = zero, count = splat(subset.weights ? 0 : 16), shares = zero, squared_shares = zero;
    for (std::size_t i = 16; i-- > 0;) {
        const Color<N> offset = offset_of(subset, i, ends.from);
        const Lanes position = dot(offset, direction) * scale;
        Placed<N> placed = place<Kind>(rounded(clamped(position, last)), index_share, offset, direction);
        if (Careful && palette.compares_neighbours) {
            const Lanes other = clamped(placed.index + hn::CopySign(splat(1), position - placed.index), last);
            const Color<N> miss = place<Kind>(other, index_share, offset, direction).miss;
            const Mask better = dot(miss, miss) < dot(placed.miss, placed.miss);
            placed = place<Kind>(hn::IfThenElse(better, other, placed.index), index_share, offset, direction);
        }
        if (Careful && palette.tested_channel) {
            const std::size_t k = *palette.tested_channel;
            const Lanes value = subset.channels[k][i], towards = hn::CopySign(splat(1), placed.miss[k] * direction[k]);
            const Lanes shift = hn::IfThenElseZero(crosses(value, placed.miss[k], palette.cutoff), towards);
            placed = place<Kind>(clamped(placed.index + shift, last), index_share, offset, direction);
            error += hn::IfThenElseZero(crosses(value, placed.miss[k], palette.cutoff),
                                        splat(crossing_penalty) * (subset.weights ? (*subset.weights)[i] : splat(1)));
        }
        Placed<N> weighted = placed;
        if (subset.weights) {
            const Lanes weight = (*subset.weights)[i];
            count += weight;
            weighted.index = hn::IfThenElseZero(weight > zero, placed.index);
            weighted.share *= weight;
            for (std::size_t k = 0; k < N; ++k) weighted.miss[k] *= weight;
        }
        line.rows[i / 4] = line.rows[i / 4] * radix + weighted.index;
        error += dot(weighted.miss, placed.miss);
        if (!next) continue;
        shares += weighted.share;
        squared_shares += weighted.share * placed.share;
        for (std::size_t k = 0; k < N; ++k) {
            misses[k] += weighted.miss[k];
            shared_misses[k] += weighted.miss[k] * placed.share;
        }
    }
    line.error = error;
    if (!next) return line;

    // A slight pull towards the present endpoints keeps the system solvable when all texels have one index.
    const Lanes pull = splat(1.0F / 256);
    const Lanes from_weight = count - shares - shares + squared_shares + pull, to_weight = squared_shares + pull;
    const Lanes shared_weight = shares - squared_shares;
    const Lanes inverse = quotient(splat(1), from_weight * to_weight - shared_weight * shared_weight);
    next->from_weight = from_weight;
    next->shared_weight = shared_weight;
    next->to_weight = to_weight;
    for (std::size_t k = 0; k < N; ++k) {
        const Lanes from_misses = misses[k] - shared_misses[k];
        next->ends.from[k] = ends.from[k] + (from_misses * to_weight - shared_misses[k] * shared_weight) * inverse;
        next->ends.to[k] = ends.to[k] + (shared_misses[k] * from_weight - from_misses * shared_weight) * inverse;
    }
    return line;
}

/// The values that an endpoint's channel can have, when its bits are widened to eight by repeating the highest.
class Grid {
public:
    /// `p_bit` is the lowest bit, if that is fixed. It counts among `bits`.
    explicit Grid(unsigned bits, std::optional<unsigned> p_bit = {})
        : stride_(p_bit ? 2.0F : 1.0F),
          first_(static_cast<float>(p_bit.value_or(0))),
          last_(static_cast<float>((1U << (p_bit ? bits - 1 : bits)) - 1)),
          scale_(static_cast<float>((1U << bits) - 1) / (255 * stride_)),
          widening_(static_cast<float>((256U << bits) + 256) / static_cast<float>(1U << (2 * bits))) {}

    /// Returns the nearest value after moving `bias` steps.
    HWY_INLINE Lanes nearest(Lanes value, float bias) const {
        const Lanes step = rounded(clamped(value * splat(scale_) + splat(bias - first_ / 2), splat(last_)));
        return rounded(step * splat(stride_ * widening_) + splat(first_ * widening_ - 255.0F / 512));
    }

private:
    float stride_, first_, last_, scale_, widening_;
};

/// Rounds a channel of the first endpoint, and lets the second make up for that. Returns the error that this adds.
template <std::size_t N, class AnyGrid>
HWY_INLINE Lanes round_channel(const Goal<N>& goal, std::size_t k, const AnyGrid& from_grid, const AnyGrid& to_grid,
                               float bias, Lanes& from, Lanes& to) {
    from = from_grid.nearest(goal.ends.from[k], bias);
    const Lanes moved = from - goal.ends.from[k], pushed = moved * goal.shared_weight;
    to = to_grid.nearest(goal.ends.to[k] - pushed * (splat(1) / goal.to_weight), 0);
    const Lanes followed = to - goal.ends.to[k];
    return moved * moved * goal.from_weight + followed * (pushed + pushed + followed * goal.to_weight);
}

/// Like round_channel(), but tries the first endpoint's neighbours on both sides.
template <std::size_t N, class AnyGrid>
HWY_INLINE Lanes round_channel_both_ways(const Goal<N>& goal, std::size_t k, const AnyGrid& from_grid,
                                         const AnyGrid& to_grid, Lanes& from, Lanes& to) {
    Lanes other_from, other_to;
    const Lanes below = round_channel(goal, k, from_grid, to_grid, -0.49F, from, to);
    const Lanes above = round_channel(goal, k, from_grid, to_grid, 0.49F, other_from, other_to);
    from = hn::IfThenElse(above < below, other_from, from);
    to = hn::IfThenElse(above < below, other_to, to);
    return hn::Min(below, above);
}

/// Rounds the endpoints of a single channel. An extreme of 0 or 255 stays, so that clear and opaque texels do.
struct ScalarRounding {
    Ends<1> range;
    Grid grid;

    HWY_INLINE Ends<1> operator()(const Goal<1>& goal) const {
        Ends<1> ends;
        round_channel(goal, 0, grid, grid, 0, ends.from[0], ends.to[0]);
        ends.from[0] = hn::IfThenZeroElse(range.from[0] == splat(0), ends.from[0]);
        ends.to[0] = hn::IfThenElse(range.to[0] == splat(255), splat(255), ends.to[0]);
        return ends;
    }
};

/// Chooses indices `passes` times, starting from `start`, and returns the best line met. `round` gives a goal's
/// endpoints as the format can store them.
template <Steps Kind, std::size_t N, class Round>
Line<N> fit_line(const Subset<N>& subset, const Ends<N>& start, const Palette& palette, const Round& round,
                 int passes) {
    const auto choose = palette.tested_channel || palette.compares_neighbours ? choose_indices<Kind, true, N>
                                                                              : choose_indices<Kind, false, N>;
    Goal<N> goal = first_goal(start);
    Line<N> best = choose(subset, round(goal), palette, passes > 1 ? &goal : nullptr);
    for (int pass = 2; pass <= passes; ++pass)
        keep_better(choose(subset, round(goal), palette, pass < passes ? &goal : nullptr), best);
    return best;
}

/// Improves a line by fitting again from longer and shorter ones, which lead to other indices.
template <Steps Kind, std::size_t N, class Round>
void refit_line(const Subset<N>& subset, const Ends<N>& start, const Palette& palette, const Round& round, int passes,
                Line<N>& best) {
    // How far each end moves outwards, in steps.
    static constexpr std::array<std::array<float, 2>, 14> moves{{{-0.4F, -0.4F},
                                                                 {0.6F, 0},
                                                                 {0, 0.6F},
                                                                 {-0.5F, 0.1F},
                                                                 {0.1F, -0.5F},
                                                                 {0.6F, 0.6F},
                                                                 {1.1F, -0.1F},
                                                                 {-0.1F, 1.1F},
                                                                 {0.25F, 0.25F},
                                                                 {0.5F, -0.5F},
                                                                 {-0.5F, 0.5F},
                                                                 {1.1F, 0.7F},
                                                                 {0.7F, 1.1F},
                                                                 {-0.15F, -0.15F}}};
    for (const std::array<float, 2>& move : moves) {
        Ends<N> moved;
        for (std::size_t k = 0; k < N; ++k) {
            const Lanes step = (start.to[k] - start.from[k]) / palette.last_index;
            moved.from[k] = start.from[k] - step * splat(move[0]);
            moved.to[k] = start.to[k] + step * splat(move[1]);
        }
        keep_better(fit_line<Kind>(subset, moved, palette, round, passes), best);
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#endif
