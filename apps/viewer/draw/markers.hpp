// Symbols for the nodes that have nothing to draw: lights, cameras and empty nodes.
#pragma once

#include <vector>

#include "draw/gizmos.hpp"

namespace kiln::viewer {

/// Returns the nodes that get a symbol. A model with no meshes always shows them.
std::vector<std::uint32_t> marked_nodes(const FrameInput& input);

void add_marker_lines(std::vector<GizmoVertex>& lines, const FrameInput& input);

/// Returns triangles that cover each symbol, in its node's identity_color().
std::vector<GizmoVertex> marker_targets(const FrameInput& input);

}  // namespace kiln::viewer
