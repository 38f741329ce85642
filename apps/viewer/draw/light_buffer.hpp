#pragma once

#include <span>
#include <vector>

#include "draw/gl.hpp"
#include "stage/lights.hpp"

namespace kiln::viewer {

/// The uniform block of one frame's lights.
class LightBuffer {
public:
    explicit LightBuffer(std::vector<WorldLight> lights);

    /// Fills the block with the lights whose range reaches a box, and returns their number. Where they are too many,
    /// those that are faintest at the box are left out. A directional first light stays the first.
    int select(const Box& box);

private:
    std::vector<WorldLight> lights_;
    std::vector<std::uint32_t> selected_;
    GlBuffer buffer_;
};

}  // namespace kiln::viewer
