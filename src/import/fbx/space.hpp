// The conversion from the file's axes and unit to metres, right-handed and Y up.
#pragma once

#include <glm/ext/matrix_double3x3.hpp>

#include "fbx/hierarchy.hpp"
#include "import/import.hpp"

namespace kiln::offline::fbx {

struct SpaceChange {
    glm::dvec3 mirror{1};         ///< Makes a left-handed file right-handed, in every local space.
    glm::dmat3 axis_rotation{1};  ///< Follows the mirror. Roots only, so local spaces ignore the export's axes.
    double unit = 1;              ///< The file's unit, in metres.
    double root_scale = 1;        ///< A factor moved from the roots' scales into all lengths below them.

    /// The matrix that converts a mesh's positions.
    glm::dmat4 mesh_matrix() const;
    /// Converts a node's local transform, at rest or in a take.
    SceneTransform convert(const Trs& transform, bool is_root) const {
        const Trs converted = convert_precisely(transform, is_root);
        return {converted.translation, converted.rotation, converted.scale};
    }
    Trs convert_precisely(const Trs& transform, bool is_root) const {
        const glm::dquat& q = transform.rotation;
        const glm::dquat rotation(q.w, glm::dvec3(q.x, q.y, q.z) * mirror * (mirror.x * mirror.y * mirror.z));
        const glm::dvec3 translation = transform.translation * mirror * unit;
        if (!is_root) return {translation * root_scale, rotation, transform.scale};
        return {axis_rotation * translation, glm::quat_cast(axis_rotation) * rotation, transform.scale / root_scale};
    }
};

/// Throws if the file's axes are not distinct or its unit is not positive.
/// `assumed_up` is for files before FBX 6000, which state no axes.
SpaceChange read_space_change(const Objects& objects, const Hierarchy& hierarchy, UpAxis assumed_up);

/// Returns whether a node that the artist has not turned has its Z up once it is converted.
bool has_z_up_nodes(const Objects& objects, const Hierarchy& hierarchy, const SpaceChange& change);

std::vector<SceneNode> convert_nodes(const Hierarchy& hierarchy, const SpaceChange& change);

}  // namespace kiln::offline::fbx
