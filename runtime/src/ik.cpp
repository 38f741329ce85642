// Each joint is turned in its parent's space, where its rotation is rigid whatever scales or mirrors lie above.
#include "kiln/ik.hpp"

#include <algorithm>

#include "kiln/joints.hpp"
#include "transforms.hpp"

namespace kiln {
namespace {

constexpr Error pose_of_another_model{ErrorCode::mismatch, "the solver was bound to another model than the pose's"};

Result<std::vector<std::uint32_t>> find_chain(const Model& model, std::span<const std::string_view> names) {
    if (names.empty()) return Error{ErrorCode::mismatch, "the chain has no joints"};
    std::vector<std::uint32_t> chain;
    for (const std::string_view name : names) {
        const Result<std::uint32_t> joint = find_joint(model, name);
        if (!joint) return joint.error();
        std::int32_t above = model.nodes()[*joint].parent;
        while (!chain.empty() && above != static_cast<std::int32_t>(chain.back())) {
            if (above < 0) return Error{ErrorCode::mismatch, "a joint does not lie below the one before it", 0, name};
            above = model.nodes()[static_cast<std::size_t>(above)].parent;
        }
        chain.push_back(*joint);
    }
    return chain;
}

Matrix parent_matrix(const Pose& pose, std::uint32_t node) {
    const std::int32_t parent = pose.model().nodes()[node].parent;
    return parent < 0 ? Matrix{} : pose.matrices()[static_cast<std::size_t>(parent)];
}

void turn_joint(Pose& pose, std::uint32_t node, const Float4& turn) {
    Float4& rotation = pose.transforms()[node].rotation;
    rotation = format::unit_rotation(multiply(turn, rotation));
}

/// Returns the part of `v` that is perpendicular to a unit axis.
Float3 across(const Float3& v, const Float3& axis) {
    return v - axis * dot(v, axis);
}

/// Returns the rotation about a unit axis that brings one unit vector nearest to another. Where either lies along the
/// axis that rotation is undefined, so it fades out as the product of their sines falls below `steady`.
Float4 twist_towards(const Float3& axis, const Float3& from, const Float3& to, float steady) {
    const Float3 a = across(from, axis), b = across(to, axis);
    const float sine = dot(cross(a, b), axis), cosine = dot(a, b);
    const float size = std::sqrt(sine * sine + cosine * cosine);
    if (size < steady || cosine < 0) return axis_angle(axis, std::atan2(sine, cosine) * std::min(size / steady, 1.0F));
    return format::unit_rotation(Float4{axis.x * sine, axis.y * sine, axis.z * sine, size + cosine});
}

/// Returns the unit direction in which `v` leaves a line, or zero if the angle between the two is below `least`.
Float3 bend_of(const Float3& v, const Float3& line, float least = 1e-3F) {
    const Float3 axis = normalize(line), out = across(v, axis);
    return length(out) > least * length(v) ? normalize(across(out, axis)) : Float3{};
}

/// Eases a distance exponentially towards the limb's length: Nicholas, "Soft IK in XSI", 2007.
float soften(float distance, float reach, float softness) {
    const float range = reach * std::min(softness, 1.0F), start = reach - range;
    return range > 0 && distance > start ? reach - range * std::exp((start - distance) / range) : distance;
}

bool is_finite(const Float3& v) {
    return std::isfinite(dot(v, v));
}

}  // namespace

Result<TwoBoneIk> TwoBoneIk::bind(const Model& model, std::string_view upper, std::string_view middle,
                                  std::string_view end) {
    const std::string_view names[] = {upper, middle, end};
    const Result<std::vector<std::uint32_t>> chain = find_chain(model, names);
    if (!chain) return chain.error();
    const Pose rest(model);
    TwoBoneIk solver;
    solver.skeleton_ = rest.skeleton();
    solver.upper_ = (*chain)[0];
    solver.middle_ = (*chain)[1];
    solver.end_ = (*chain)[2];
    const Matrix to_upper = inverse(rest.matrices()[solver.upper_]);
    solver.rest_bend_ = bend_of(translation_of(to_upper * rest.matrices()[solver.middle_]),
                                translation_of(to_upper * rest.matrices()[solver.end_]));
    return solver;
}

Status TwoBoneIk::solve(Pose& pose, const Goal& goal) const {
    if (pose.skeleton() != skeleton_) return pose_of_another_model;
    if (turn(pose, goal)) pose.update_below(upper_);
    return {};
}

Status TwoBoneIk::apply(Pose& pose, const Goal& goal) const {
    if (pose.skeleton() != skeleton_) return pose_of_another_model;
    pose.update_above(end_);
    turn(pose, goal);
    return {};
}

bool TwoBoneIk::turn(Pose& pose, const Goal& goal) const {
    if (!(goal.weight > 0) || !is_finite(goal.target)) return false;
    const float weight = std::min(goal.weight, 1.0F);
    const std::span<const Matrix> matrices = pose.matrices();
    const Matrix from_base = parent_matrix(pose, upper_), to_base = inverse(from_base);
    const auto from_upper = [&](const Float3& point) {
        return transform_direction(to_base, point - translation_of(matrices[upper_]));
    };
    const Float3 middle = from_upper(translation_of(matrices[middle_]));
    const Float3 end = from_upper(translation_of(matrices[end_])), target = from_upper(goal.target);
    const float first = length(middle), second = length(end - middle);
    if (!(first > 0 && second > 0)) return false;

    // The middle joint is a hinge. A limb within a degree of straight bends as at rest, or else towards the pole.
    const Float3 along = middle * (1 / first);
    const Float3 pole = goal.pole ? normalize(from_upper(*goal.pole)) : Float3{};
    Float3 outward = bend_of(middle - end, along, 0.0175F);
    for (const Float3& hint : {transform_direction(to_matrix(pose.transforms()[upper_]), rest_bend_), pole,
                               Float3{0, 0, 1}, Float3{1, 0, 0}}) {
        if (dot(outward, outward) == 0) outward = bend_of(hint, along);
    }
    const Float3 hinge = cross(outward, along);

    // The law of cosines gives the angle by which the second bone leaves the line of the first.
    const double distance = soften(length(target), first + second, goal.softness);
    const double cosine = (distance * distance - double{first} * first - double{second} * second) / 2 / first / second;
    const auto flexion = static_cast<float>(std::acos(std::clamp(cosine, -1.0, 1.0)));
    const Float3 bent = middle + (along * std::cos(flexion) - outward * std::sin(flexion)) * second;

    Float4 swing = rotation_between(bent, target);
    if (goal.pole) {
        const Float3 knee = normalize(rotate(swing, cross(bent, hinge)));
        swing = multiply(twist_towards(normalize(rotate(swing, bent)), knee, pole, 1e-3F), swing);
    }
    const Matrix base_to_middle = inverse(parent_matrix(pose, middle_)) * from_base;
    const auto local = [&](const Float3& direction) { return transform_direction(base_to_middle, direction); };
    const Float4 bend = multiply(axis_angle(local(hinge), determinant(base_to_middle) < 0 ? -flexion : flexion),
                                 rotation_between(local(end - middle), local(along)));
    const Float4 old_end = goal.rotation ? rotation_of(matrices[end_]) : Float4{};
    turn_joint(pose, middle_, nlerp({0, 0, 0, 1}, bend, weight));
    turn_joint(pose, upper_, nlerp({0, 0, 0, 1}, swing, weight));

    if (goal.rotation) {
        pose.update_above(end_);
        const Float4 change = multiply(nlerp(old_end, *goal.rotation, weight), conjugate(rotation_of(matrices[end_])));
        const Float4 parent = rotation_of(parent_matrix(pose, end_));
        turn_joint(pose, end_, multiply(conjugate(parent), multiply(change, parent)));
    }
    return true;
}

Result<AimIk> AimIk::bind(const Model& model, std::span<const std::string_view> joints, std::optional<Float3> forward) {
    Result<std::vector<std::uint32_t>> chain = find_chain(model, joints);
    if (!chain) return chain.error();
    const Pose rest(model);
    const bool z_up = model.space() == Space::d3d_z_up;
    const Float3 front = z_up ? Float3{0, 1, 0} : Float3{0, 0, model.space() == Space::d3d ? -1.0F : 1.0F};
    AimIk solver;
    solver.skeleton_ = rest.skeleton();
    solver.joints_ = std::move(*chain);
    solver.up_ = z_up ? Float3{0, 0, 1} : Float3{0, 1, 0};
    solver.forward_ =
        normalize(transform_direction(inverse(rest.matrices()[solver.joints_.back()]), forward.value_or(front)));
    if (dot(solver.forward_, solver.forward_) == 0) {
        return Error{ErrorCode::mismatch, "the forward direction or the joint's scale is zero", 0, joints.back()};
    }
    return solver;
}

Status AimIk::solve(Pose& pose, const Goal& goal) const {
    if (pose.skeleton() != skeleton_) return pose_of_another_model;
    if (turn(pose, goal)) pose.update_below(joints_.front());
    return {};
}

Status AimIk::apply(Pose& pose, const Goal& goal) const {
    if (pose.skeleton() != skeleton_) return pose_of_another_model;
    pose.update_above(joints_.back());
    turn(pose, goal);
    return {};
}

bool AimIk::turn(Pose& pose, const Goal& goal) const {
    if (!(goal.weight > 0) || !is_finite(goal.target)) return false;
    const Matrix& last = pose.matrices()[joints_.back()];
    const Float3 eye = translation_of(last), gaze = normalize(transform_direction(last, forward_));
    Float3 target = goal.target, up = up_;
    if (goal.weight < 1 || goal.max_angle < Goal{}.max_angle) {
        const Float3 sight = target - eye, axis = cross(gaze, sight);
        const float angle = std::min(std::atan2(length(axis), dot(gaze, sight)), std::max(goal.max_angle, 0.0F));
        target = eye + rotate(axis_angle(axis, angle * std::min(goal.weight, 1.0F)), gaze) * length(sight);
    }

    for (std::size_t i = 0; i < joints_.size(); ++i) {
        const std::uint32_t joint = joints_[i];
        const Matrix from_parent = parent_matrix(pose, joint), to_parent = inverse(from_parent);
        const auto local = [&](const Float3& direction) {
            return normalize(transform_direction(to_parent, direction));
        };
        const Float3 to = local(target - eye);
        if (dot(to, to) == 0) continue;
        Float4 rotation = rotation_between(local(gaze), to);
        rotation = multiply(twist_towards(to, rotate(rotation, local(up_)), local(up), 0.1F), rotation);
        const std::size_t left = joints_.size() - i;
        if (left > 1) {
            const Float3 axis{rotation.x, rotation.y, rotation.z};
            const float angle = std::copysign(2 * std::atan2(length(axis), std::abs(rotation.w)), rotation.w);
            rotation = axis_angle(axis, angle / static_cast<float>(left));
            // Turning the goal the other way keeps the matrices below valid, so that one update serves the chain.
            const auto turned_back = [&](const Float3& v) {
                return transform_direction(from_parent, rotate(conjugate(rotation), transform_direction(to_parent, v)));
            };
            const Float3 pivot = translation_of(pose.matrices()[joint]);
            target = pivot + turned_back(target - pivot);
            up = turned_back(up);
        }
        turn_joint(pose, joint, rotation);
    }
    return true;
}

}  // namespace kiln
