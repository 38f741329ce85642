#include "draw/markers.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stage/lights.hpp"
#include "stage/look_through.hpp"

namespace kiln::viewer {
namespace {

using Lines = std::vector<glm::vec3>;

/// A symbol keeps its size in the picture.
float symbol_radius(const Camera& camera, const glm::vec3& at) {
    return camera.view_height(at) / 50;
}

/// A diamond, with a line the way that the node faces.
Lines empty_symbol(const glm::mat4& matrix, float radius, const glm::vec3& forward) {
    const glm::vec3 at = matrix[3];
    Lines lines{at, at + direction_of(glm::mat3(matrix) * forward) * 2.5F * radius};
    for (int axis = 0; axis < 3; ++axis) {
        const glm::vec3 a = direction_of(matrix[axis]) * radius, b = direction_of(matrix[(axis + 1) % 3]) * radius;
        lines.insert(lines.end(), {at + a, at + b, at + b, at - a, at - a, at - b, at - b, at + a});
    }
    return lines;
}

/// A selected light also shows how far it reaches.
Lines light_symbol(const WorldLight& light, const Camera& camera, bool selected) {
    const glm::vec3 &at = light.position, &along = light.direction;
    const float radius = symbol_radius(camera, at);
    const glm::vec3 right = camera.axes()[0], up = camera.axes()[1];
    const glm::vec3 side =
        direction_of(glm::cross(along, std::abs(along.y) < 0.9F ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0)));
    const glm::vec3 other = glm::cross(along, side);
    const bool shows_range = selected && light.range > 0;
    Lines lines;
    add_arc(lines, at, right * radius / 2.0F, up * radius / 2.0F);
    if (light.directional()) {
        for (const glm::vec3& offset : {side, other, -side, -other})
            lines.insert(lines.end(), {at + offset * radius / 2.0F, at + (offset / 2.0F + along * 4.0F) * radius});
    } else if (light.type == static_cast<std::int32_t>(LightType::spot)) {
        const float length = shows_range ? light.range : 4 * radius;
        const float width = length * std::sqrt(1 - light.cos_outer * light.cos_outer);
        const glm::vec3 end = at + along * length * light.cos_outer;
        add_arc(lines, end, side * width, other * width);
        for (const glm::vec3& offset : {side, other, -side, -other})
            lines.insert(lines.end(), {at, end + offset * width});
    } else {
        for (const glm::vec3& ray : {right, up, (right + up) * 0.707F, (right - up) * 0.707F}) {
            for (const float sign : {-radius, radius})
                lines.insert(lines.end(), {at + ray * sign * 0.7F, at + ray * sign * 1.2F});
        }
        if (shows_range) add_arc(lines, at, right * light.range, up * light.range);
    }
    return lines;
}

/// The start of the camera's view, with a triangle on its top.
Lines camera_symbol(const glm::mat4& matrix, const kiln::Camera& camera, float radius) {
    const glm::mat3 axes = camera_axes(matrix, camera);
    const bool orthographic = camera.projection == Projection::orthographic;
    const glm::vec3 at = matrix[3];
    const glm::vec3 corner = glm::normalize(glm::vec3(glm::vec2(camera.aspect > 0 ? camera.aspect : 1.5F, 1) *
                                                          (orthographic ? 0.4F : std::tan(camera.yfov / 2)),
                                                      -1)) *
                             3.5F * radius;
    const auto point = [&](float x, float y, float z = 1) { return at + axes * (corner * glm::vec3(x, y, z)); };
    Lines lines{point(-0.5F, 1), point(0, 1.7F), point(0, 1.7F), point(0.5F, 1)};
    for (const glm::vec2 v : {glm::vec2(1, 1), {1, -1}, {-1, -1}, {-1, 1}}) {
        lines.insert(lines.end(),
                     {point(v.x, v.y), point(v.y, -v.x), point(v.x, v.y), orthographic ? point(v.x, v.y, 0) : at});
        if (orthographic) lines.insert(lines.end(), {point(v.x, v.y, 0), point(v.y, -v.x, 0)});
    }
    return lines;
}

}  // namespace

std::vector<std::uint32_t> marked_nodes(const FrameInput& input) {
    if (input.crowd || !(input.display.markers || input.lacks_meshes())) return {};
    const Model& model = input.actor.model();
    // An empty node is a marker unless it is a joint, or only groups other nodes.
    std::vector<bool> marked = skin_nodes(model);
    marked.flip();
    for (const Node& node : model.nodes()) {
        const auto parent = static_cast<std::size_t>(node.parent);
        if (node.parent >= 0 && model.nodes()[parent].properties().empty()) marked[parent] = false;
    }
    for (const Instance& instance : model.instances()) marked[instance.node] = false;
    for (const Collider& collider : model.colliders()) marked[collider.node] = false;
    for (const Prop& prop : input.placements[0].asset->props) marked[prop.node] = false;
    for (const Light& light : model.lights()) marked[light.node] = true;
    for (const kiln::Camera& camera : model.cameras()) marked[camera.node] = true;

    std::vector<std::uint32_t> nodes;
    for (std::uint32_t i = 0; i < marked.size(); ++i) {
        const Node node = model.nodes()[i];
        if ((node.socket || (marked[i] && !node.helper)) && i != input.display.camera &&
            input.placements[0].shows(input.display, i))
            nodes.push_back(i);
    }
    return nodes;
}

void add_marker_lines(std::vector<GizmoVertex>& lines, const FrameInput& input) {
    const Placement& root = input.placements[0];
    const Model& model = root.model();
    std::map<std::uint32_t, Light> lights;
    std::map<std::uint32_t, kiln::Camera> cameras;
    for (const Light& light : model.lights()) lights[light.node] = light;
    for (const kiln::Camera& camera : model.cameras()) cameras[camera.node] = camera;
    for (const std::uint32_t node : marked_nodes(input)) {
        const glm::mat4 matrix = root.node_to_world(node);
        const float radius = symbol_radius(input.camera, matrix[3]);
        const bool selected = node == input.display.node;
        const auto add = [&](const Lines& symbol, const glm::vec3& color) {
            for (const glm::vec3& end : symbol) lines.push_back({end, gizmo_color(selected ? selection_color : color)});
        };
        const bool is_light = lights.contains(node), is_camera = cameras.contains(node);
        if (is_light)
            add(light_symbol(to_world(root, input.actor.animated(lights[node])), input.camera, selected),
                {1.0F, 0.92F, 0.3F});
        if (is_camera) add(camera_symbol(matrix, input.actor.animated(cameras[node]), radius), {0.35F, 0.85F, 1.0F});
        if (!is_light && !is_camera)
            add(empty_symbol(matrix, radius, axes_of(model.space()) * glm::vec3(0, 0, -1)), {1.0F, 0.4F, 0.9F});
    }
}

std::vector<GizmoVertex> marker_targets(const FrameInput& input) {
    const glm::mat3 axes = input.camera.axes();
    std::vector<GizmoVertex> triangles;
    for (const std::uint32_t node : marked_nodes(input)) {
        const glm::vec3 at = input.placements[0].node_to_world(node)[3];
        const float radius = symbol_radius(input.camera, at);
        const glm::vec3 front =
            at + direction_of(input.camera.eye() - at) * 2.0F * radius;  // A marker often lies on a floor.
        for (const glm::vec2 v : {glm::vec2(-1, -1), {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}})
            triangles.push_back({front + axes * glm::vec3(v, 0) * radius, identity_color(node)});
    }
    return triangles;
}

}  // namespace kiln::viewer
