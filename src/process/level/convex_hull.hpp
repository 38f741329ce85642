#pragma once

#include <cstddef>
#include <glm/ext/vector_double3.hpp>
#include <span>
#include <vector>

#include "scene/level.hpp"

namespace kiln::offline {

/// PhysX takes 255 faces, which 129 vertices can reach, and Jolt 256 vertices.
inline constexpr std::size_t most_hull_vertices = 128;

/// Returns the thickness that a flat shape of this size gets, since physics engines need a volume.
double slab_thickness(double size, double units_per_metre);

/// Returns the convex hull, or the one over its most_hull_vertices most prominent points. Flat points give a slab that
/// lies behind them, seen from `facing`. Points on one line give nothing.
CollisionMesh convex_hull(std::span<const glm::vec3> points, const glm::dvec3& facing, double units_per_metre);

/// Returns those of the points that convex_hull() uses.
std::vector<glm::vec3> hull_points(std::span<const glm::vec3> points);

}  // namespace kiln::offline
