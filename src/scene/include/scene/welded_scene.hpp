// The second stage: weld() makes it from a Scene.
#pragma once

#include "scene/scene.hpp"

namespace kiln::offline {

/// One value for each vertex.
template <class T>
struct VertexStream {
    std::string name;
    Buffer<T> values;

    bool empty() const { return values.empty(); }
};

/// Parallel arrays of vertex attributes. Normals have unit length.
struct Vertices {
    Buffer<glm::vec3> positions;
    VertexStream<glm::vec3> normals;
    VertexStream<glm::vec4> tangents;
    std::vector<VertexStream<glm::vec2>> uv_sets;
    std::vector<VertexStream<glm::vec4>> color_sets;
    std::uint32_t tangent_uv_set = none;  ///< As RawMesh::tangent_uv_set.
};

/// A mesh whose corners index shared vertices. Its deformers stay with the RawMesh's positions, called points here,
/// so that splitting a vertex copies one number.
struct WeldedMesh : Vertices, Faces {
    std::string name;
    Buffer<std::uint32_t> points;  ///< Each vertex's point. Empty if the mesh has no weights and no targets.
    Weights weights;               ///< For each point. The joints index RawInstance::skin.
    std::vector<PointTarget> targets;
    PropertyTable properties = {};
};

using WeldedScene = SceneOf<WeldedMesh>;

}  // namespace kiln::offline
