#pragma once

#include <epoxy/gl.h>

#include <cstddef>
#include <kiln/mesh.hpp>
#include <span>

#include "draw/program.hpp"

/// An array of vec4 that a shader reads as a samplerBuffer.
class BufferTexture {
public:
    BufferTexture();

    void fill(std::span<const std::byte> bytes) const;
    void bind(int unit) const;

private:
    GLuint buffer_ = 0, texture_ = 0;
};

/// A mesh on the GPU, with all its levels of detail. The file's bytes go there as they are.
class GpuMesh {
public:
    /// The model's bytes must outlive this.
    explicit GpuMesh(const kiln::Mesh& mesh);

    /// Draws a section of any level. The program must be in use.
    void draw(const kiln::Section& section, const Program& program) const;

private:
    kiln::Mesh mesh_;
    GLuint array_ = 0;
    BufferTexture more_influences_;
};
