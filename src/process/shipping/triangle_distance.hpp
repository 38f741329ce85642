#pragma once

#include <algorithm>
#include <cmath>
#include <glm/ext/vector_double3.hpp>
#include <glm/geometric.hpp>

namespace kiln::offline {

/// `offset` leads from the segment's start to the point.
inline double squared_distance_to_segment(const glm::dvec3& offset, const glm::dvec3& edge) {
    const double along = glm::dot(offset, edge), length = glm::dot(edge, edge);
    const glm::dvec3 rest = along <= 0 ? offset : offset - edge * std::min(1.0, along / length);
    return glm::dot(rest, rest);
}

/// The triangle may have no area. Where the distance is over `limit`, the result may be any number that is too.
inline double squared_distance_to_triangle(const glm::dvec3& p, const glm::dvec3& a, const glm::dvec3& b,
                                           const glm::dvec3& c, double limit) {
    const glm::dvec3 normal = glm::cross(b - a, c - a);
    const double height = glm::dot(p - a, normal), area = glm::dot(normal, normal);
    if (height * height > limit * area) return 2 * limit + height * height / area;
    double least = HUGE_VAL;
    const auto try_edge = [&](const glm::dvec3& from, const glm::dvec3& to) {
        if (glm::dot(glm::cross(to - from, p - from), normal) <= 0)
            least = std::min(least, squared_distance_to_segment(p - from, to - from));
    };
    try_edge(a, b);
    try_edge(b, c);
    try_edge(c, a);
    return least == HUGE_VAL ? height * height / area : least;
}

}  // namespace kiln::offline
