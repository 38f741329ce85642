#pragma once

#include <glm/ext/matrix_double3x3.hpp>
#include <glm/ext/vector_double3.hpp>
#include <span>

#include "scene/level.hpp"

namespace kiln::offline {

/// A box, a sphere or a capsule: the points within `radius` of a box, which may be a line or a point.
struct Primitive {
    glm::dvec3 centre{0};
    glm::dmat3 axes{1};  ///< A rotation. A capsule lies along the second.
    glm::dvec3 half_extents{0};
    double radius = 0;

    double volume() const;
};

/// Returns the smallest box around the points that lies against a face and an edge of their hull. The box along the
/// axes is preferred unless that one's surface is more than `tolerance` times as large.
Primitive fit_box(std::span<const glm::vec3> points, const CollisionMesh& hull, double tolerance);

Primitive fit_sphere(std::span<const glm::vec3> points);

/// Returns the capsule with the points' length and width. The rims of a cylinder lie outside it.
Primitive fit_capsule(std::span<const glm::vec3> points);

/// Whether all points lie near the surface of a sphere or capsule, or on the rims of the cylinder around it.
bool is_model_of(std::span<const glm::vec3> points, const Primitive& round);

}  // namespace kiln::offline
