#pragma once

#include <array>
#include <optional>
#include <vector>

#include "draw/gl.hpp"
#include "kiln/mesh.hpp"

namespace kiln::viewer {

/// Which of a mesh's sets feed the vertex shader's UV inputs and its colour input.
struct VertexSets {
    std::array<std::uint32_t, 3> uv{};
    std::uint32_t color = 0;

    bool operator==(const VertexSets&) const = default;
};

/// How a mesh is skinned, which selects the vertex shader's variant.
struct Skinning {
    std::uint32_t sets = 0;  ///< Each set has four joints. A rigid mesh has no sets.
    bool float_joints = false;
    bool dual_quaternion = false;

    auto operator<=>(const Skinning&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A mesh's stored bytes, uploaded as they are, with a vertex array that follows its stored layout.
class GpuMesh {
public:
    /// `members` is the instance buffer, with one BoneState for each copy that is drawn. It must outlive the mesh.
    GpuMesh(const Mesh& mesh, GLuint members);

    const Mesh& mesh() const { return mesh_; }
    const Skinning& skinning() const { return skinning_; }

    /// Uploads the weighted sum of the mesh's blend shapes. `weights` has an entry for each of the model's morphs.
    void morph(std::span<const float> weights);
    /// Binds the vertex array and sets the mesh's uniforms. The program must be in use.
    void bind(Program& program, const VertexSets& sets, std::uint32_t first_member);
    GLuint indices() const { return indices_; }

private:
    void set_attribute(GLuint location, Semantic semantic, std::uint32_t set) const;
    void select_sets(const VertexSets& sets);
    /// Stands in for the base instance that OpenGL 3.3 lacks.
    void select_members(std::uint32_t first);

    Mesh mesh_;
    GLuint members_;
    std::uint32_t first_member_ = 0;
    Skinning skinning_;
    VertexSets sets_;
    std::array<glm::vec4, 3> uv_ranges_{};  ///< The scale and bias of each UV set in `sets_`.
    std::vector<float> target_weights_;
    GlVertexArray array_;
    GlBuffer vertices_, indices_;
    BufferTexture deltas_;
    BufferTexture more_influences_;  ///< The sets after the first: OpenGL has too few attributes for all of them.
};

/// Sets the default values of the vertex attributes that a mesh may lack.
void set_default_vertex();

}  // namespace kiln::viewer
