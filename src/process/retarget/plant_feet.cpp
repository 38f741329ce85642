// All frames are solved at once, by Gauss-Newton steps, in the manner of Gleicher, "Retargetting Motion to New
// Characters" (1998). The unknowns are angles, so a straight leg is no special case and a knee never snaps.
#include "retarget/plant_feet.hpp"

#include <algorithm>
#include <cmath>

#include "retarget/banded_least_squares.hpp"

namespace kiln::offline {
namespace {

using Term = BandedLeastSquares::Term;

// A frame's unknowns: the body's shift, then for each leg the pitch of the thigh, that of the shin, and the roll of
// both, and last the tilt of the pelvis. Narrow hips need more tilt than wide ones to keep both feet on the ground.
constexpr std::size_t frame_unknowns = 10, tilt_unknown = 9;
constexpr std::size_t frame_limits = 7;

// Each weight says how much an error counts against a radian of change in a leg.
constexpr double shift_weight = 0.7;
constexpr double smoothing_seconds = 0.08;
constexpr double height_weight = 15;
constexpr double grounded_seconds = 0.3;  // For a foot that moves over the ground, as in a walk on the spot.
constexpr double planted_seconds = 12;
constexpr double vertical_share = 0.2;  // Of those two, for a foot that sinks or rises.
constexpr double seated_weight = 8;
constexpr double free_angle = 0.166;  // 9.5 degrees. Beyond this a limb resists with limit_weight.
constexpr double free_tilt = 0.26;    // 15 degrees, likewise.
constexpr double limit_weight = 300;
constexpr double fixed_weight = 1000;

constexpr int most_iterations = 24;

/// Within a tenth of a degree of a turn by `angle`, for the small ones that arise here.
glm::dquat small_turn(const glm::dvec3& axis, double angle) {
    return glm::normalize(glm::dquat(1, axis * (angle / 2)));
}

/// Is 1 at zero, a half at `scale`, and soon nothing.
double nearness(double value, double scale) {
    const double square = value * value / (scale * scale);
    return 1 / (1 + square * square);
}

/// What stays the same for a leg on a frame while the solver runs.
struct LegGoal {
    glm::dvec3 thigh, shin, hinge, roll_axis;
    glm::dvec3 hip{0}, tilt_axis{0};  ///< The hip is from the point between the two.
    double bend = 0;                  ///< How far the knee may straighten.
    double rise = 0;                  ///< How far the ankle should rise.
    double rise_weight = 0;
    glm::dvec3 drift{0};  ///< How much farther the ankle should move on the way to the next frame.
    double drift_weight = 0;
};

/// How far the unknowns move an ankle, and the derivatives by the leg's three angles and by the tilt.
struct AnkleMove {
    glm::dvec3 offset;
    std::array<glm::dvec3, 4> slopes;
};

class FootSolver {
public:
    FootSolver(const std::vector<LegsFrame>& frames, const Ground& ground)
        : frames_(frames), ground_(ground), wraps_(loops()), count_(frames.size() - (wraps_ ? 1 : 0)) {
        goals_.resize(frames.size());
        for (std::size_t frame = 0; frame < frames.size(); ++frame) {
            for (std::size_t side = 0; side < 2; ++side) goals_[frame][side] = goal_of(frame, side);
        }
        values_.assign(count_ * frame_unknowns, 0);
        held_.assign(count_ * frame_limits, false);
    }

    std::vector<Footing> solve() {
        // Limits that are stiff from the start make the steps leap to and fro.
        for (int i = 0; i < most_iterations; ++i) {
            stiffness_ = std::min(stiffness_ * 2, limit_weight);
            const bool settled = improve() < 3e-4;
            if (settled && (stiffness_ == limit_weight || std::ranges::count(held_, true) == 0)) break;
        }
        std::vector<Footing> footings(frames_.size());
        for (std::size_t frame = 0; frame < footings.size(); ++frame) {
            const double* values = &values_[start_of(frame)];
            footings[frame].shift = shift_of(values);
            footings[frame].pelvis = small_turn(goals_[frame][0].tilt_axis, values[tilt_unknown]);
            for (std::size_t side = 0; side < 2; ++side) {
                const LegGoal& goal = goals_[frame][side];
                const double* angles = values + 3 + 3 * side;
                const glm::dquat roll = small_turn(goal.roll_axis, angles[2]);
                footings[frame].thighs[side] = roll * small_turn(goal.hinge, angles[0]);
                footings[frame].shins[side] = roll * small_turn(goal.hinge, angles[1]);
            }
        }
        return footings;
    }

private:
    /// Returns the index of a frame's first unknown. A loop's frames alternate between its two ends, which keeps each
    /// near both of its neighbours.
    std::size_t start_of(std::size_t frame) const {
        if (!wraps_) return frame * frame_unknowns;
        frame %= count_;
        return (2 * frame < count_ ? 2 * frame : 2 * (count_ - frame) - 1) * frame_unknowns;
    }
    double height(const glm::dvec3& point) const { return glm::dot(point, ground_.axes.up); }
    /// Whether the source's pelvis is on the ground, from 0 to 1.
    double seated(std::size_t frame) const { return nearness(frames_[frame].uprightness, 0.18); }
    double seconds_after(std::size_t frame) const {
        const std::size_t next = std::min(frame + 1, frames_.size() - 1);
        return std::max(frames_[next].time - frames_[std::max<std::size_t>(next, 1) - 1].time, 1e-3);
    }
    glm::dvec3 shift_of(const double* values) const {
        return ground_.axes.left * values[0] + ground_.axes.forward * values[1] + ground_.axes.up * values[2];
    }

    bool loops() const {
        if (frames_.size() < 4) return false;
        for (std::size_t side = 0; side < 2; ++side) {
            const LegFrame &a = frames_.front().legs[side], &b = frames_.back().legs[side];
            const glm::dvec3 travel = b.hip - a.hip;
            if (std::max({std::abs(height(travel)), glm::distance(a.knee + travel, b.knee),
                          glm::distance(a.toe + travel, b.toe)}) > 0.02)
                return false;
        }
        return true;
    }

    LegGoal goal_of(std::size_t frame, std::size_t side) const {
        const LegFrame& leg = frames_[frame].legs[side];
        LegGoal goal{leg.knee - leg.hip, leg.ankle - leg.knee, {}, {}};
        // A knee that is well bent shows its own axis.
        const glm::dvec3 bent = glm::cross(direction_of(goal.thigh), direction_of(goal.shin));
        const double sine = glm::dot(bent, leg.hinge);
        goal.hinge = direction_of(across(leg.hinge * 0.2 + (sine < 0 ? -bent : bent), direction_of(goal.thigh)));
        goal.roll_axis = direction_of(glm::cross(goal.hinge, goal.thigh + goal.shin));
        // The axis shrinks to nothing as the body comes to lie on its side.
        const glm::dvec3 half_width = (frames_[frame].legs[0].hip - frames_[frame].legs[1].hip) / 2.0;
        goal.hip = side == 0 ? half_width : -half_width;
        goal.tilt_axis = glm::cross(direction_of(half_width), ground_.axes.up);
        goal.bend = glm::dot(goal.thigh, goal.shin) > 0 ? std::max(sine, 0.0) : 1;

        const double lift = std::min(height(leg.source_ankle), height(leg.source_toe));
        const double own_lift =
            std::min(height(leg.ankle) - ground_.ankle_heights[side], height(leg.toe) - ground_.toe_heights[side]);
        const double contact = nearness(std::max(lift, 0.0), 0.07);
        const double lowered = own_lift + seated(frame) * frames_[frame].pelvis_rise;
        goal.rise = std::max(lift, -0.03) - own_lift;
        goal.rise_weight = height_weight * std::max(contact, nearness(std::max(lowered, 0.0), 0.02));
        if (frame + 1 == frames_.size() || frames_[frame + 1].follows_step) return goal;

        // The foot pivots on whichever of its two joints is the slower and the lower.
        const LegFrame& next = frames_[frame + 1].legs[side];
        const glm::dvec3 ankle_step = next.source_ankle - leg.source_ankle, toe_step = next.source_toe - leg.source_toe;
        const auto unrest = [&](const glm::dvec3& step, const glm::dvec3& place) {
            const double speed = glm::length(step) / seconds_after(frame), above = 3 * (height(place) - lift);
            return speed * speed + above * above + 1e-4;
        };
        const double ankle_unrest = unrest(ankle_step, leg.source_ankle), toe_unrest = unrest(toe_step, leg.source_toe);
        const double on_toe = ankle_unrest / (ankle_unrest + toe_unrest);
        goal.drift = glm::mix(ankle_step - (next.ankle - leg.ankle), toe_step - (next.toe - leg.toe), on_toe);
        const double speed = std::min(glm::length(ankle_step), glm::length(toe_step)) / seconds_after(frame);
        goal.drift_weight = grounded_seconds * contact + planted_seconds * nearness(speed, 0.03 + 0.25 * contact);
        return goal;
    }

    AnkleMove move_of(std::size_t frame, std::size_t side) const {
        const LegGoal& goal = goals_[frame][side];
        const double* values = &values_[start_of(frame)];
        const double* angles = values + 3 + 3 * side;
        const glm::dquat roll = small_turn(goal.roll_axis, angles[2]);
        const glm::dvec3 hinge = roll * goal.hinge;
        const glm::dvec3 thigh = roll * (small_turn(goal.hinge, angles[0]) * goal.thigh);
        const glm::dvec3 shin = roll * (small_turn(goal.hinge, angles[1]) * goal.shin);
        const glm::dvec3 hip = small_turn(goal.tilt_axis, values[tilt_unknown]) * goal.hip;
        return {shift_of(values) + hip + thigh + shin - goal.hip - goal.thigh - goal.shin,
                {glm::cross(hinge, thigh), glm::cross(hinge, shin), glm::cross(goal.roll_axis, thigh + shin),
                 glm::cross(goal.tilt_axis, hip)}};
    }

    /// Appends the five terms for an ankle's movement along the axis of one of the shift's unknowns.
    Term* put_terms(Term* terms, std::size_t frame, std::size_t side, const AnkleMove& move, std::size_t unknown,
                    const glm::dvec3& axis, double sign) const {
        *terms++ = {start_of(frame) + unknown, sign};
        for (std::size_t i = 0; i < 3; ++i)
            *terms++ = {start_of(frame) + 3 + 3 * side + i, sign * glm::dot(move.slopes[i], axis)};
        *terms++ = {start_of(frame) + tilt_unknown, sign * glm::dot(move.slopes[3], axis)};
        return terms;
    }

    /// Keeps the changes small and smooth, and the shift over the ground at zero on the clip's ends.
    void add_calm(BandedLeastSquares& system, std::size_t frame, double root) const {
        const bool is_end = !wraps_ && (frame == 0 || frame + 1 == frames_.size());
        for (std::size_t own = 0; own < frame_unknowns; ++own) {
            const std::size_t i = start_of(frame) + own;
            const double weight = own < 2 && is_end ? fixed_weight : own < 3 ? shift_weight : 1;
            system.add(std::array{Term{i, 1}}, -values_[i], weight * root);
            if (frame + 1 == frames_.size() || frames_[frame + 1].follows_step) continue;
            const std::size_t next = start_of(frame + 1) + own;
            system.add(std::array{Term{i, -1}, Term{next, 1}}, values_[i] - values_[next], smoothing_seconds / root);
        }
    }

    /// A limit that has just been met holds for one more step, or the solver would leap back over it.
    bool holds(std::size_t frame, std::size_t limit, double excess) {
        const bool held = held_[frame * frame_limits + limit];
        held_[frame * frame_limits + limit] = excess > 0;
        return excess > 0 || (held && excess > -1e-3);
    }

    void add_tilt_limit(BandedLeastSquares& system, std::size_t frame, double root) {
        const std::size_t i = start_of(frame) + tilt_unknown;
        if (holds(frame, frame_limits - 1, std::abs(values_[i]) - free_tilt))
            system.add(std::array{Term{i, 1}}, std::copysign(free_tilt, values_[i]) - values_[i], stiffness_ * root);
    }

    /// Keeps each bone near the source's direction, and the knee from bending backwards.
    void add_limits(BandedLeastSquares& system, std::size_t frame, std::size_t side, double root) {
        const std::size_t i = start_of(frame) + 3 + 3 * side;
        for (std::size_t bone = 0; bone < 2; ++bone) {
            const double pitch = values_[i + bone], roll = values_[i + 2];
            const double angle = std::sqrt(pitch * pitch + roll * roll);
            if (!holds(frame, 3 * side + bone, angle - free_angle)) continue;
            const double x = pitch / angle, y = roll / angle;
            system.add(std::array{Term{i + bone, x}, Term{i + 2, y}}, free_angle - angle, stiffness_ * root);
            // The limit is a circle, and this term is its curvature.
            const double curvature = std::sqrt(std::max(1 - free_angle / angle, 0.0));
            system.add(std::array{Term{i + bone, -y}, Term{i + 2, x}}, 0, stiffness_ * root * curvature);
        }
        const double excess = values_[i] - values_[i + 1] - goals_[frame][side].bend;
        if (holds(frame, 3 * side + 2, excess))
            system.add(std::array{Term{i, 1}, Term{i + 1, -1}}, -excess, stiffness_ / 4 * root);
    }

    /// Returns the largest change of an unknown.
    double improve() {
        const BodyAxes& axes = ground_.axes;
        BandedLeastSquares system(values_.size(), (wraps_ ? 3 : 2) * frame_unknowns);
        std::array<AnkleMove, 2> moves{move_of(0, 0), move_of(0, 1)};
        for (std::size_t frame = 0; frame < count_; ++frame) {
            const double root = std::sqrt(seconds_after(frame));  // Errors count for as long as they last.
            add_calm(system, frame, root);
            add_tilt_limit(system, frame, root);
            const std::size_t rise = start_of(frame) + 2;
            system.add(std::array{Term{rise, 1}}, frames_[frame].pelvis_rise - values_[rise],
                       seated_weight * seated(frame) * root);
            for (std::size_t side = 0; side < 2; ++side) {
                add_limits(system, frame, side, root);
                const LegGoal& goal = goals_[frame][side];
                const AnkleMove move = moves[side];
                std::array<Term, 10> terms{};
                put_terms(terms.data(), frame, side, move, 2, axes.up, 1);
                system.add(std::span(terms).first(5), goal.rise - height(move.offset), goal.rise_weight * root);
                if (frame + 1 == frames_.size()) continue;
                moves[side] = move_of(frame + 1, side);
                for (std::size_t unknown = 0; unknown < 3; ++unknown) {
                    const glm::dvec3& axis = unknown == 0 ? axes.left : unknown == 1 ? axes.forward : axes.up;
                    put_terms(put_terms(terms.data(), frame, side, move, unknown, axis, -1), frame + 1, side,
                              moves[side], unknown, axis, 1);
                    system.add(terms, glm::dot(goal.drift - moves[side].offset + move.offset, axis),
                               goal.drift_weight / root * (unknown < 2 ? 1 : vertical_share));
                }
            }
        }
        const std::vector<double> changes = std::move(system).solve();
        double largest = 0;
        for (std::size_t i = 0; i < changes.size(); ++i) {
            values_[i] += changes[i];
            largest = std::max(largest, std::abs(changes[i]));
        }
        return largest;
    }

    const std::vector<LegsFrame>& frames_;
    const Ground& ground_;
    bool wraps_;         ///< The last frame shares the unknowns of the first.
    std::size_t count_;  ///< Of the frames that have their own.
    std::vector<std::array<LegGoal, 2>> goals_;
    std::vector<double> values_;
    std::vector<bool> held_;  ///< On each frame, which were passed of the legs' three limits and the tilt's.
    double stiffness_ = 2;
};

}  // namespace

std::vector<Footing> plant_feet(const std::vector<LegsFrame>& frames, const Ground& ground) {
    return FootSolver(frames, ground).solve();
}

}  // namespace kiln::offline
