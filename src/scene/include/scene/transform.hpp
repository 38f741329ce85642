#pragma once

#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/quaternion_float.hpp>

namespace kiln::offline {

/// Scale first, then rotation, then translation.
struct Transform {
    glm::vec3 translation{0};
    glm::quat rotation{1, 0, 0, 0};
    glm::vec3 scale{1};

    bool operator==(const Transform&) const = default;
};

glm::mat4 to_matrix(const Transform& transform);
glm::dmat4 to_precise_matrix(const Transform& transform);

/// The nearest transform to an affine matrix. Shear is lost, and a mirror goes into the scale along X.
Transform decompose(const glm::dmat4& matrix);

}  // namespace kiln::offline
