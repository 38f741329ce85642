#include "stage/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace kiln::viewer {
namespace {

const float field_of_view = glm::radians(32.0F);

/// Returns the distance from which a camera with no lens sees as much at the target.
float orbit_distance(const Camera& camera) {
    return camera.distance * (camera.frustum_height() / Camera().frustum_height());
}

}  // namespace

glm::mat3 Camera::axes() const {
    if (lens) return lens->axes;
    const float around = glm::radians(yaw), up = glm::radians(pitch);
    const glm::vec3 back(std::sin(around) * std::cos(up), std::sin(up), std::cos(around) * std::cos(up));
    const glm::vec3 right(std::cos(around), 0, -std::sin(around));
    return {right, glm::cross(back, right), back};
}

glm::vec3 Camera::eye() const {
    return target + axes()[2] * distance;
}

float Camera::frustum_height() const {
    return lens ? lens->frustum_height : 2 * std::tan(field_of_view / 2);
}

float Camera::view_height(const glm::vec3& at) const {
    return std::abs(glm::dot(eye() - at, axes()[2])) * frustum_height();
}

glm::mat4 Camera::world_to_clip(float aspect, const Box& scene) const {
    float farthest = distance + 2 * ground_radius();
    if (!scene.empty()) farthest = std::max(farthest, glm::distance(eye(), scene.centre()) + glm::length(scene.size()));
    const float setback = lens ? lens->setback : 0, nearest = lens ? lens->near_plane : distance / 40;
    if (lens) farthest = std::min(lens->far_plane, std::max(farthest - setback, 2 * std::abs(nearest)));
    const glm::vec2 half = glm::vec2(aspect, 1) * frustum_height() / 2.0F * (setback > 0 ? setback : nearest);
    const glm::mat4 projection = setback > 0 ? glm::ortho(-half.x, half.x, -half.y, half.y, nearest, farthest)
                                             : glm::frustum(-half.x, half.x, -half.y, half.y, nearest, farthest);
    return projection * glm::translate(glm::mat4(glm::transpose(axes())), -target - axes()[2] * (distance - setback));
}

Camera Camera::freed() const {
    return {target, lens && lens->setback > 0 ? orbit_distance(*this) : distance, yaw, pitch};
}

void Camera::frame(const Box& box, float aspect) {
    if (box.empty()) return;
    constexpr float fill_fraction = 0.9F;
    const glm::vec2 slope = glm::vec2(aspect, 1) * frustum_height() / 2.0F * fill_fraction;
    target = box.centre();
    distance = 0;
    for (const glm::vec3& corner : box.corners()) {
        const glm::vec3 in_view_space = (corner - target) * axes();
        distance = std::max(distance, in_view_space.z + std::max(std::abs(in_view_space.x) / slope.x,
                                                                 std::abs(in_view_space.y) / slope.y));
    }
    if (!(distance > 0)) distance = 1;
}

void Camera::orbit(glm::vec2 degrees) {
    yaw = std::remainder(yaw + degrees.x, 360.0F);
    pitch = std::clamp(pitch + degrees.y, -90.0F, 90.0F);
}

void Camera::pan(glm::vec2 offset) {
    target += axes() * glm::vec3(-offset.x, offset.y, 0) * frustum_height() * distance;
}

void Camera::zoom(float factor) {
    distance = std::clamp(distance / factor, 1e-9F, 1e12F);
}

float Camera::grid_spacing() const {
    return std::pow(10.0F, std::floor(std::log10(orbit_distance(*this) / 7)));
}

float Camera::ground_radius() const {
    return 1.5F * orbit_distance(*this);
}

}  // namespace kiln::viewer
