#include "fbx/space.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace kiln::offline::fbx {
namespace {

Place place_of(const Properties& settings, std::string_view name) {
    const Record* property = settings.find(name);
    return property ? property->place : Place();
}

/// Returns a matrix whose rows are the file's right, up and front axes.
glm::dmat3 read_axes(const Properties& settings) {
    glm::dmat3 axes(0);
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        const std::int64_t axis = settings.integer(name, row);
        if (axis < 0 || axis > 2 || axes[static_cast<int>(axis)] != glm::dvec3(0)) {
            fail(Code::damaged, place_of(settings, settings.find(name) ? name : "UpAxis"),
                 "the file's right, up and front are not three different axes");
        }
        axes[static_cast<int>(axis)][row++] = settings.integer(name + "Sign", 1) < 0 ? -1 : 1;
    }
    return axes;
}

/// Before FBX 6000 a file has no setting for its axes, but 3ds Max 6 and 7 turn the scene with a root of their own.
bool states_axes(const Objects& objects, const Hierarchy& hierarchy) {
    const auto turns_scene = [](const SourceNode& node) { return node.parent == none && node.name == "Fbx_Root"; };
    return objects.document->version >= 6000 || objects.settings.find("UpAxis") ||
           std::ranges::any_of(hierarchy.nodes, turns_scene);
}

/// Mirroring an axis that is reversed anyway leaves the smallest rotation.
int axis_to_mirror(const glm::dmat3& axes) {
    for (int axis = 0; axis < 3; ++axis) {
        if (axes[axis][axis] < 0) return axis;
    }
    return 0;
}

/// Blender's exporter writes lengths in metres whatever unit it declares, and by default makes up the difference in
/// the scale of each root. The file does not record that choice, so the roots' median scale decides.
bool root_scales_include(double factor, const Hierarchy& hierarchy) {
    std::vector<double> logs;
    for (const SourceNode& node : hierarchy.nodes) {
        const glm::dvec3& scale = node.transform.scale;
        const double volume = std::abs(scale.x * scale.y * scale.z);
        if (node.parent == none && volume > 0) logs.push_back(std::log(volume) / 3);
    }
    if (logs.empty()) return false;
    const auto median = logs.begin() + static_cast<std::ptrdiff_t>(logs.size() / 2);
    std::nth_element(logs.begin(), median, logs.end());
    return std::abs(*median - std::log(factor)) < std::abs(*median);
}

}  // namespace

glm::dmat4 SpaceChange::mesh_matrix() const {
    return to_matrix({.scale = mirror * (unit * root_scale)});
}

SpaceChange read_space_change(const Objects& objects, const Hierarchy& hierarchy, UpAxis assumed_up) {
    const double centimetres = objects.settings.number("UnitScaleFactor", 1);
    if (centimetres <= 0) {
        fail(Code::bad_number, place_of(objects.settings, "UnitScaleFactor"), "the file's unit is not positive");
    }
    SpaceChange change{.axis_rotation = read_axes(objects.settings), .unit = centimetres / 100};
    if (assumed_up == UpAxis::z && !states_axes(objects, hierarchy))
        change.axis_rotation = glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0);
    if (glm::determinant(change.axis_rotation) < 0) {
        const int axis = axis_to_mirror(change.axis_rotation);
        change.mirror[axis] = -1;
        change.axis_rotation[axis] *= -1;
    }
    if (objects.exporter == Exporter::blender && root_scales_include(100 / centimetres, hierarchy)) {
        change.root_scale = 100 / centimetres;
    }
    return change;
}

bool has_z_up_nodes(const Objects& objects, const Hierarchy& hierarchy, const SpaceChange& change) {
    if (objects.exporter == Exporter::max) return true;
    if (objects.exporter != Exporter::blender) return change.axis_rotation[2].y > 0;
    // The file does not record whether "Apply Transform" was on, so the roots vote. Lights and cameras have other axes.
    double lead = 0;
    for (const SourceNode& node : hierarchy.nodes) {
        if (node.parent != none || objects[node.model].subkind == "Light" || objects[node.model].subkind == "Camera")
            continue;
        const glm::dmat3 axes = glm::mat3_cast(change.convert_precisely(node.transform, true).rotation);
        lead += axes[2].y - axes[1].y;
    }
    return lead > 0;
}

std::vector<SceneNode> convert_nodes(const Hierarchy& hierarchy, const SpaceChange& change) {
    std::vector<SceneNode> nodes;
    nodes.reserve(hierarchy.nodes.size());
    for (const SourceNode& node : hierarchy.nodes) {
        nodes.push_back({node.name, node.parent, change.convert(node.transform, node.parent == none),
                         node.model == none, node.hidden});
        nodes.back().precise_rest = to_matrix(change.convert_precisely(node.transform, node.parent == none));
    }
    return nodes;
}

}  // namespace kiln::offline::fbx
