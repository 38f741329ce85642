#pragma once

#include <epoxy/gl.h>

#include <cstdint>
#include <kiln/assets.hpp>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "draw/materials.hpp"
#include "draw/meshes.hpp"
#include "draw/program.hpp"
#include "draw/view.hpp"
#include "game/game.hpp"

/// Draws the game with OpenGL 3.3: the sun's shadow map, the solid surfaces, and the transparent ones from back to
/// front. What it puts on the GPU stays there until the context ends.
class Renderer {
public:
    /// Uploads the game's models. The game must outlive this.
    Renderer(const kiln::Assets& assets, const Game& game);

    /// Leaves `framebuffer` bound.
    void draw(GLuint framebuffer, int width, int height);

private:
    struct GpuModel {
        Materials materials;
        std::vector<GpuMesh> meshes;
    };

    /// One draw call.
    struct Part {
        const Object* object;
        const GpuModel* model;
        kiln::Instance instance;
        kiln::Section section;
        std::uint32_t material;
        bool blended;
        float distance;
    };

    void add_parts(const Object& object, const View& view, int height);
    void draw_parts(std::span<const Part> parts, const View& view, const Program& program) const;
    void draw_shadows(std::span<const Part> parts, const View& sun) const;

    const Game& game_;
    Program lit_, shadow_;
    BufferTexture palette_;
    GLuint shadow_framebuffer_ = 0;
    std::map<std::string, GpuModel> models_;
    std::vector<Part> parts_;
};
