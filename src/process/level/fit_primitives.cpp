#include "level/fit_primitives.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "scene/origin.hpp"

namespace kiln::offline {
namespace {

Primitive box_along(std::span<const glm::vec3> points, const glm::dmat3& axes) {
    PreciseBox box;
    for (const glm::dvec3 point : points) box.add(point * axes);
    return {axes * ((box.lower + box.upper) / 2.0), axes, (box.upper - box.lower) / 2.0};
}

/// Unlike the volume, this still ranks the boxes around a flat shape.
double surface_of(const Primitive& box) {
    const glm::dvec3& half = box.half_extents;
    return half.x * half.y + half.y * half.z + half.z * half.x;
}

glm::dvec3 mean_of(std::span<const glm::vec3> points) {
    glm::dvec3 sum(0);
    for (const glm::dvec3 point : points) sum += point;
    return sum / static_cast<double>(points.size());
}

/// Squaring the covariance over and over leaves only its largest eigenvector.
glm::dvec3 longest_axis(std::span<const glm::vec3> points, const glm::dvec3& mean) {
    glm::dmat3 spread(0);
    for (const glm::dvec3 point : points) spread += glm::outerProduct(point - mean, point - mean);
    for (int i = 0; i < 24; ++i) {
        const double trace = spread[0][0] + spread[1][1] + spread[2][2];
        if (!(trace > 0)) return {0, 1, 0};
        spread = (spread / trace) * (spread / trace);
    }
    return glm::normalize(spread[std::ranges::max(std::array{0, 1, 2}, {}, [&](int i) { return spread[i][i]; })]);
}

/// Returns a rotation that takes Y to this unit vector.
glm::dmat3 axes_around(const glm::dvec3& y) {
    const glm::dvec3 other = std::abs(y.x) < 0.7 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 0, 1);
    const glm::dvec3 z = glm::normalize(glm::cross(other, y));
    return {glm::cross(y, z), y, z};
}

/// Sets the centre and radius, ignoring `axis` unless that is zero. The middle of the bounds is off for a polygon with
/// an odd number of sides, and the mean for uneven vertices, so the better one is taken.
void enclose(Primitive& round, std::span<const glm::vec3> points, const glm::dvec3& mean, const glm::dvec3& axis) {
    const auto across = [&](const glm::dvec3& vector) { return vector - axis * glm::dot(vector, axis); };
    const auto reach = [&](const glm::dvec3& centre) {
        double most = 0;
        for (const glm::dvec3 point : points) most = std::max(most, glm::length(across(point - centre)));
        return most;
    };
    const glm::dvec3 other = round.centre + across(mean - round.centre);
    round.radius = reach(round.centre);
    if (const double radius = reach(other); radius < round.radius * (1 - 1e-6)) {
        round.centre = other;
        round.radius = radius;
    }
}

}  // namespace

double Primitive::volume() const {
    const glm::dvec3& half = half_extents;
    if (radius == 0) return 8 * half.x * half.y * half.z;
    return std::numbers::pi * radius * radius * (2 * half.y + 4 * radius / 3);
}

Primitive fit_box(std::span<const glm::vec3> points, const CollisionMesh& hull, double tolerance) {
    const Primitive upright = box_along(points, glm::dmat3(1));
    Primitive best = box_along(hull.vertices, glm::dmat3(1));
    for (std::size_t i = 0; i < hull.indices.size(); ++i) {
        const auto corner = [&](std::size_t k) {
            return glm::dvec3(hull.vertices[hull.indices[i / 3 * 3 + (i + k) % 3]]);
        };
        const glm::dvec3 edge = corner(1) - corner(0), normal = glm::cross(edge, corner(2) - corner(0));
        if (!(glm::length(normal) > 1e-6 * glm::dot(edge, edge))) continue;
        const glm::dvec3 x = glm::normalize(edge), y = glm::normalize(normal);
        const Primitive box = box_along(hull.vertices, {x, y, glm::cross(x, y)});
        if (surface_of(box) < surface_of(best)) best = box;
    }
    best = box_along(points, best.axes);
    return surface_of(upright) > tolerance * surface_of(best) ? best : upright;
}

Primitive fit_sphere(std::span<const glm::vec3> points) {
    Primitive sphere{box_along(points, glm::dmat3(1)).centre};
    enclose(sphere, points, mean_of(points), glm::dvec3(0));
    return sphere;
}

Primitive fit_capsule(std::span<const glm::vec3> points) {
    const glm::dvec3 mean = mean_of(points);
    Primitive best;
    for (const glm::dvec3& axis : {glm::dvec3(0, 1, 0), {0, 0, 1}, {1, 0, 0}, longest_axis(points, mean)}) {
        Primitive capsule = box_along(points, axes_around(axis));
        enclose(capsule, points, mean, axis);
        capsule.half_extents = {0, std::max(0.0, capsule.half_extents.y - capsule.radius), 0};
        if (best.radius == 0 || capsule.volume() < best.volume() * (1 - 1e-4)) best = capsule;
    }
    return best;
}

bool is_model_of(std::span<const glm::vec3> points, const Primitive& round) {
    const double half_height = round.half_extents.y;
    const auto is_near = [&](double length) { return std::abs(length - round.radius) < 0.1 * round.radius; };
    const auto is_on_surface = [&](const glm::dvec3& point) {
        const glm::dvec3 local = (point - round.centre) * round.axes;
        const double beyond = std::max(0.0, std::abs(local.y) - half_height);
        return is_near(glm::length(glm::dvec3(local.x, beyond, local.z))) ||
               (half_height > 0 && is_near(glm::length(glm::dvec3(local.x, 0, local.z))));
    };
    // The corners of any box lie on a sphere.
    constexpr std::size_t box_corners = 8;
    return points.size() > box_corners && std::ranges::all_of(points, is_on_surface);
}

}  // namespace kiln::offline
