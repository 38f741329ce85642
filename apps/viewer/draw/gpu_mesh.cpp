#include "draw/gpu_mesh.hpp"

#include "draw/units.hpp"
#include "kiln/bone_texture.hpp"
#include "stage/maths.hpp"

namespace kiln::viewer {
namespace {

/// The attribute locations in glsl/mesh.vert.
enum Location : GLuint {
    at_position,
    at_normal,
    at_tangent,
    at_bitangent,
    at_color,
    at_joints,
    at_weights,
    at_member,
    at_uv = at_member + 3,
};

struct GlFormat {
    GLint components;
    GLenum type;
    bool integer;  ///< The shader reads integers. If false, integer data is normalised.
};

GlFormat gl_format(VertexFormat format) {
    switch (format) {
        case VertexFormat::float2:
            return {2, GL_FLOAT, false};
        case VertexFormat::float3:
            return {3, GL_FLOAT, false};
        case VertexFormat::float4:
            break;
        case VertexFormat::uint8x4:
            return {4, GL_UNSIGNED_BYTE, true};
        case VertexFormat::uint16x4:
            return {4, GL_UNSIGNED_SHORT, true};
        case VertexFormat::uint32x4:
            return {4, GL_UNSIGNED_INT, true};
        case VertexFormat::unorm8x4:
            return {4, GL_UNSIGNED_BYTE, false};
        case VertexFormat::unorm16x2:
            return {2, GL_UNSIGNED_SHORT, false};
        case VertexFormat::unorm16x4:
            return {4, GL_UNSIGNED_SHORT, false};
        case VertexFormat::snorm8x4:
            return {4, GL_BYTE, false};
        case VertexFormat::snorm16x4:
            return {4, GL_SHORT, false};
        case VertexFormat::half2:
            return {2, GL_HALF_FLOAT, false};
        case VertexFormat::half4:
            return {4, GL_HALF_FLOAT, false};
    }
    return {4, GL_FLOAT, false};
}

void set_attribute_pointer(GLuint location, GlFormat format, std::size_t stride, std::size_t offset) {
    glEnableVertexAttribArray(location);
    if (format.integer) {
        glVertexAttribIPointer(location, format.components, format.type, static_cast<GLsizei>(stride),
                               buffer_offset(offset));
    } else {
        glVertexAttribPointer(location, format.components, format.type, GL_TRUE, static_cast<GLsizei>(stride),
                              buffer_offset(offset));
    }
}

/// One vertex's two texels in the morph_deltas buffer.
struct SummedDelta {
    glm::vec4 position{0}, normal{0};
};

/// Returns the texels of the more_influences buffer: for each vertex, the joints and the weights of each further set.
std::vector<Float4> further_influences(const Mesh& mesh, std::uint32_t sets) {
    std::vector<VertexAttribute> attributes;
    for (std::uint32_t set = 1; set < sets; ++set) {
        for (const Semantic semantic : {Semantic::joints, Semantic::weights})
            attributes.push_back(mesh.attribute(semantic, set).value_or(VertexAttribute{}));
    }
    std::vector<Float4> texels;
    for (std::uint32_t vertex = 0; vertex < mesh.vertex_count; ++vertex) {
        for (const VertexAttribute& attribute : attributes) texels.push_back(mesh.read(attribute, vertex));
    }
    return texels;
}

}  // namespace

GpuMesh::GpuMesh(const Mesh& mesh, GLuint members) : mesh_(mesh), members_(members) {
    glBindVertexArray(array_);
    fill_buffer(GL_ELEMENT_ARRAY_BUFFER, indices_, mesh.index_bytes, GL_STATIC_DRAW);
    fill_buffer(GL_ARRAY_BUFFER, vertices_, mesh.vertex_bytes, GL_STATIC_DRAW);
    set_attribute(at_position, Semantic::position, 0);
    set_attribute(at_normal, Semantic::normal, 0);
    set_attribute(at_tangent, Semantic::tangent, 0);
    set_attribute(at_bitangent, Semantic::bitangent, 0);
    set_attribute(at_joints, Semantic::joints, 0);
    set_attribute(at_weights, Semantic::weights, 0);
    const std::optional<VertexAttribute> joints = mesh.attribute(Semantic::joints);
    skinning_ = {mesh.influence_sets(), joints && !gl_format(joints->format).integer};
    if (skinning_.sets > 1) {
        const std::vector<Float4> texels = further_influences(mesh, skinning_.sets);
        more_influences_.fill(unit_more_influences, GL_RGBA32F, std::as_bytes(std::span(texels)));
    }
    select_sets(sets_);
    select_members(0);
}

void GpuMesh::select_members(std::uint32_t first) {
    first_member_ = first;
    glBindBuffer(GL_ARRAY_BUFFER, members_);
    for (GLuint i = 0; i < 3; ++i) {
        set_attribute_pointer(at_member + i, gl_format(i < 2 ? VertexFormat::uint32x4 : VertexFormat::float4),
                              sizeof(BoneState), first * sizeof(BoneState) + i * sizeof(BoneFrames));
        glVertexAttribDivisor(at_member + i, 1);
    }
}

void GpuMesh::set_attribute(GLuint location, Semantic semantic, std::uint32_t set) const {
    const std::optional<VertexAttribute> attribute = mesh_.attribute(semantic, set);
    if (!attribute) return glDisableVertexAttribArray(location);
    set_attribute_pointer(location, gl_format(attribute->format), mesh_.vertex_stride, attribute->offset);
}

void GpuMesh::select_sets(const VertexSets& sets) {
    sets_ = sets;
    glBindBuffer(GL_ARRAY_BUFFER, vertices_);
    set_attribute(at_color, Semantic::color, sets.color);
    for (GLuint i = 0; i < sets.uv.size(); ++i) {
        set_attribute(at_uv + i, Semantic::uv, sets.uv[i]);
        const VertexAttribute uv = mesh_.attribute(Semantic::uv, sets.uv[i]).value_or(VertexAttribute{});
        uv_ranges_[i] = {uv.scale.x, uv.scale.y, uv.bias.x, uv.bias.y};
    }
}

void GpuMesh::morph(std::span<const float> weights) {
    std::vector<float> target_weights(mesh_.targets.size());
    mesh_.target_weights(weights, target_weights);
    if (target_weights == target_weights_) return;
    target_weights_ = std::move(target_weights);

    std::vector<SummedDelta> sums(mesh_.vertex_count);
    for (std::size_t i = 0; i < target_weights_.size(); ++i) {
        if (target_weights_[i] == 0) continue;
        for (const MorphDelta& delta : mesh_.targets[i].deltas) {
            sums[delta.vertex].position += glm::vec4(to_glm(delta.position) * target_weights_[i], 0);
            sums[delta.vertex].normal += glm::vec4(to_glm(delta.normal) * target_weights_[i], 0);
        }
    }
    deltas_.fill(unit_morph_deltas, GL_RGBA32F, std::as_bytes(std::span(sums)));
}

void GpuMesh::bind(Program& program, const VertexSets& sets, std::uint32_t first_member) {
    glBindVertexArray(array_);
    if (sets != sets_) select_sets(sets);
    if (first_member != first_member_) select_members(first_member);
    const VertexAttribute position = mesh_.attribute(Semantic::position).value_or(VertexAttribute{});
    program.set("position_scale", to_glm(position.scale));
    program.set("position_bias", to_glm(position.bias));
    glUniform4fv(program.location("uv_ranges"), static_cast<GLsizei>(uv_ranges_.size()), &uv_ranges_[0].x);
    program.set("morphed", !target_weights_.empty());
    if (!target_weights_.empty()) deltas_.bind(unit_morph_deltas);
    if (skinning_.sets > 1) more_influences_.bind(unit_more_influences);
}

void set_default_vertex() {
    for (const GLuint location : {at_normal, at_tangent, at_bitangent}) glVertexAttrib4f(location, 0, 0, 0, 0);
    glVertexAttrib4f(at_color, 1, 1, 1, 1);
}

}  // namespace kiln::viewer
