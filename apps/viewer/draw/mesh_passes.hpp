#pragma once

#include <tuple>
#include <vector>

#include "draw/frame.hpp"
#include "draw/gpu_model.hpp"
#include "draw/programs.hpp"

namespace kiln::viewer {

/// What the model's surfaces took, without shadows and overlays.
struct DrawCounts {
    std::size_t calls = 0;
    std::size_t triangles = 0;
};

/// The draws of one shot's meshes, in the order in which they are due. The frame's uniform block must be bound.
class MeshPasses {
public:
    /// `height` is the picture's, in pixels.
    MeshPasses(GpuModel& gpu, Programs& programs, const Shot& shot, int height);

    void shadows();
    void solid();
    /// From back to front.
    void see_through();
    /// Wireframe, vectors and the selected node's meshes.
    void overlays();

    const DrawCounts& counts() const { return counts_; }

private:
    struct Part {
        Instance instance;
        Section section;
        std::uint32_t material;
        bool clockwise;
        bool see_through;
        float depth;
    };

    Program& use(Pass pass, const Part& part);
    void surface(const Part& part, glm::vec2 alpha_range);
    void draw_counted(Program& program, const Part& part, const Section& range);
    void draw_meshlets(Program& program, const Part& part);
    bool has_data(const Mesh& mesh) const;

    GpuModel& gpu_;
    Programs& programs_;
    const Shot& shot_;
    glm::vec3 eye_;  ///< In the model's space.
    std::vector<Part> parts_;
    DrawCounts counts_;
    Program* program_ = nullptr;
    std::tuple<Pass, std::uint32_t, Skinning> in_use_;
};

}  // namespace kiln::viewer
