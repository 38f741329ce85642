#include "fbx/curve.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::offline::fbx {
namespace {

double bezier(double p0, double p1, double p2, double p3, double u) {
    const double v = 1 - u;
    return v * v * (v * p0 + 3 * u * p1) + u * u * (3 * v * p2 + u * p3);
}

/// Finds by bisection the Bezier parameter at this fraction of the segment's time. With weights in 0..1 time never runs
/// backwards, but it may stand still, which rules out Newton's method.
double parameter_at(double fraction, const Segment& segment) {
    if (segment.start.weight == Handle().weight && segment.end.weight == Handle().weight) return fraction;
    double u = 0.5;
    for (int bit = 0; bit < 40; ++bit) {
        const double step = std::ldexp(0.25, -bit);
        u += bezier(0, segment.start.weight, 1 - segment.end.weight, 1, u) < fraction ? step : -step;
    }
    return u;
}

class CurveEvaluator {
public:
    explicit CurveEvaluator(const Curve& curve) : curve_(curve), times_(curve.times), last_(curve.times.size() - 1) {}

    double value_at(double time, Limit limit) {
        if (limit == Limit::at && key_ + 1 < last_ && is_only_key_at(key_ + 1, time)) return curve_.values[++key_];
        return value_anywhere(time, limit);
    }

    bool used_approximate_segment() const { return approximate_; }

private:
    /// A baked curve has a key for each moment.
    bool is_only_key_at(std::size_t key, double time) const {
        return std::abs(time - times_[key]) < time_tolerance / 2 && time + time_tolerance < times_[key + 1];
    }

    [[gnu::noinline]] double value_anywhere(double time, Limit limit) {
        if (time < times_[0] + (limit == Limit::before ? time_tolerance : -time_tolerance)) {
            return outside(curve_.before, 0, time, limit);
        }
        if (time > times_[last_] + (limit == Limit::after ? -time_tolerance : time_tolerance)) {
            return outside(curve_.after, last_, time, limit);
        }
        return inside(time, limit);
    }

    double rise(std::size_t from, std::size_t to) const { return double{curve_.values[to]} - curve_.values[from]; }

    /// Moves to the last key that is not after this time, or else to the first key.
    void seek(double time) {
        const auto is_at = [&](std::size_t key) {
            return times_[key] <= time && (key == last_ || time < times_[key + 1]);
        };
        if (key_ != last_ && is_at(key_ + 1)) {
            ++key_;
        } else if (!is_at(key_)) {
            key_ = static_cast<std::size_t>(std::ranges::upper_bound(times_.subspan(1), time) - times_.begin()) - 1;
        }
    }

    double inside(double time, Limit limit) {
        seek(limit == Limit::before ? time - time_tolerance : time + time_tolerance);
        const double from = curve_.values[key_];
        if (key_ == last_) return from;
        const Segment shape = curve_.segment(key_);
        const double to = curve_.values[key_ + 1];
        if (time <= times_[key_] + time_tolerance) {
            return limit == Limit::after && shape.interpolation == Interpolation::step_next ? to : from;
        }
        const double length = times_[key_ + 1] - times_[key_];
        const double fraction = (time - times_[key_]) / length;
        if (shape.interpolation == Interpolation::step) return from;
        if (shape.interpolation == Interpolation::step_next || time >= times_[key_ + 1] - time_tolerance) return to;
        if (shape.interpolation == Interpolation::linear) return from + (to - from) * fraction;
        approximate_ |= shape.approximate;
        return bezier(from, from + shape.start.slope * shape.start.weight * length,
                      to - shape.end.slope * shape.end.weight * length, to, parameter_at(fraction, shape));
    }

    double slope_at(std::size_t end_key) {
        const std::size_t key = end_key == 0 ? 0 : last_ - 1;
        const Segment shape = curve_.segment(key);
        approximate_ |= shape.approximate;
        if (shape.interpolation == Interpolation::cubic) return (end_key == 0 ? shape.start : shape.end).slope;
        const double length = times_[key + 1] - times_[key];
        return shape.interpolation == Interpolation::linear && length > 0 ? rise(key, key + 1) / length : 0;
    }

    /// `near` is the first key or the last, whichever the time lies beyond.
    double outside(const Extrapolation& rule, std::size_t near, double time, Limit limit) {
        using Mode = Extrapolation::Mode;
        const std::size_t far = last_ - near;
        const double period = times_[last_] - times_[0];
        if (rule.mode == Mode::constant || period <= time_tolerance) return curve_.values[near];
        if (rule.mode == Mode::keep_slope) return curve_.values[near] + slope_at(near) * (time - times_[near]);

        const double distance = std::abs(time - times_[near]);
        // Where two cycles meet, the one farther from the keys applies, unless the limit is taken from the nearer.
        const bool from_nearer = limit == (near == 0 ? Limit::after : Limit::before);
        double cycle = std::floor((distance + (from_nearer ? -time_tolerance : time_tolerance)) / period) + 1;
        double progress = distance - (cycle - 1) * period;
        if (rule.repetitions >= 0 && cycle > static_cast<double>(rule.repetitions)) {
            cycle = static_cast<double>(rule.repetitions);
            progress = period;
            limit = Limit::at;
        }
        if (near == 0) progress = -progress;
        if (rule.mode == Mode::mirror && std::fmod(cycle, 2) == 1) {
            return inside(times_[near] - progress, limit == Limit::at      ? limit
                                                   : limit == Limit::after ? Limit::before
                                                                           : Limit::after);
        }
        return inside(times_[far] + progress, limit) +
               (rule.mode == Mode::repeat_with_offset ? cycle * rise(far, near) : 0);
    }

    const Curve& curve_;
    std::span<const double> times_;
    std::size_t last_;
    std::size_t key_ = 0;
    bool approximate_ = false;
};

/// Appends the keys of the cycles beyond one end of the curve, which lie from `nearest` to `farthest` from that end.
void add_cycles(std::span<const CurveKey> own, const Extrapolation& rule, double direction, double nearest,
                double farthest, Budget& samples, std::vector<CurveKey>& keys) {
    const double first = own.front().time, last = own.back().time, period = last - first;
    if (!rule.repeats() || period <= time_tolerance) return;
    const double first_cycle = std::max(1.0, std::floor(nearest / period));
    double last_cycle = std::floor((farthest + time_tolerance) / period) + 1;
    if (rule.repetitions >= 0) last_cycle = std::min(last_cycle, static_cast<double>(rule.repetitions));
    const auto count = static_cast<std::uint64_t>(std::clamp(last_cycle - first_cycle + 1, 0.0, 1e9));
    samples.spend(count * own.size());
    for (std::uint64_t i = 0; i < count; ++i) {
        const double cycle = first_cycle + static_cast<double>(i), shift = direction * cycle * period;
        const bool mirrored = rule.mode == Extrapolation::Mode::mirror && std::fmod(cycle, 2) == 1;
        for (std::size_t k = 0; k < own.size(); ++k) {
            CurveKey key = own[k];
            if (mirrored) key = {first + last - key.time, key.jumps_after, key.jumps_before, k > 0 && own[k - 1].cubic};
            key.time += shift;
            keys.push_back(key);
        }
    }
}

}  // namespace

CurveSamples sample_curve(const Curve& curve, std::span<const Moment> moments) {
    CurveEvaluator evaluator(curve);
    std::vector<double> values(moments.size());
    for (std::size_t i = 0; i < moments.size(); ++i) values[i] = evaluator.value_at(moments[i].time, moments[i].limit);
    return {std::move(values), evaluator.used_approximate_segment()};
}

std::vector<CurveKey> list_keys(const Curve& curve, const FrameGrid& grid, Budget& samples) {
    std::vector<CurveKey> own(curve.times.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        const Interpolation shape = curve.segment(i).interpolation;
        own[i].time = curve.times[i];
        own[i].cubic = shape == Interpolation::cubic;
        if (i + 1 == own.size() || curve.values[i] == curve.values[i + 1]) continue;
        own[i].jumps_after = shape == Interpolation::step_next;
        own[i + 1].jumps_before = shape == Interpolation::step || curve.times[i + 1] - curve.times[i] <= time_tolerance;
    }
    if (!curve.before.repeats() && !curve.after.repeats()) return own;

    const bool restarts =
        curve.before.mode == Extrapolation::Mode::repeat || curve.after.mode == Extrapolation::Mode::repeat;
    if (restarts && curve.values[0] != curve.values.back()) own.front().jumps_before = own.back().jumps_after = true;
    std::vector<CurveKey> keys = own;
    const double first = own.front().time, last = own.back().time;
    add_cycles(own, curve.before, -1, first - grid.end, first - grid.start, samples, keys);
    add_cycles(own, curve.after, 1, grid.start - last, grid.end - last, samples, keys);
    std::ranges::stable_sort(keys, {}, &CurveKey::time);
    return keys;
}

}  // namespace kiln::offline::fbx
