// Debug geometry that is drawn over a model: the skeleton, bounding boxes, markers and the selected node's axes.
#pragma once

#include <vector>

#include "draw/frame.hpp"

namespace kiln::viewer {

struct GizmoVertex {
    glm::vec3 position;
    glm::vec4 color;
};

/// Positions are in world space.
struct Gizmos {
    std::vector<GizmoVertex> lines;  ///< Depth-tested against the model.
    std::vector<GizmoVertex> triangles, lines_on_top;
};

Gizmos gizmos_for(const FrameInput& input);

/// Flags the joints of skins and the nodes under them.
std::vector<bool> skin_nodes(const Model& model);

/// Appends the twelve edges of a box, as pairs of points.
void add_box_edges(std::vector<glm::vec3>& lines, const Box& box);
/// Appends an arc that starts at `centre + from`, and turns towards `centre + towards`. A whole circle is one turn.
void add_arc(std::vector<glm::vec3>& lines, const glm::vec3& centre, const glm::vec3& from, const glm::vec3& towards,
             float turns = 1);

inline glm::vec4 gizmo_color(const glm::vec3& color) {
    return {to_linear(color), 1};
}

inline constexpr glm::vec3 selection_color{1.0F, 0.62F, 0.22F};

}  // namespace kiln::viewer
