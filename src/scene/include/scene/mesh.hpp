#pragma once

#include <cstdint>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "scene/deform.hpp"
#include "scene/properties.hpp"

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

/// Polygons over an array of positions.
struct Faces {
    /// The position at each corner of each face. Seen from the front, corners run counter-clockwise.
    Buffer<std::uint32_t> corners;
    /// Each face's first corner, then the corner count. A face has at least three. Empty when all are triangles.
    Buffer<std::uint32_t> face_starts;
    /// Each face's material slot, which an instance maps to a material. Empty when all are 0.
    Buffer<std::uint32_t> face_slots;
    /// The node that each face belongs to, for a source whose nodes share one pool of positions; otherwise empty.
    /// Such a mesh has one instance, whose node is ignored.
    Buffer<std::uint32_t> face_nodes;

    std::size_t face_count() const { return face_starts.empty() ? corners.size() / 3 : face_starts.size() - 1; }

    /// Also takes face_count(), for the end of the last face.
    std::uint32_t face_start(std::size_t face) const {
        return face_starts.empty() ? static_cast<std::uint32_t>(3 * face) : face_starts[face];
    }

    std::span<const std::uint32_t> corners_of(std::size_t face) const {
        return {corners.data() + face_start(face), corners.data() + face_start(face + 1)};
    }
};

/// A mesh as importers deliver it: polygons, with each attribute indexed in its own way.
struct RawMesh : Faces {
    std::string name;
    Buffer<glm::vec3> positions;

    Attribute<glm::vec3> normals;  ///< Of any length. A zero normal is a missing one.
    /// Of any length, with w * cross(normal, xyz) pointing up the image. A zero direction or sign is a missing one.
    Attribute<glm::vec4> tangents;
    /// The UV set along whose U the tangents run; or none if they already suit each normal map, as glTF's do.
    std::uint32_t tangent_uv_set = none;
    std::vector<Attribute<glm::vec2>> uv_sets;
    std::vector<Attribute<glm::vec4>> color_sets;

    Smoothing smoothing = Smoothing::flat;
    Buffer<std::uint32_t> smoothing_data;

    /// For each position, any number of influences in any order, with any finite weights. Their joints index
    /// RawInstance::skin.
    Weights weights;
    std::vector<PointTarget> targets;  ///< Targets and deltas may come in any order.
    PropertyTable properties = {};

    /// For each corner, its element of attribute.values.
    template <class T>
    std::span<const std::uint32_t> indices_of(const Attribute<T>& attribute) const {
        return attribute.indices.empty() ? corners : attribute.indices;
    }
};

/// Calls visit(attribute) for each attribute, other than positions, of a mesh of any stage.
template <class AnyMesh, class Visit>
void for_each_attribute(AnyMesh& mesh, const Visit& visit) {
    if (!mesh.normals.empty()) visit(mesh.normals);
    if (!mesh.tangents.empty()) visit(mesh.tangents);
    for (auto& uvs : mesh.uv_sets) visit(uvs);
    for (auto& colors : mesh.color_sets) visit(colors);
}

}  // namespace kiln::offline
