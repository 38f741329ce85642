#pragma once

#include "draw/canvas.hpp"
#include "draw/guides.hpp"
#include "draw/mesh_passes.hpp"

namespace kiln::viewer {

/// Draws pictures, for the window and for files alike. It keeps nothing of any one model.
class Renderer {
public:
    Renderer();

    DrawCounts draw(const Canvas& canvas, GpuModel& model, const Shot& shot);
    /// The ground alone.
    void draw_empty(const Canvas& canvas, const Camera& camera);

private:
    void begin(const FrameBlock& frame);
    void draw_shadows(MeshPasses& passes);
    void draw_backdrop(const Canvas& canvas, bool graded);
    void draw_ground(const Camera& camera, Space space);
    void draw_guides(GLenum primitive, std::span<const GuideVertex> vertices);

    Programs programs_;
    GlBuffer frame_, guide_vertices_;
    GlVertexArray no_vertices_, guide_array_;
    GlTexture shadow_map_;
    GlFramebuffer shadow_framebuffer_;
};

}  // namespace kiln::viewer
