#pragma once

#include "draw/canvas.hpp"
#include "draw/gizmos.hpp"
#include "draw/mesh_passes.hpp"

namespace kiln::viewer {

/// Draws frames, for both the window and image files. The renderer keeps no state of any model.
class Renderer {
public:
    Renderer();

    DrawCounts draw(const Canvas& canvas, GpuModels& models, const FrameInput& input);
    /// Returns the node whose mesh or symbol is at a pixel, counted from the upper left of a viewport of this size.
    std::optional<std::uint32_t> pick(glm::ivec2 size, glm::ivec2 pixel, GpuModels& models, const FrameInput& input);
    /// Draws only the backdrop and the ground.
    void draw_empty(const Canvas& canvas, const Camera& camera);

private:
    void begin(const FrameBlock& frame);
    void draw_shadows(MeshPasses& passes);
    void draw_backdrop(const Canvas& canvas, bool gradient);
    void draw_ground(const Camera& camera, Space space);
    void draw_colliders(GpuModels& models, const FrameInput& input);
    void draw_gizmos(GLenum primitive, std::span<const GizmoVertex> vertices);

    Programs programs_;
    GlBuffer frame_, gizmo_vertices_;
    GlVertexArray no_vertices_, gizmo_array_;
    GlTexture shadow_map_;
    GlFramebuffer shadow_framebuffer_;
};

}  // namespace kiln::viewer
