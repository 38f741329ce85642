#include "distances.hpp"

namespace kiln::test {

Points points_of(const Shipped& shipped, float elbow_degrees, float morph) {
    Pose pose(shipped.model);
    const float half = glm::radians(elbow_degrees / 2);
    if (elbow_degrees != 0) pose.transforms()[1].rotation = {std::sin(half), 0, 0, std::cos(half)};
    if (morph != 0) pose.morph_weights()[0] = morph;
    pose.update();
    std::vector<PosedVertex> vertices(shipped.mesh().vertex_count);
    pose.deform(shipped.model.instances()[0], vertices);
    Points points;
    for (const PosedVertex& vertex : vertices) points.push_back(loaded(vertex.position));
    return points;
}

/// By solving for the foot's barycentric coordinates, and else by the edges.
double distance_to(const glm::dvec3& p, const std::array<glm::dvec3, 3>& t) {
    const glm::dvec3 normal = glm::normalize(glm::cross(t[1] - t[0], t[2] - t[0]));
    const glm::dvec3 foot = glm::inverse(glm::dmat3(t[1] - t[0], t[2] - t[0], normal)) * (p - t[0]);
    if (foot.x >= 0 && foot.y >= 0 && foot.x + foot.y <= 1) return std::abs(foot.z);
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < 3; ++i) {
        const glm::dvec3 edge = t[(i + 1) % 3] - t[i];
        const double along = glm::clamp(glm::dot(p - t[i], edge) / glm::dot(edge, edge), 0.0, 1.0);
        least = std::min(least, glm::distance(p, t[i] + along * edge));
    }
    return least;
}

double farthest(const Points& samples, const Points& points, const std::vector<Triangle>& triangles) {
    double most = 0;
    std::size_t last = 0;  // The triangle that was near the previous sample.
    for (const glm::vec3& point : samples) {
        double least = HUGE_VAL;
        for (std::size_t i = 0, first = last; i < triangles.size() && least > most; ++i) {
            last = (first + i) % triangles.size();
            const auto [a, b, c] = triangles[last];
            least = std::min(least, distance_to(point, {points[a], points[b], points[c]}));
        }
        most = std::max(most, least);
    }
    return most;
}

Points samples_of(const Points& points, const std::vector<Triangle>& triangles, int steps) {
    Points samples;
    for (const auto& [a, b, c] : triangles) {
        for (int i = 0; i <= steps; ++i) {
            for (int k = 0; i + k <= steps; ++k)
                samples.push_back(glm::mat3(points[a], points[b], points[c]) *
                                  (glm::vec3(i, k, steps - i - k) / static_cast<float>(steps)));
        }
    }
    return samples;
}

}  // namespace kiln::test
