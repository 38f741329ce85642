#pragma once

#include "draw/gl.hpp"
#include "texture/pixels.hpp"

namespace kiln::viewer {

/// Gives the bound framebuffer a renderbuffer.
void attach_storage(GLenum attachment, GLuint renderbuffer, GLenum format, glm::ivec2 size, int samples);

/// A framebuffer with eight bits a channel and no depth, whose values are read without conversion.
class ColorTarget {
public:
    explicit ColorTarget(glm::ivec2 size, GLenum format = GL_RGBA8);

    GLuint framebuffer() const { return framebuffer_; }
    offline::Pixels read() const;

private:
    glm::ivec2 size_;
    GlFramebuffer framebuffer_;
    GlRenderbuffer color_;
};

/// The render target for a scene. It is multisampled, and in sRGB so that blending and resolving work on linear light.
class Canvas {
public:
    explicit Canvas(glm::ivec2 size);

    glm::ivec2 size() const { return size_; }
    void bind() const;
    /// Averages the samples. Call it after the last draw.
    void resolve() const;
    /// Copies the resolved image with its lower left at `corner`, and leaves `framebuffer` bound.
    void copy_to(GLuint framebuffer, glm::ivec2 corner) const;

private:
    glm::ivec2 size_;
    ColorTarget resolved_;
    GlFramebuffer framebuffer_;
    GlRenderbuffer color_, depth_;
};

}  // namespace kiln::viewer
