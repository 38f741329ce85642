#include "picture.hpp"

#include <epoxy/gl.h>
#include <stb_image_write.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

#include "draw/renderer.hpp"

#ifdef __linux__
#define EGL_NO_X11
#include <epoxy/egl.h>
#endif

namespace {

/// The context is current for as long as the result lives. Mesa picks a GPU, or else draws in software.
std::shared_ptr<void> make_surfaceless_context() {
#ifdef __linux__
    if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
        EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        std::shared_ptr<void> owner(display, [](EGLDisplay owned) {
            eglMakeCurrent(owned, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
            eglTerminate(owned);
        });
        constexpr EGLint core[] = {
            EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
            EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
        if (eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API)) {
            EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core);
            if (context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
                return owner;
        }
    }
#endif
    throw std::runtime_error("--picture needs Mesa's EGL: libegl-mesa0 and libgl1-mesa-dri on Debian");
}

GLuint make_framebuffer(int width, int height, int samples) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    const auto attach = [&](GLenum attachment, GLenum format) {
        GLuint buffer = 0;
        glGenRenderbuffers(1, &buffer);
        glBindRenderbuffer(GL_RENDERBUFFER, buffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
    };
    attach(GL_COLOR_ATTACHMENT0, GL_SRGB8_ALPHA8);
    attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    return framebuffer;
}

}  // namespace

void write_picture(const Game& game, const kiln::Assets& assets, const std::string& path, int width, int height) {
    const std::shared_ptr<void> context = make_surfaceless_context();
    const GLuint multisampled = make_framebuffer(width, height, 4), resolved = make_framebuffer(width, height, 0);
    Renderer(assets, game).draw(multisampled, width, height);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);

    std::vector<unsigned char> pixels(std::size_t(width) * std::size_t(height) * 3);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    if (const GLenum error = glGetError(); error != GL_NO_ERROR)
        throw std::runtime_error("OpenGL reports error " + std::to_string(error));
    stbi_flip_vertically_on_write(1);
    if (stbi_write_png(path.c_str(), width, height, 3, pixels.data(), 0) == 0)
        throw std::runtime_error("cannot write " + path);
}
