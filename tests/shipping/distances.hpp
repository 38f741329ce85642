// A model's triangles as they are drawn, and a slow, plain measure of how far two surfaces are apart.
#pragma once

#include "shapes.hpp"

namespace kiln::test {

using Points = std::vector<glm::vec3>;

/// The first instance's vertices in model space, with the second node turned about X and the first morph at a weight.
Points points_of(const Shipped& shipped, float elbow_degrees = 0, float morph = 0);

double distance_to(const glm::dvec3& p, const std::array<glm::dvec3, 3>& triangle);

/// The greatest distance from `samples` to the triangles, which index `points`.
double farthest(const Points& samples, const Points& points, const std::vector<Triangle>& triangles);

/// Points all over the triangles, with `steps` intervals along each edge.
Points samples_of(const Points& points, const std::vector<Triangle>& triangles, int steps);

}  // namespace kiln::test
