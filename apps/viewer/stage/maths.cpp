#include "stage/maths.hpp"

namespace kiln::viewer {

glm::mat4 to_glm(const Matrix& matrix) {
    const auto& [x, y, z] = matrix;
    return {x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0, x.w, y.w, z.w, 1};
}

glm::mat3 axes_of(Space space) {
    if (space == Space::d3d) return {1, 0, 0, 0, 1, 0, 0, 0, -1};
    if (space == Space::d3d_z_up) return {1, 0, 0, 0, 0, 1, 0, 1, 0};
    return glm::mat3(1);
}

glm::mat4 model_to_world(const Model& model) {
    return {axes_of(model.space()) * model.metres_per_unit()};
}

std::array<glm::vec3, 8> Box::corners() const {
    std::array<glm::vec3, 8> points{};
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = glm::mix(lower, upper, glm::bvec3(i & 1, i & 2, i & 4));
    return points;
}

void Box::add(const glm::vec3& point) {
    add(Box{point, point});
}

void Box::add(const Box& box) {
    lower = glm::min(lower, box.lower);
    upper = glm::max(upper, box.upper);
}

Box apply(const glm::mat4& matrix, const Box& box) {
    if (box.empty()) return box;
    Box result;
    for (const glm::vec3& corner : box.corners()) result.add(apply(matrix, corner));
    return result;
}

}  // namespace kiln::viewer
