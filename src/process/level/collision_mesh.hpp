#pragma once

#include <glm/ext/matrix_double3x3.hpp>
#include <span>
#include <vector>

#include "scene/level.hpp"

namespace kiln::offline {

/// Throws unless floats can hold the vector's square, which physics engines compute.
void check_collision_size(const glm::dvec3& vector);

/// Rounds a vertex that passes that check.
glm::vec3 collision_point(const glm::dvec3& point);

/// Moves triangles by a matrix, joins their equal positions, and drops those that repeat another or have no area.
/// They keep facing outwards if the matrix mirrors.
CollisionMesh weld_triangles(std::span<const glm::vec3> positions, std::span<const std::uint32_t> corners,
                             const glm::dmat3& matrix);

/// Returns the separate pieces of a welded mesh. Solids that only touch, at a corner, an edge or a face, are separate.
std::vector<CollisionMesh> split_into_pieces(const CollisionMesh& mesh);

/// Returns the sum of the triangles' normals, each times twice its area. That is zero for a closed mesh.
glm::dvec3 facing_of(const CollisionMesh& mesh);

}  // namespace kiln::offline
