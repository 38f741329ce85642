#pragma once

#include <cstdint>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "kiln/mesh.hpp"
#include "scene/box.hpp"
#include "scene/deform.hpp"

namespace kiln::offline {

/// Stands for "no such element" wherever an index is expected.
inline constexpr std::uint32_t none = UINT32_MAX;

/// A value for each corner of a mesh.
template <class T>
struct Attribute {
    std::string name;
    Buffer<T> values;
    /// For each corner, its element of `values`. Empty when there is one value for each position.
    Buffer<std::uint32_t> indices;

    bool empty() const { return values.empty(); }
};

/// How faces that share a position share a normal, where the source gives none.
enum class Smoothing : std::uint8_t {
    flat,        ///< Never.
    smooth,      ///< Always.
    group_ids,   ///< A number for each face; faces with the same one do, unless it is 0.
    group_bits,  ///< A mask for each face; faces with a bit in common do.
    hard_edges,  ///< A flag for each corner; faces do across an edge unless a corner that starts it is flagged.
};

/// The triangles that use one material slot.
struct Section {
    std::uint32_t slot = 0;
    std::uint32_t first_corner = 0;
    std::uint32_t corner_count = 0;
    Box bounds = {};
};

/// A coarser version of a mesh, over the same vertices.
struct DetailLevel {
    Buffer<std::uint32_t> corners;
    std::vector<Section> sections;  ///< One for each of the mesh's.
    std::vector<Meshlet> meshlets;  ///< Their indices count from the start of `corners`.
    float error = 0;
};

/// Importers deliver polygons, each attribute indexed in its own way. Passes make them triangles, then vertices
/// (a position with its attributes, so that no attribute has indices), then sections.
struct Mesh {
    std::string name;
    Buffer<glm::vec3> positions;
    /// The position at each corner of each face. Seen from the front, corners run counter-clockwise.
    Buffer<std::uint32_t> corners;
    /// Each face's first corner, then the corner count. A face has at least three. Empty when all are triangles.
    Buffer<std::uint32_t> face_starts;
    /// Each face's material slot, which an instance turns into a material. Empty when all are 0.
    Buffer<std::uint32_t> face_slots;
    /// Only for a source whose nodes share one pool of positions: the node that each face belongs to. The mesh has
    /// one instance, whose node is ignored, until split_by_node() gives each node a mesh of its own.
    Buffer<std::uint32_t> face_nodes;

    Attribute<glm::vec3> normals;  ///< Of any length. A zero normal is a missing one.
    Attribute<glm::vec4> tangents;
    std::vector<Attribute<glm::vec2>> uv_sets;
    std::vector<Attribute<glm::vec4>> color_sets;

    Smoothing smoothing = Smoothing::flat;
    Buffer<std::uint32_t> smoothing_data;

    Weights weights;
    std::vector<MorphTarget> targets;
    /// Each position's point, while passes move the positions of a mesh that is deformed. Importers leave it empty.
    /// finish_deformers() restates weights and targets for the final vertices, and empties it again.
    Buffer<std::uint32_t> points;

    std::vector<Section> sections;
    std::vector<Meshlet> meshlets;  ///< Without their vertices, which the writer lists.
    std::vector<DetailLevel> lods;
    /// How vertices are to be stored, if not in the usual way. The writer adds the sets' names, and the errors of
    /// all but positions.
    std::vector<VertexAttribute> layout;
    std::uint32_t stride = 0;

    /// Around all sections.
    Box bounds() const {
        Box box;
        for (const Section& section : sections) box.add(section.bounds);
        return box;
    }

    std::size_t face_count() const { return face_starts.empty() ? corners.size() / 3 : face_starts.size() - 1; }
    /// Also takes face_count(), for the end of the last face.
    std::uint32_t face_start(std::size_t face) const {
        return face_starts.empty() ? static_cast<std::uint32_t>(3 * face) : face_starts[face];
    }

    /// For each corner, its element of attribute.values.
    template <class T>
    std::span<const std::uint32_t> indices_of(const Attribute<T>& attribute) const {
        return attribute.indices.empty() ? corners : attribute.indices;
    }
};

/// Calls visit(attribute) for each attribute that the mesh has, positions apart.
template <class MaybeConstMesh, class Visit>
void for_each_attribute(MaybeConstMesh& mesh, const Visit& visit) {
    if (!mesh.normals.empty()) visit(mesh.normals);
    if (!mesh.tangents.empty()) visit(mesh.tangents);
    for (auto& uvs : mesh.uv_sets) visit(uvs);
    for (auto& colors : mesh.color_sets) visit(colors);
}

}  // namespace kiln::offline
