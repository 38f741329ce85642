// FBX's node transform as pure functions of property values, so that they can be evaluated at any time.
#pragma once

#include <cstdint>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/vector_double3.hpp>

namespace kiln::offline::fbx {

/// Scale first, then rotation, then translation.
struct Trs {
    glm::dvec3 translation{0};
    glm::dquat rotation{1, 0, 0, 0};
    glm::dvec3 scale{1};

    bool operator==(const Trs&) const = default;
};

/// The axis that is named first turns first. The numbers are FBX's.
enum class RotationOrder : std::uint8_t { xyz, xzy, yzx, yxz, zxy, zyx };

/// How a node takes on its parent's scale. The numbers are FBX's.
enum class Inherit : std::uint8_t {
    along_own_axes,  ///< RrSs: after its own rotation, so that it never shears.
    whole_matrix,    ///< RSrs: the usual product of matrices.
    not_parents,     ///< Rrs: as RrSs, less the parent's own scale. Maya calls it segment scale compensation.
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
    Inherit inherit = Inherit::whole_matrix;
    bool has_rotation_space = false;  ///< Without it the order and the pre- and post-rotation are switched off.
};

glm::dquat from_euler(glm::dvec3 degrees, RotationOrder order);
glm::dvec3 to_euler(const glm::dquat& rotation, RotationOrder order);
glm::dmat4 to_matrix(const Trs& transform);

/// T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1, which is always a translation, a rotation and a scale.
Trs local_transform(const NodeValues& values);

/// What a node's children need to know of its scale.
struct ScaleState {
    glm::dvec3 inherited{1};  ///< What it took on along its own axes.
    glm::dvec3 effective{1};  ///< That times its own scale.
};

bool is_uniform(const glm::dvec3& scale);

/// `will_be_undone` says that some child divides by this node's scale. A zero in it then becomes a tiny number.
ScaleState pass_scale(const glm::dvec3& own, Inherit inherit, const ScaleState& parent, bool will_be_undone);

}  // namespace kiln::offline::fbx
