#include "fbx/node_maths.hpp"

#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace kiln::offline::fbx {
namespace {

bool is_uniform(glm::dvec3 scale) {
    const double tolerance = 1e-4 * std::abs(scale.x);
    return std::abs(scale.y - scale.x) <= tolerance && std::abs(scale.z - scale.x) <= tolerance;
}

glm::dvec3 away_from_zero(glm::dvec3 scale) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(scale[axis]) < 1e-12) scale[axis] = 1e-6;
    }
    return scale;
}

}  // namespace

glm::dquat from_euler(glm::dvec3 degrees, RotationOrder order) {
    constexpr std::array<std::array<int, 3>, 6> axes{
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    glm::dquat rotation(1, 0, 0, 0);
    for (const int axis : axes[static_cast<std::size_t>(order)]) {
        if (degrees[axis] == 0) continue;
        glm::dvec3 direction(0);
        direction[axis] = 1;
        rotation = glm::angleAxis(glm::radians(degrees[axis]), direction) * rotation;
    }
    return rotation;
}

glm::dmat4 to_matrix(const Trs& transform) {
    glm::dmat4 matrix = glm::mat4_cast(transform.rotation);
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
    matrix[3] = glm::dvec4(transform.translation, 1);
    return matrix;
}

Trs local_transform(const NodeValues& values) {
    // The rotation order governs neither the pre-rotation nor the post-rotation.
    const glm::dquat rotation = from_euler(values.pre_rotation, RotationOrder::xyz) *
                                from_euler(values.rotation, values.order) *
                                glm::conjugate(from_euler(values.post_rotation, RotationOrder::xyz));
    const glm::dvec3 scaled_origin = values.scaling_offset + values.scaling_pivot * (1.0 - values.scaling);
    const glm::dvec3 turned_origin = values.rotation_pivot + rotation * (scaled_origin - values.rotation_pivot);
    return {values.translation + values.rotation_offset + turned_origin, rotation, values.scaling};
}

Placement place(const NodeValues& values, const ScaleState& parent, bool will_be_undone) {
    Placement placement{.transform = local_transform(values)};
    ScaleState& scale = placement.scale;
    if (values.inherit == Inherit::along_own_axes) scale.inherited = parent.effective;
    if (values.inherit == Inherit::not_parents) scale.inherited = parent.inherited;
    scale.effective = scale.inherited * values.scaling;
    if (will_be_undone) scale.effective = away_from_zero(scale.effective);

    placement.transform.scale = scale.effective;
    if (values.inherit == Inherit::whole_matrix) return placement;
    placement.needs_unscale = !is_uniform(parent.effective);
    if (placement.needs_unscale) {
        placement.transform.translation *= parent.effective;
    } else {
        placement.transform.scale /= parent.effective;
    }
    return placement;
}

}  // namespace kiln::offline::fbx
