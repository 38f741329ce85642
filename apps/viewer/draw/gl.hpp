// Owners of OpenGL objects. The context must outlive them.
#pragma once

#include <epoxy/gl.h>

#include <glm/mat2x2.hpp>
#include <glm/mat3x2.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec4.hpp>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

namespace kiln::viewer {

enum class GlKind : std::uint8_t { buffer, texture, sampler, vertex_array, framebuffer, renderbuffer, program };

GLuint create_object(GlKind kind);
void delete_object(GlKind kind, GLuint name);

template <GlKind Kind>
class GlObject {
public:
    GlObject() : name_(create_object(Kind)) {}
    GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    GlObject& operator=(GlObject&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~GlObject() { delete_object(Kind, name_); }

    operator GLuint() const { return name_; }

private:
    GLuint name_;
};

using GlBuffer = GlObject<GlKind::buffer>;
using GlTexture = GlObject<GlKind::texture>;
using GlSampler = GlObject<GlKind::sampler>;
using GlVertexArray = GlObject<GlKind::vertex_array>;
using GlFramebuffer = GlObject<GlKind::framebuffer>;
using GlRenderbuffer = GlObject<GlKind::renderbuffer>;

/// Binds the buffer and replaces its content.
void fill_buffer(GLenum target, GLuint buffer, std::span<const std::byte> bytes, GLenum usage);

void bind_texture(int unit, GLenum target, GLuint texture);

/// An array for shaders to index, as a samplerBuffer.
class BufferTexture {
public:
    /// Uploads and binds the array. `format` is GL_R32F or GL_RGBA32F. Throws if the array exceeds the driver's limit.
    void fill(int unit, GLenum format, std::span<const std::byte> bytes) const;
    void bind(int unit) const { bind_texture(unit, GL_TEXTURE_BUFFER, texture_); }

private:
    GlBuffer buffer_;
    GlTexture texture_;
};

void set_enabled(GLenum capability, bool enabled);

/// OpenGL takes an offset into a bound buffer as a pointer.
const void* buffer_offset(std::size_t bytes);

int gl_integer(GLenum name);

std::string renderer_name();

/// Throws if a call since the last check failed. `what` ends the sentence "the graphics driver could not".
void check_gl(const char* what);

struct ShaderSources {
    std::string vertex;
    std::string fragment;
    std::string geometry = {};
    std::span<const char* const> captured = {};  ///< Outputs for transform feedback.
};

class Program {
public:
    /// Compiles and links. Throws a Failure with the compiler's log if either step fails.
    explicit Program(const ShaderSources& sources);

    GLuint name() const { return name_; }
    void use() const { glUseProgram(name_); }

    /// Sets a uniform of this program, which must be in use. `name` must be a string literal, because locations are
    /// cached by its address. A uniform that the program lacks is ignored.
    void set(const char* name, int value) { glUniform1i(location(name), value); }
    void set(const char* name, GLuint value) { glUniform1ui(location(name), value); }
    void set(const char* name, float value) { glUniform1f(location(name), value); }
    void set(const char* name, const glm::vec2& value) { glUniform2fv(location(name), 1, &value.x); }
    void set(const char* name, const glm::vec3& value) { glUniform3fv(location(name), 1, &value.x); }
    void set(const char* name, const glm::vec4& value) { glUniform4fv(location(name), 1, &value.x); }
    void set(const char* name, const glm::mat2& value) { glUniformMatrix2fv(location(name), 1, GL_FALSE, &value[0].x); }
    void set(const char* name, const glm::mat3& value) { glUniformMatrix3fv(location(name), 1, GL_FALSE, &value[0].x); }
    void set(const char* name, const glm::mat4& value) { glUniformMatrix4fv(location(name), 1, GL_FALSE, &value[0].x); }
    GLint location(const char* name);

private:
    GlObject<GlKind::program> name_;
    std::unordered_map<const char*, GLint> locations_;
};

}  // namespace kiln::viewer
