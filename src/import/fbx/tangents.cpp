#include "fbx/tangents.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::offline::fbx {
namespace {

/// The straight line from a key to its neighbour. It has no length where there is no neighbour.
struct Chord {
    double length = 0;
    double slope = 0;
    double weight = Handle().weight;  ///< Of the key's handle on this side.
};

enum class Side : std::uint8_t { left, right };

/// A bias leans a slope towards one chord's. Past 500 per cent it also adds a slope that needs no chord to lean to.
double with_bias(double slope, double chord_slope, double percent) {
    const double share = std::abs(percent) / 100;
    const double lean = chord_slope - slope;
    const double excess = std::max(0.0, share - 5);
    return slope + lean * share + std::copysign(40 * excess * excess, std::abs(lean) > 1e-5 ? lean : percent);
}

/// Keeps both handles between the key's value and its neighbours', so that the curve cannot overshoot.
double without_overshoot(double slope, const Chord& left, const Chord& right) {
    if (slope * left.slope <= 0 || slope * right.slope <= 0) return 0;
    double size = std::abs(slope);
    for (const Chord& chord : {left, right}) {
        if (size * chord.weight > std::abs(chord.slope)) size = std::abs(chord.slope) / chord.weight;
    }
    return std::copysign(size, slope);
}

double automatic_slope(std::uint32_t flags, const Chord& left, const Chord& right, double bias) {
    const double length = left.length + right.length;
    const auto is_level = [](const Chord& c) { return c.length > 0 && std::abs(c.slope) * c.length < 1e-6; };
    if (length == 0 || ((flags & key_flag::clamp) != 0 && (is_level(left) || is_level(right)))) return 0;

    double slope = (left.slope * left.length + right.slope * right.length) / length;
    if ((flags & key_flag::time_independent) == 0) {
        const bool at_end = left.length == 0 || right.length == 0;
        if (!at_end) slope = (left.slope + right.slope) / 2;
        slope = with_bias(slope, at_end ? slope : (bias > 0 ? right : left).slope, bias);
    }
    return (flags & key_flag::progressive) != 0 ? without_overshoot(slope, left, right) : slope;
}

/// Kochanek and Bartels' tangents.
double tcb_slope(const KeyStyle& style, const Chord& left, const Chord& right, Side side) {
    const auto [tension, continuity, bias] = style.data;
    const double corner = side == Side::right ? continuity : -continuity;
    const double sum = (1 + corner) * (1 + bias) * left.slope + (1 - corner) * (1 - bias) * right.slope;
    return (1 - tension) * (left.length > 0 && right.length > 0 ? sum / 2 : sum);
}

Interpolation interpolation_of(std::uint32_t flags) {
    if ((flags & key_flag::constant) != 0) {
        return (flags & key_flag::constant_next) != 0 ? Interpolation::hold_next : Interpolation::hold;
    }
    return (flags & key_flag::cubic) != 0 ? Interpolation::cubic : Interpolation::linear;
}

/// Only a cubic key has a tangent mode: in others the same bits mean something else, or nothing.
bool has_mode(const KeyStyle& style, std::uint32_t mode) {
    return interpolation_of(style.flags) == Interpolation::cubic && (style.flags & mode) != 0;
}

class SlopeFinder {
public:
    SlopeFinder(const Curve& curve, std::span<const KeyStyle> styles) : curve_(curve), styles_(styles) {}

    double slope(std::size_t key, Side side) const {
        const KeyStyle& style = styles_[key];
        const Chord left = key == 0 ? Chord() : chord(key - 1, styles_[key - 1].next_left_weight);
        const Chord right = key + 1 == styles_.size() ? Chord() : chord(key, style.right_weight);
        if (has_mode(style, key_flag::tcb)) return tcb_slope(style, left, right, side);

        // A TCB key has no room for the next one's left side, which then follows its right.
        const bool from_previous = side == Side::left && !has_mode(styles_[key - 1], key_flag::tcb);
        const double stored = from_previous ? styles_[key - 1].data[1] : style.data[0];
        if (!has_mode(style, key_flag::automatic) || has_mode(style, key_flag::user)) return stored;
        return automatic_slope(style.flags, left, right, from_previous ? -stored : stored);
    }

private:
    Chord chord(std::size_t from, double weight) const {
        const double length = curve_.times[from + 1] - curve_.times[from];
        if (length == 0) return {};
        return {length, (double{curve_.values[from + 1]} - curve_.values[from]) / length, weight};
    }

    const Curve& curve_;
    std::span<const KeyStyle> styles_;
};

}  // namespace

void make_segments(Curve& curve, std::span<const KeyStyle> styles) {
    const SlopeFinder finder(curve, styles);
    curve.segments.assign(styles.size(), {});
    for (std::size_t key = 0; key + 1 < styles.size(); ++key) {
        Segment& segment = curve.segments[key];
        segment.interpolation = interpolation_of(styles[key].flags);
        if (segment.interpolation != Interpolation::cubic) continue;
        segment.start = {finder.slope(key, Side::right), styles[key].right_weight};
        segment.end = {finder.slope(key + 1, Side::left), styles[key].next_left_weight};
    }
}

}  // namespace kiln::offline::fbx
