#include "draw/program.hpp"

#include <stdexcept>

#include "need.hpp"

Program::Program(const kiln::Assets& assets, const std::string& defines) : id_(glCreateProgram()) {
    GLint done = 0;
    char log[1024] = "";
    const auto attach = [&](GLenum stage, const char* include, const char* file) {
        std::string source = "#version 330 core\n" + defines;
        source.append(need(assets.read(include)).text()).append("#line 1\n").append(need(assets.read(file)).text());
        const char* text = source.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &done);
        glGetShaderInfoLog(shader, sizeof log, nullptr, log);
        if (done == 0) throw std::runtime_error(std::string(file) + ": " + log);
        glAttachShader(id_, shader);
    };
    attach(GL_VERTEX_SHADER, "kiln_skinning.glsl", "mesh.vert");
    attach(GL_FRAGMENT_SHADER, "kiln_material.glsl", "mesh.frag");
    glLinkProgram(id_);
    glGetProgramiv(id_, GL_LINK_STATUS, &done);
    glGetProgramInfoLog(id_, sizeof log, nullptr, log);
    if (done == 0) throw std::runtime_error(log);
}
