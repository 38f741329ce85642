// From the file's axes and unit to metres, right-handed and Y up.
#pragma once

#include <glm/ext/matrix_double3x3.hpp>

#include "fbx/hierarchy.hpp"

namespace kiln::offline::fbx {

struct SpaceChange {
    glm::dvec3 mirror{1};   ///< Makes a left-handed file right-handed, in every local space.
    glm::dmat3 turn{1};     ///< Comes next, for roots only, so that local spaces do not depend on the export's axes.
    double unit = 1;        ///< The file's, in metres.
    double root_scale = 1;  ///< What is taken out of the roots' scales and put into all lengths below them.

    /// For a mesh's positions.
    glm::dmat4 mesh_matrix() const;
    /// For a node, at rest or in a take.
    Transform convert(const Trs& transform, bool is_root) const;
};

/// Throws if the file's axes or unit make no sense.
SpaceChange read_space_change(const Objects& objects, const Hierarchy& hierarchy);

std::vector<Node> convert_nodes(const Hierarchy& hierarchy, const SpaceChange& change);

}  // namespace kiln::offline::fbx
