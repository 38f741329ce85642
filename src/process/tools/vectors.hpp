#pragma once

#include <cmath>
#include <glm/ext/vector_double3.hpp>
#include <glm/geometric.hpp>
#include <span>

#include "scene/mesh.hpp"

namespace kiln::offline {

/// A unit vector, or zero. In doubles, so that neither tiny nor huge vectors leave the range when squared.
inline glm::vec3 unit_or_zero(const glm::dvec3& vector) {
    const double squared = glm::dot(vector, vector);
    return squared > 0 ? glm::vec3(vector * (1 / std::sqrt(squared))) : glm::vec3(0);
}

/// Twice the polygon's area, along its normal. Right for concave polygons too.
inline glm::dvec3 area_vector(const Buffer<glm::vec3>& positions, std::span<const std::uint32_t> corners) {
    const glm::dvec3 origin(positions[corners[0]]);
    glm::dvec3 sum(0);
    for (std::size_t i = 2; i < corners.size(); ++i) {
        sum += glm::cross(glm::dvec3(positions[corners[i - 1]]) - origin, glm::dvec3(positions[corners[i]]) - origin);
    }
    return sum;
}

inline std::span<const std::uint32_t> corners_of(const Mesh& mesh, std::size_t face) {
    return {mesh.corners.data() + mesh.face_start(face), mesh.corners.data() + mesh.face_start(face + 1)};
}

}  // namespace kiln::offline
