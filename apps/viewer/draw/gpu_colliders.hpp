#pragma once

#include <vector>

#include "draw/frame.hpp"
#include "draw/gl.hpp"

namespace kiln::viewer {

/// The edges of a model's colliders.
class GpuColliders {
public:
    explicit GpuColliders(const Model& model);

    /// Draws with the program for lines, which must be in use. Artists hide colliders, so those are drawn too.
    void draw(Program& program, const Placement& placement, const DisplayOptions& display, float alpha) const;

private:
    struct Range {
        GLint first;
        GLsizei count;
    };

    GlVertexArray array_;
    GlBuffer vertices_;
    std::vector<Range> ranges_;  ///< One for each collider.
};

}  // namespace kiln::viewer
