#include "stage/maths.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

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

// Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes from the World-View-Projection Matrix" (2001).
Frustum::Frustum(const glm::mat4& world_to_clip) {
    const glm::mat4 rows = glm::transpose(world_to_clip);
    planes_ = {rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]};
    for (glm::vec4& plane : planes_) plane /= glm::length(glm::vec3(plane));
}

bool Frustum::touches(const glm::vec3& centre, float radius) const {
    return std::ranges::none_of(
        planes_, [&](const glm::vec4& plane) { return glm::dot(plane, glm::vec4(centre, 1)) < -radius; });
}

// A radix sort, because a frame may order 100,000 characters or a million triangles.
std::vector<std::uint32_t> ascending_order(std::span<const float> keys) {
    std::vector<std::uint32_t> order(keys.size()), next(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    for (int shift = 0; shift < 32; shift += 8) {
        const auto digit = [&](std::uint32_t index) {
            const auto bits = std::bit_cast<std::uint32_t>(keys[index]);
            return (bits >> 31 != 0 ? ~bits : bits | 1U << 31) >> shift & 255;
        };
        std::array<std::uint32_t, 256> starts{};
        for (const std::uint32_t index : order) ++starts[digit(index)];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
        for (const std::uint32_t index : order) next[starts[digit(index)]++] = index;
        order.swap(next);
    }
    return order;
}

}  // namespace kiln::viewer
