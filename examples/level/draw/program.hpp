#pragma once

#include <epoxy/gl.h>

#include <kiln/assets.hpp>
#include <kiln/math.hpp>
#include <string>

/// mesh.vert and mesh.frag, each after the include that kiln ships for it.
class Program {
public:
    Program(const kiln::Assets& assets, const std::string& defines);

    void use() const { glUseProgram(id_); }

    /// These set a uniform, if the program has it. The program must be in use.
    void set(const std::string& name, int value) const { glUniform1i(find(name), value); }
    void set(const std::string& name, float value) const { glUniform1f(find(name), value); }
    void set(const std::string& name, const kiln::Float2& v) const { glUniform2f(find(name), v.x, v.y); }
    void set(const std::string& name, const kiln::Float3& v) const { glUniform3f(find(name), v.x, v.y, v.z); }
    void set(const std::string& name, const kiln::Float4& v) const { glUniform4f(find(name), v.x, v.y, v.z, v.w); }
    void set(const std::string& name, const kiln::Matrix& m) const {
        glUniformMatrix3x4fv(find(name), 1, GL_FALSE, &m.x.x);
    }

private:
    GLint find(const std::string& name) const { return glGetUniformLocation(id_, name.c_str()); }

    GLuint id_;
};
