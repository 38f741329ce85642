#include "draw/canvas.hpp"

namespace kiln::viewer {
namespace {

void blit(GLuint from, GLuint to, glm::ivec2 corner, glm::ivec2 size) {
    glBindFramebuffer(GL_FRAMEBUFFER, to);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBlitFramebuffer(0, 0, size.x, size.y, corner.x, corner.y, corner.x + size.x, corner.y + size.y,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace

void attach_storage(GLenum attachment, GLuint renderbuffer, GLenum format, glm::ivec2 size, int samples) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.x, size.y);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
    check_gl("make a picture of this size");
}

ColorTarget::ColorTarget(glm::ivec2 size, GLenum format) : size_(size) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    attach_storage(GL_COLOR_ATTACHMENT0, color_, format, size, 0);
    glClearColor(0.08F, 0.085F, 0.1F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

offline::Pixels ColorTarget::read() const {
    const glm::uvec2 size = size_;
    offline::Pixels pixels{size.x, size.y, offline::Buffer<offline::Texel>(std::size_t{size.x} * size.y)};
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    glReadPixels(0, 0, size_.x, size_.y, GL_RGBA, GL_UNSIGNED_BYTE, pixels.rgba.data());
    check_gl("draw the picture");
    for (auto *top = pixels.rgba.begin(), *bottom = pixels.rgba.end() - size.x; top < bottom; bottom -= size.x)
        top = std::swap_ranges(bottom, bottom + size.x, top);
    return pixels;
}

Canvas::Canvas(glm::ivec2 size) : size_(size), resolved_(size, GL_SRGB8_ALPHA8) {
    constexpr int samples = 4;  // OpenGL 3.3 guarantees four.
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    attach_storage(GL_COLOR_ATTACHMENT0, color_, GL_SRGB8_ALPHA8, size, samples);
    attach_storage(GL_DEPTH_ATTACHMENT, depth_, GL_DEPTH_COMPONENT24, size, samples);
}

void Canvas::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glViewport(0, 0, size_.x, size_.y);
    glEnable(GL_FRAMEBUFFER_SRGB);
}

void Canvas::resolve() const {
    blit(framebuffer_, resolved_.framebuffer(), {0, 0}, size_);
    glDisable(GL_FRAMEBUFFER_SRGB);
}

void Canvas::copy_to(GLuint framebuffer, glm::ivec2 corner) const {
    blit(resolved_.framebuffer(), framebuffer, corner, size_);
}

}  // namespace kiln::viewer
