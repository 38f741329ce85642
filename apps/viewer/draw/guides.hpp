// What is drawn over a model to explain it: skeleton, bounds and the selected node.
#pragma once

#include <vector>

#include "draw/frame.hpp"

namespace kiln::viewer {

struct GuideVertex {
    glm::vec3 position;
    glm::vec4 color;
};

/// In the world.
struct Guides {
    std::vector<GuideVertex> lines;  ///< Hidden by what is in front of them.
    std::vector<GuideVertex> solids, lines_on_top;
};

Guides guides_for(const Shot& shot);

inline constexpr glm::vec3 selection_color{1.0F, 0.62F, 0.22F};

}  // namespace kiln::viewer
