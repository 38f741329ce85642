// FBX's node transform as pure functions of property values, so that they can be evaluated at any time.
#pragma once

#include <cmath>
#include <cstdint>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/gtc/quaternion.hpp>
#include <span>
#include <vector>

namespace kiln::offline::fbx {

/// Scale first, then rotation, then translation.
struct Trs {
    glm::dvec3 translation{0};
    glm::dquat rotation{1, 0, 0, 0};
    glm::dvec3 scale{1};

    bool operator==(const Trs&) const = default;
};

/// The first axis in the name is applied first. The numbers are FBX's.
enum class RotationOrder : std::uint8_t { xyz, xzy, yzx, yxz, zxy, zyx };

/// How a node inherits its parent's scale. The numbers are FBX's.
enum class InheritType : std::uint8_t {
    along_own_axes,     ///< RrSs: applied along the node's rotated axes, so there is no shear.
    whole_matrix,       ///< RSrs: the usual product of matrices.
    scale_compensated,  ///< Rrs: as RrSs, less the parent's own scale. Maya calls it segment scale compensation.
};

/// Angles are Euler angles in degrees.
struct NodeValues {
    glm::dvec3 translation{0};
    glm::dvec3 rotation{0};
    glm::dvec3 scaling{1};
    glm::dvec3 pre_rotation{0};
    glm::dvec3 post_rotation{0};
    glm::dvec3 rotation_offset{0};
    glm::dvec3 rotation_pivot{0};
    glm::dvec3 scaling_offset{0};
    glm::dvec3 scaling_pivot{0};
    RotationOrder order = RotationOrder::xyz;
    InheritType inherit = InheritType::whole_matrix;
    bool has_rotation_space = false;  ///< If false, the order and the pre- and post-rotation are ignored.
};

glm::dquat from_euler(glm::dvec3 degrees, RotationOrder order);
/// Gives the same bits for each of the angles, in less time.
std::vector<glm::dquat> from_euler(std::span<const glm::dvec3> degrees, RotationOrder order);
glm::dvec3 to_euler(const glm::dquat& rotation, RotationOrder order);
glm::dmat4 to_matrix(const Trs& transform);

/// Rpre R Rpost^-1.
glm::dquat local_rotation(const NodeValues& values);
/// The same for each frame. A list of just one value holds for all frames.
std::vector<glm::dquat> local_rotations(std::span<const glm::dvec3> pre, std::span<const glm::dvec3> own,
                                        std::span<const glm::dvec3> post, RotationOrder order, std::size_t frame_count);

/// T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1, which is always a translation, a rotation and a scale.
/// `rotation` is the values' local_rotation().
inline Trs local_transform(const NodeValues& values, const glm::dquat& rotation) {
    const glm::dvec3 scaled_origin = values.scaling_offset + values.scaling_pivot * (1.0 - values.scaling);
    const glm::dvec3 rotated_origin = values.rotation_pivot + rotation * (scaled_origin - values.rotation_pivot);
    return {values.translation + values.rotation_offset + rotated_origin, rotation, values.scaling};
}

/// The scales that a node passes on to its children.
struct ScaleState {
    glm::dvec3 inherited{1};  ///< The scale that the node inherited along its own axes.
    glm::dvec3 effective{1};  ///< The inherited scale times the node's own.
};

bool is_uniform(const glm::dvec3& scale);

inline glm::dvec3 away_from_zero(glm::dvec3 scale) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(scale[axis]) < 1e-12) scale[axis] = 1e-6;
    }
    return scale;
}

/// Combines a node's scale with its parent's. If `compensated`, a child divides by the result, so zeros become tiny.
inline ScaleState propagate_scale(const glm::dvec3& own, InheritType inherit, const ScaleState& parent,
                                  bool compensated) {
    ScaleState scale;
    if (inherit == InheritType::along_own_axes) scale.inherited = parent.effective;
    if (inherit == InheritType::scale_compensated) scale.inherited = parent.inherited;
    scale.effective = compensated ? away_from_zero(scale.inherited * own) : scale.inherited * own;
    return scale;
}

}  // namespace kiln::offline::fbx
