#include "fbx/node_maths.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace kiln::offline::fbx {
namespace {

std::array<int, 3> axes_of(RotationOrder order) {
    constexpr std::array<std::array<int, 3>, 6> axes{
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    return axes[static_cast<std::size_t>(order)];
}

/// An angle as quarter turns, and the radians that remain.
struct ReducedAngle {
    std::int32_t quarters;
    double rest;
};

ReducedAngle reduce(double degrees) {
    if (!(std::abs(degrees) < 1e9)) degrees = std::isfinite(degrees) ? std::fmod(degrees, 360) : 0;
    const auto quarters = static_cast<std::int32_t>(degrees / 90 + std::copysign(0.5, degrees));
    return {quarters, glm::radians(degrees - 90.0 * quarters)};
}

/// Computes sine and cosine without the C library, whose last bit varies between systems; cooked bytes must not.
/// This is Taylor's series, from the inside out. Within 45 degrees the next terms are below a double's precision.
template <std::size_t count>
void sines_and_cosines(const std::array<double, count>& x, std::array<double, count>& sines,
                       std::array<double, count>& cosines) {
    sines.fill(1);
    cosines.fill(1);
    for (int n = 16; n > 0; n -= 2) {
        const double for_sine = 1.0 / (n * (n + 1)), for_cosine = 1.0 / (n * (n - 1));
        for (std::size_t i = 0; i < count; ++i) {
            sines[i] = 1 - sines[i] * (x[i] * x[i] * for_sine);
            cosines[i] = 1 - cosines[i] * (x[i] * x[i] * for_cosine);
        }
    }
    for (std::size_t i = 0; i < count; ++i) sines[i] *= x[i];
}

/// Turns up to `count` rotations further, about one axis. The results are exact at right angles.
template <std::size_t count, int axis>
void turn_about(std::span<const glm::dvec3> degrees, glm::dquat* rotations) {
    std::array<std::int32_t, count> quarters{};
    std::array<double, count> rests{}, sines, cosines;
    for (std::size_t i = 0; i < degrees.size(); ++i) {
        const ReducedAngle half = reduce(degrees[i][axis] / 2);
        quarters[i] = half.quarters;
        rests[i] = half.rest;
    }
    sines_and_cosines(rests, sines, cosines);
    for (std::size_t i = 0; i < degrees.size(); ++i) {
        if (degrees[i][axis] == 0) continue;
        const std::array by_quadrant{sines[i], cosines[i], 0 - sines[i], -cosines[i]};
        const double sine = by_quadrant[quarters[i] & 3], cosine = by_quadrant[(quarters[i] + 1) & 3];
        rotations[i] =
            glm::dquat(cosine, axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0) * rotations[i];
    }
}

template <std::size_t count>
void turn_by_euler(std::span<const glm::dvec3> degrees, RotationOrder order, glm::dquat* rotations) {
    constexpr std::array turns{turn_about<count, 0>, turn_about<count, 1>, turn_about<count, 2>};
    for (const int axis : axes_of(order)) {
        if (std::ranges::any_of(degrees, [axis](const glm::dvec3& angles) { return angles[axis] != 0; }))
            turns[static_cast<std::size_t>(axis)](degrees, rotations);
    }
}

}  // namespace

glm::dquat from_euler(glm::dvec3 degrees, RotationOrder order) {
    glm::dquat rotation(1, 0, 0, 0);
    turn_by_euler<1>({&degrees, 1}, order, &rotation);
    return rotation;
}

std::vector<glm::dquat> from_euler(std::span<const glm::dvec3> degrees, RotationOrder order) {
    if (degrees.size() == 1) return {from_euler(degrees[0], order)};
    constexpr std::size_t batch = 32;
    std::vector<glm::dquat> rotations(degrees.size(), glm::dquat(1, 0, 0, 0));
    for (std::size_t i = 0; i < degrees.size(); i += batch)
        turn_by_euler<batch>(degrees.subspan(i, std::min(batch, degrees.size() - i)), order, &rotations[i]);
    return rotations;
}

glm::dvec3 to_euler(const glm::dquat& rotation, RotationOrder order) {
    const auto [a, b, c] = axes_of(order);
    const double sign = b == (a + 1) % 3 ? 1 : -1;
    const glm::dmat3 m = glm::mat3_cast(rotation);
    const double cosine = std::hypot(m[a][a], m[a][b]);
    glm::dvec3 radians(0);
    radians[b] = std::atan2(-sign * m[a][c], cosine);
    if (cosine > 1e-8) {
        radians[a] = std::atan2(sign * m[b][c], m[c][c]);
        radians[c] = std::atan2(sign * m[a][b], m[a][a]);
    } else {
        radians[a] = std::atan2(-sign * m[c][b], m[b][b]);  // Gimbal lock: the first and last axes are one.
    }
    return glm::degrees(radians);
}

glm::dmat4 to_matrix(const Trs& transform) {
    glm::dmat4 matrix = glm::mat4_cast(transform.rotation);
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
    matrix[3] = glm::dvec4(transform.translation, 1);
    return matrix;
}

// The rotation order governs neither the pre-rotation nor the post-rotation.
glm::dquat local_rotation(const NodeValues& values) {
    return from_euler(values.pre_rotation, RotationOrder::xyz) * from_euler(values.rotation, values.order) *
           glm::conjugate(from_euler(values.post_rotation, RotationOrder::xyz));
}

std::vector<glm::dquat> local_rotations(std::span<const glm::dvec3> pre, std::span<const glm::dvec3> own,
                                        std::span<const glm::dvec3> post, RotationOrder order,
                                        std::size_t frame_count) {
    const std::array parts{from_euler(pre, RotationOrder::xyz), from_euler(own, order),
                           from_euler(post, RotationOrder::xyz)};
    std::vector<glm::dquat> rotations(frame_count);
    for (std::size_t frame = 0; frame < frame_count; ++frame) {
        const auto part = [&](std::size_t i) { return parts[i][std::min(frame, parts[i].size() - 1)]; };
        rotations[frame] = part(0) * part(1) * glm::conjugate(part(2));
    }
    return rotations;
}

bool is_uniform(const glm::dvec3& scale) {
    const double tolerance = 1e-4 * std::abs(scale.x);
    return std::abs(scale.y - scale.x) <= tolerance && std::abs(scale.z - scale.x) <= tolerance;
}

}  // namespace kiln::offline::fbx
