#include "common/optics.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <initializer_list>
#include <numbers>

namespace kiln::offline {
namespace {

bool are_amounts(std::initializer_list<float> values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value) && value >= 0; });
}

bool is_direction(const glm::vec3& vector) {
    return std::isnormal(glm::dot(vector, vector));
}

}  // namespace

double intensity_per_blender_watt(LightType type) {
    // A spot light is a point light with a shade.
    return type == LightType::directional ? lumens_per_watt : lumens_per_watt / (4 * std::numbers::pi);
}

double view_angle(double half_tangent) {
    return 2 * std::atan(half_tangent);
}

double half_tangent_of(double degrees) {
    return std::tan(glm::radians(degrees) / 2);
}

bool add_light(SceneLight light, SceneBase& scene, Warnings& warnings) {
    if (!are_amounts({light.color.r, light.color.g, light.color.b, light.intensity, light.range, light.inner_cone,
                      light.outer_cone}) ||
        !is_direction(light.direction)) {
        warnings.add({Code::skipped, "lights with negative or infinite values were skipped"});
        return false;
    }
    light.outer_cone = std::min(light.outer_cone, std::numbers::pi_v<float> / 2);
    light.inner_cone = std::min(light.inner_cone, light.outer_cone);
    scene.lights.push_back(light);
    return true;
}

bool add_camera(const SceneCamera& camera, SceneBase& scene, Warnings& warnings) {
    const bool has_view = camera.projection == Projection::perspective
                              ? camera.yfov > 0 && camera.yfov < std::numbers::pi_v<float>
                              : camera.height > 0;
    if (!has_view || !are_amounts({camera.height, camera.aspect, camera.far_plane}) ||
        !std::isfinite(camera.near_plane) || !is_direction(glm::cross(camera.direction, camera.up))) {
        warnings.add({Code::skipped, "cameras without a usable view were skipped",
                      "give each a field of view or a size above 0"});
        return false;
    }
    scene.cameras.push_back(camera);
    return true;
}

void skip_light(Warnings& warnings) {
    warnings.add({Code::skipped, "area, volume and ambient lights were skipped; their nodes are kept",
                  "use point, spot or directional lights"});
}

void skip_lens_shift(Warnings& warnings) {
    warnings.add({Code::skipped, "the lens shift of cameras was skipped"});
}

std::uint32_t add_mount(std::string name, std::uint32_t parent, const glm::vec3& position, SceneBase& scene) {
    SceneNode node{.name = std::move(name), .parent = parent, .hidden = parent != none && scene.nodes[parent].hidden};
    node.rest.translation = position;
    scene.nodes.push_back(std::move(node));
    return static_cast<std::uint32_t>(scene.nodes.size() - 1);
}

}  // namespace kiln::offline
