// What a frame draws, at which levels of detail and in which order. Nothing here calls OpenGL.
#pragma once

#include <vector>

#include "draw/frame.hpp"

namespace kiln::viewer {

/// One draw call.
struct DrawItem {
    const Placement* placement;
    Instance instance;
    Section section = {};
    std::uint32_t material = 0;
    AlphaMode alpha_mode = AlphaMode::opaque;  ///< Opaque in a debug view.
    Copies copies = {};
    Box bounds = {};  ///< In world space. Empty for a crowd.
    bool in_view = true;
    float depth = 0;

    bool blended() const { return alpha_mode == AlphaMode::blend; }
    const MaterialValues& values() const { return placement->asset->preview.materials[material]; }
};

struct DrawList {
    std::vector<DrawItem> all;      ///< Grouped by material. Those out of view still cast shadows.
    std::vector<DrawItem> blended;  ///< The blended ones in view again, from back to front.
};

/// `size` is the viewport's, in pixels.
DrawList list_draws(const FrameInput& input, glm::vec2 size);

/// Returns the indices of the item's triangles as they are posed, from back to front.
std::vector<std::uint32_t> back_to_front(const DrawItem& item, const Camera& camera);

}  // namespace kiln::viewer
