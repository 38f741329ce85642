#include "stage/look_through.hpp"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

namespace kiln::viewer {

std::optional<kiln::Camera> camera_at(const Model& model, std::uint32_t node) {
    for (const kiln::Camera& camera : model.cameras()) {
        if (camera.node == node) return camera;
    }
    return std::nullopt;
}

glm::mat3 camera_axes(const glm::mat4& node_to_world, const kiln::Camera& camera) {
    const glm::mat3 linear(node_to_world);
    const glm::vec3 back = -direction_of(linear * to_glm(camera.direction));
    const glm::vec3 right = direction_of(glm::cross(direction_of(linear * to_glm(camera.up)), back));
    return right == glm::vec3(0) ? glm::mat3(1) : glm::mat3(right, glm::cross(back, right), back);
}

Camera look_through(const Actor& actor, const kiln::Camera& stored, float aspect, const DisplayOptions& display) {
    const kiln::Camera own = actor.animated(stored);
    const std::vector<Placement> placements = actor.placements(display);
    const glm::mat4 matrix = placements[0].node_to_world(own.node);
    const float metres = actor.model().metres_per_unit(), widening = std::max(own.aspect / aspect, 1.0F);

    // The target, which an orbit starts from, is as deep in the view as the middle of the scene.
    Lens lens{.axes = camera_axes(matrix, own)};
    const glm::vec3 position = matrix[3], back = lens.axes[2];
    const Box scene = actor.conservative_bounds(placements);
    const float depth =
        scene.empty() ? 10
                      : std::max({glm::dot(position - scene.centre(), back), glm::length(scene.size()) / 10, 1e-6F});

    lens.near_plane = own.near_plane * metres;
    if (own.projection == Projection::orthographic) {
        const float height = std::max(own.height * metres * widening, 1e-9F);
        lens.setback = 300 * std::max(height, depth);
        lens.frustum_height = height / lens.setback;
    } else {
        lens.frustum_height = 2 * std::tan(std::clamp(own.yfov, 1e-4F, 3.14F) / 2) * widening;
        if (!(lens.near_plane > 0)) lens.near_plane = depth / 1000;
    }
    lens.far_plane =
        own.far_plane * metres > lens.near_plane ? own.far_plane * metres : std::numeric_limits<float>::infinity();
    // Looking straight down or up, the yaw is in the camera's right.
    const float yaw =
        std::abs(back.y) < 0.999F ? std::atan2(back.x, back.z) : std::atan2(-lens.axes[0].z, lens.axes[0].x);
    return {position - back * depth, depth + lens.setback, glm::degrees(yaw),
            glm::degrees(std::asin(std::clamp(back.y, -1.0F, 1.0F))), lens};
}

}  // namespace kiln::viewer
