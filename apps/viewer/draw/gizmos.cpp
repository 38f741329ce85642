#include "draw/gizmos.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "draw/markers.hpp"

namespace kiln::viewer {
namespace {

void add_box(std::vector<GizmoVertex>& lines, const glm::mat4& matrix, const Box& box, const glm::vec3& color) {
    std::vector<glm::vec3> edges;
    add_box_edges(edges, box);
    for (const glm::vec3& end : edges) lines.push_back({apply(matrix, end), gizmo_color(color)});
}

/// Adds two pyramids base to base. `waist` is the base's position, as a fraction of the way from `from` to `to`.
void add_octahedron(Gizmos& gizmos, const Camera& camera, const glm::vec3& from, const glm::vec3& to, float waist,
                    float radius, const glm::vec3& color) {
    if (from == to) return;
    const glm::vec3 along = glm::normalize(to - from);
    const glm::vec3 side =
        glm::normalize(glm::cross(along, std::abs(along.y) < 0.9F ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0)));
    const std::array<glm::vec3, 4> around{side, glm::cross(along, side), -side, -glm::cross(along, side)};
    const glm::vec3 middle = glm::mix(from, to, waist);
    for (const glm::vec3& tip : {from, to}) {
        for (std::size_t i = 0; i < around.size(); ++i) {
            const glm::vec3 &first = around[i], &second = around[(i + 1) % around.size()];
            const glm::vec3 normal = glm::normalize(first + second + (tip == to ? 0.3F * along : -along));
            const float light = 0.72F + 0.28F * glm::dot(normal, camera.axes() * glm::vec3(-0.5F, 0.6F, 0.6F));
            for (const glm::vec3& corner : {tip, middle + first * radius, middle + second * radius})
                gizmos.triangles.push_back({corner, gizmo_color(color * light)});
        }
    }
}

void add_skeleton(Gizmos& gizmos, const FrameInput& input) {
    const Model& model = input.actor.model();
    const glm::mat4 to_world = input.placements[0].to_world;
    const auto origin = [&](std::size_t node) {
        return apply(to_world, glm::vec3(to_glm(input.actor.pose().matrices()[node])[3]));
    };
    const auto color = [&](std::size_t node) {
        return node == input.display.node ? selection_color : glm::vec3(0.55F, 0.9F, 1.0F);
    };
    const float joint_radius = input.camera.view_height(input.camera.target) / 220;
    std::vector<bool> shown = skin_nodes(model);
    if (std::find(shown.begin(), shown.end(), true) == shown.end()) shown.flip();
    for (std::size_t node = 0; node < shown.size(); ++node) {
        if (!shown[node]) continue;
        const glm::vec3 at = origin(node), up(0, joint_radius, 0);
        add_octahedron(gizmos, input.camera, at - up, at + up, 0.5F, joint_radius, color(node));
        const auto parent = static_cast<std::size_t>(model.nodes()[node].parent);
        if (parent >= shown.size() || !shown[parent]) continue;
        const float radius = std::min(glm::distance(origin(parent), at) / 10, 3 * joint_radius);
        add_octahedron(gizmos, input.camera, origin(parent), at, 0.15F, radius, color(parent));
    }
}

void add_source(Gizmos& gizmos, const FrameInput& input, const offline::SourceMotion& source) {
    const std::vector<glm::vec3> joints = input.actor.source_joints(input.display, input.camera);
    const float most = input.camera.view_height(input.camera.target) / 70;
    for (std::size_t i = 0; i < joints.size(); ++i) {
        if (source.parents[i] == offline::none) continue;
        const glm::vec3& from = joints[source.parents[i]];
        const float radius = std::min(glm::distance(from, joints[i]) / 6, most);
        add_octahedron(gizmos, input.camera, from, joints[i], 0.15F, radius, {1.0F, 0.75F, 0.35F});
    }
}

void add_bounds(Gizmos& gizmos, const FrameInput& input) {
    const Model& model = input.actor.model();
    const glm::mat4 to_world = input.placements[0].to_world;
    for (const Instance& instance : model.instances()) {
        if (instance.skinned || !input.placements[0].shows(input.display, instance.node)) continue;
        add_box(gizmos.lines, to_world * to_glm(input.actor.pose().palette()[instance.joint]),
                to_box(model.meshes()[instance.mesh].bounds), {0.4F, 0.75F, 1.0F});
    }
    add_box(gizmos.lines, to_world, input.actor.stored_bounds(), {1.0F, 0.85F, 0.3F});
}

void add_node_axes(Gizmos& gizmos, const FrameInput& input, std::uint32_t node) {
    const glm::mat4 matrix = input.placements[0].to_world * to_glm(input.actor.pose().matrices()[node]);
    const float length = input.camera.view_height(matrix[3]) / 14;
    for (int axis = 0; axis < 3; ++axis) {
        const glm::vec3 direction = matrix[axis], origin = matrix[3];
        if (direction == glm::vec3(0)) continue;
        const glm::vec4 color = gizmo_color(axis_colors[static_cast<std::size_t>(axis)]);
        gizmos.lines_on_top.push_back({origin, color});
        gizmos.lines_on_top.push_back({origin + glm::normalize(direction) * length, color});
    }
}

}  // namespace

std::vector<bool> skin_nodes(const Model& model) {
    std::vector<bool> rigid(model.joints().size());
    bool any_skin = false;
    for (const Instance& instance : model.instances()) {
        any_skin |= instance.skinned;
        if (!instance.skinned) rigid[instance.joint] = true;
    }
    std::vector<bool> joint(model.nodes().size());
    for (std::size_t i = 0; any_skin && i < rigid.size(); ++i) {
        if (!rigid[i]) joint[model.joints()[i].node] = true;
    }
    for (std::size_t i = 0; i < joint.size(); ++i) {
        const std::int32_t parent = model.nodes()[i].parent;
        if (parent >= 0 && joint[static_cast<std::size_t>(parent)]) joint[i] = true;
    }
    return joint;
}

void add_box_edges(std::vector<glm::vec3>& lines, const Box& box) {
    const std::array<glm::vec3, 8> corners = box.corners();
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        for (const std::size_t axis : {1U, 2U, 4U}) {
            if (!(corner & axis)) lines.insert(lines.end(), {corners[corner], corners[corner | axis]});
        }
    }
}

void add_arc(std::vector<glm::vec3>& lines, const glm::vec3& centre, const glm::vec3& from, const glm::vec3& towards,
             float turns) {
    constexpr int steps = 32;
    for (int end = 1; end <= 2 * steps; ++end) {
        const int step = end / 2;
        const float angle = 2 * std::numbers::pi_v<float> * turns * static_cast<float>(step) / steps;
        lines.push_back(centre + from * std::cos(angle) + towards * std::sin(angle));
    }
}

Gizmos gizmos_for(const FrameInput& input) {
    Gizmos gizmos;
    if (input.crowd) {
        if (input.display.bounds) add_box(gizmos.lines, glm::mat4(1), input.crowd->crowd->bounds, {1.0F, 0.85F, 0.3F});
        return gizmos;
    }
    if (input.display.skeleton) add_skeleton(gizmos, input);
    if (const offline::SourceMotion* source = input.actor.source(input.display)) add_source(gizmos, input, *source);
    if (input.display.bounds) add_bounds(gizmos, input);
    add_marker_lines(gizmos.lines, input);
    if (input.display.node) add_node_axes(gizmos, input, *input.display.node);
    return gizmos;
}

}  // namespace kiln::viewer
