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

/// What a vertex shader must know of a mesh's joints.
struct Skinning {
    int sets = 0;  ///< Of four joints each. None for a rigid mesh.
    std::array<bool, 2> float_joints{};

    auto operator<=>(const Skinning&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A mesh's stored bytes, uploaded as they are, with a vertex array that follows its stored layout.
class GpuMesh {
public:
    /// `members` is the buffer of BoneStates, one for each copy that is drawn.
    GpuMesh(const Mesh& mesh, GLuint members);

    const Mesh& mesh() const { return mesh_; }
    const Skinning& skinning() const { return skinning_; }

    /// Sums the blend shapes that these weights, one for each of the model's morphs, call for.
    void morph(std::span<const float> weights);
    /// The program must be in use.
    void bind(Program& program, const VertexSets& sets);

private:
    void point(GLuint location, Semantic semantic, std::uint32_t set) const;
    void point(const VertexSets& sets);

    Mesh mesh_;
    Skinning skinning_;
    VertexSets sets_;
    std::array<glm::vec4, 3> uv_ranges_{};  ///< The scale and bias of each of those UV sets.
    std::vector<float> factors_;
    GlVertexArray array_;
    GlBuffer vertices_, indices_;
    BufferTexture deltas_;
};

/// Gives inputs that a mesh lacks their neutral values.
void set_default_vertex();

}  // namespace kiln::viewer
