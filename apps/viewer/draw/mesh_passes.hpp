#pragma once

#include <tuple>
#include <vector>

#include "draw/draw_list.hpp"
#include "draw/gpu_model.hpp"
#include "draw/light_buffer.hpp"
#include "draw/programs.hpp"

namespace kiln::viewer {

/// Counts the draws of the model's surfaces, without shadows and overlays.
struct DrawCounts {
    std::size_t calls = 0;
    std::size_t triangles = 0;
};

/// Draws one frame's meshes. Call the passes in the order listed, with the frame's uniform block bound.
class MeshPasses {
public:
    /// Uploads the poses. `size` is the viewport's, in pixels. `lights` is null for the default lights.
    MeshPasses(GpuModels& models, Programs& programs, const FrameInput& input, glm::vec2 size, LightBuffer* lights);

    void draw_shadow_casters();
    void draw_opaque();
    /// Draws from back to front.
    void draw_transparent();
    /// Draws the wireframe, the vertex vectors and the highlight on the selected node's meshes.
    void draw_overlays();

    /// Draws each mesh in its node's identity_color(), in place of the other passes.
    void draw_identities();

    const DrawCounts& counts() const { return counts_; }

private:
    GpuModel& gpu_of(const DrawItem& item) const { return models_.at(item.placement->asset); }
    Program& use_program(Pass pass, const DrawItem& item);
    void select_program(Pass pass, const DrawItem& item);
    void draw_silhouette(Pass pass, const DrawItem& item, float least_alpha);
    void draw_surface(const DrawItem& item, glm::vec2 alpha_range, std::span<const std::uint32_t> reordered = {});
    void draw_meshlets(Program& program, const DrawItem& item);
    void count(std::size_t indices, Copies copies);
    bool has_data(const Mesh& mesh) const;

    GpuModels& models_;
    Programs& programs_;
    const FrameInput& input_;
    LightBuffer* lights_;
    DrawList list_;
    DrawCounts counts_;
    Program* program_ = nullptr;
    std::tuple<Pass, const Asset*, std::uint32_t, Skinning, bool> program_state_;
};

}  // namespace kiln::viewer
