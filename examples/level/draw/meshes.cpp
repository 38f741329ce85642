#include "draw/meshes.hpp"

#include <cstdint>
#include <iterator>
#include <vector>

#include "draw/units.hpp"

namespace {

void upload_buffer(GLenum target, std::span<const std::byte> bytes) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, std::ssize(bytes), bytes.data(), GL_STATIC_DRAW);
}

const void* at_offset(std::uintptr_t bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
    return reinterpret_cast<const void*>(bytes);
}

void describe(const kiln::VertexAttribute& attribute, GLsizei stride) {
    const auto location = static_cast<GLuint>(attribute.semantic);
    const void* offset = at_offset(attribute.offset);
    glEnableVertexAttribArray(location);
    switch (attribute.format) {
        case kiln::VertexFormat::float2:
            return glVertexAttribPointer(location, 2, GL_FLOAT, GL_FALSE, stride, offset);
        case kiln::VertexFormat::float3:
            return glVertexAttribPointer(location, 3, GL_FLOAT, GL_FALSE, stride, offset);
        case kiln::VertexFormat::float4:
            return glVertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, stride, offset);
        case kiln::VertexFormat::uint8x4:
            return glVertexAttribIPointer(location, 4, GL_UNSIGNED_BYTE, stride, offset);
        case kiln::VertexFormat::uint16x4:
            return glVertexAttribIPointer(location, 4, GL_UNSIGNED_SHORT, stride, offset);
        case kiln::VertexFormat::unorm16x4:
            return glVertexAttribPointer(location, 4, GL_UNSIGNED_SHORT, GL_TRUE, stride, offset);
        case kiln::VertexFormat::unorm16x2:
            return glVertexAttribPointer(location, 2, GL_UNSIGNED_SHORT, GL_TRUE, stride, offset);
        case kiln::VertexFormat::unorm8x4:
            return glVertexAttribPointer(location, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride, offset);
        case kiln::VertexFormat::snorm8x4:
            return glVertexAttribPointer(location, 4, GL_BYTE, GL_TRUE, stride, offset);
        case kiln::VertexFormat::snorm16x4:
            return glVertexAttribPointer(location, 4, GL_SHORT, GL_TRUE, stride, offset);
        case kiln::VertexFormat::half2:
            return glVertexAttribPointer(location, 2, GL_HALF_FLOAT, GL_FALSE, stride, offset);
        case kiln::VertexFormat::half4:
            return glVertexAttribPointer(location, 4, GL_HALF_FLOAT, GL_FALSE, stride, offset);
        case kiln::VertexFormat::uint32x4:
            return glVertexAttribIPointer(location, 4, GL_UNSIGNED_INT, stride, offset);
    }
}

}  // namespace

BufferTexture::BufferTexture() {
    glGenBuffers(1, &buffer_);
    glGenTextures(1, &texture_);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glBindTexture(GL_TEXTURE_BUFFER, texture_);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, buffer_);
}

void BufferTexture::fill(std::span<const std::byte> bytes) const {
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glBufferData(GL_TEXTURE_BUFFER, std::ssize(bytes), bytes.data(), GL_DYNAMIC_DRAW);
}

void BufferTexture::bind(int unit) const {
    glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit));
    glBindTexture(GL_TEXTURE_BUFFER, texture_);
}

GpuMesh::GpuMesh(const kiln::Mesh& mesh) : mesh_(mesh) {
    glGenVertexArrays(1, &array_);
    glBindVertexArray(array_);
    upload_buffer(GL_ARRAY_BUFFER, mesh.vertex_bytes);
    upload_buffer(GL_ELEMENT_ARRAY_BUFFER, mesh.index_bytes);
    for (const kiln::VertexAttribute& attribute : mesh.layout) {
        if (attribute.set > 0 || attribute.semantic == kiln::Semantic::bitangent) continue;
        describe(attribute, static_cast<GLsizei>(mesh.vertex_stride));
    }

    // OpenGL promises only 16 attributes, so the sets of joints and weights after the first go into a buffer texture.
    std::vector<kiln::Float4> texels;
    for (std::uint32_t vertex = 0, sets = mesh.influence_sets(); vertex < mesh.vertex_count; ++vertex) {
        for (std::uint32_t set = 1; set < sets; ++set) {
            texels.push_back(mesh.read(*mesh.attribute(kiln::Semantic::joints, set), vertex));
            texels.push_back(mesh.read(*mesh.attribute(kiln::Semantic::weights, set), vertex));
        }
    }
    more_influences_.fill(std::as_bytes(std::span(texels)));
}

void GpuMesh::draw(const kiln::Section& section, const Program& program) const {
    const kiln::VertexAttribute position = *mesh_.attribute(kiln::Semantic::position);
    const kiln::VertexAttribute uv = mesh_.attribute(kiln::Semantic::uv).value_or(kiln::VertexAttribute());
    program.set("position_scale", position.scale);
    program.set("position_bias", position.bias);
    program.set("uv_scale", kiln::Float2{uv.scale.x, uv.scale.y});
    program.set("uv_bias", kiln::Float2{uv.bias.x, uv.bias.y});
    program.set("more_sets", int(mesh_.influence_sets()) - 1);
    more_influences_.bind(influences_unit);
    glBindVertexArray(array_);
    glVertexAttrib4f(GLuint(kiln::Semantic::color), 1, 1, 1, 1);  // For a mesh with no colours.
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(section.index_count),
                   mesh_.index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                   at_offset(std::uintptr_t{section.first_index} * mesh_.index_size));
}
