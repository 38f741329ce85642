#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"
#include "kiln/properties.hpp"
#include "kiln/result.hpp"

namespace kiln {

enum class Semantic : std::uint8_t {
    position,
    normal,
    tangent,  ///< w * cross(normal, xyz) is the bitangent, which points the way that the stored V grows.
    uv,
    color,
    joints,     ///< Four indices into the palette. Each four further influences add a set.
    weights,    ///< The joints' weights, the largest first. Over all sets they add up to exactly one.
    bitangent,  ///< Stored only if --vertex names it.
};

/// The most sets of joints and weights in a vertex. A set holds four influences.
inline constexpr std::uint32_t max_influence_sets = 8;

/// Direct3D 11, OpenGL 3.3 and Vulkan read each of these formats directly.
enum class VertexFormat : std::uint8_t {
    float2,
    float3,
    float4,
    uint8x4,
    uint16x4,
    unorm16x4,
    unorm16x2,
    unorm8x4,
    snorm8x4,
    snorm16x4,
    half2,
    half4,
    uint32x4,
};

struct VertexAttribute {
    Semantic semantic;
    std::uint32_t set;  ///< Numbers the attributes that share a semantic, from 0.
    VertexFormat format;
    std::uint32_t offset;   ///< Bytes from the start of a vertex.
    std::string_view name;  ///< The set's name in the source, if it had one.
    /// The value is what the GPU reads, times `scale`, plus `bias`. Only positions and UVs in unorm16 are scaled.
    Float3 scale{1, 1, 1};
    Float3 bias = {};
    /// The largest quantisation error of any value: a distance for positions, radians for directions, otherwise the
    /// difference in one component.
    float error = 0;
};

template <>
VertexAttribute List<VertexAttribute>::operator[](std::size_t index) const;

/// The triangles of a mesh that share a material: one draw call, with base vertex 0.
/// It is empty if only other levels of detail use the material.
struct Section {
    std::uint32_t first_index = 0;
    std::uint32_t index_count = 0;
    Bounds bounds;
};

/// A level of detail. All levels of a mesh share its vertex buffer and its index buffer.
struct Lod {
    float error = 0;                    ///< The level's distance from the full mesh, in the mesh's units.
    std::span<const Section> sections;  ///< In the order of the full mesh's sections. Some may be empty.
};

template <>
Lod List<Lod>::operator[](std::size_t index) const;

/// Up to 124 neighbouring triangles of one section, with up to 64 vertices. A meshlet's bounds hold under blend shapes,
/// but not under a skin.
struct Meshlet {
    Float3 center;
    float radius = 0;
    Float3 cone_axis;
    float cone_cutoff = 1;          ///< 1 if the triangles face too many ways, or if the mesh deforms.
    std::uint32_t first_index = 0;  ///< In the index buffer, and in Mesh::meshlet_indices.
    std::uint32_t index_count = 0;
    std::uint32_t first_vertex = 0;  ///< In Mesh::meshlet_vertices.
    std::uint32_t vertex_count = 0;

    /// Returns true only if every triangle faces away from `eye`, which is in the mesh's own space.
    bool faces_away(const Float3& eye) const;
};

/// What a blend shape adds to one vertex, before skinning.
struct MorphDelta {
    std::uint32_t vertex = 0;
    Float3 position;
    Float3 normal;
};

/// A blend shape. Several targets of one morph are in-betweens, in the order of their full weights.
struct MorphTarget {
    std::uint32_t morph;  ///< An index into Model::morphs().
    float full_weight;    ///< The morph's weight at which the mesh has exactly this shape.
    std::span<const MorphDelta> deltas;
};

template <>
MorphTarget List<MorphTarget>::operator[](std::size_t index) const;

/// An indexed triangle list, ready to upload.
struct Mesh {
    std::string_view name;
    List<VertexAttribute> layout;
    std::span<const std::byte> vertex_bytes;
    std::uint32_t vertex_count;
    std::uint32_t vertex_stride;
    std::span<const std::byte> index_bytes;  ///< The full mesh's indices, then those of its `lods`.
    std::uint32_t index_count;               ///< Counts only the full mesh.
    std::uint32_t index_size;                ///< 2 or 4 bytes.
    std::span<const Section> sections;
    Bounds bounds;
    List<MorphTarget> targets;
    List<Lod> lods;  ///< From fine to coarse, without the full mesh.
    /// How many of the last vertices only `lods` use. A game that draws only the full mesh need not upload them.
    std::uint32_t lod_vertex_count;

    std::span<const Meshlet> meshlets;  ///< The meshlets of all levels, in the order of the index buffer.
    /// For mesh shaders. A meshlet's corner i is meshlet_vertices[first_vertex + meshlet_indices[first_index + i]].
    std::span<const std::uint32_t> meshlet_vertices;
    std::span<const std::uint8_t> meshlet_indices;
    detail::Owner owner = {};  ///< For the runtime's own use.

    Properties properties() const;

    /// Returns the attribute with this semantic and set, or nothing.
    std::optional<VertexAttribute> attribute(Semantic semantic, std::uint32_t set = 0) const;

    /// Returns how many sets of four joints and weights a vertex has. A skinning shader must add up all of them.
    std::uint32_t influence_sets() const;

    /// Decodes one attribute of one vertex, with its scale and bias. Missing components are 0, and a missing w is 1.
    /// Aborts the program if the vertex or the attribute lies outside the mesh.
    Float4 read(const VertexAttribute& attribute, std::uint32_t vertex) const;

    /// Returns one element of the index buffer. Aborts the program if `position` is past the end of `index_bytes`.
    std::uint32_t index(std::uint32_t position) const;

    /// Returns the coarsest level whose error covers at most `max_pixels`, which may be the full mesh.
    Lod choose_lod(float pixels_per_unit, float max_pixels = 1) const;

    /// Returns the meshlets of a section, which may belong to any level.
    std::span<const Meshlet> meshlets_of(const Section& section) const;

    /// Computes the factor of each of `targets` from `morph_weights`, which has a weight for each of the model's
    /// morphs. Fails, and writes nothing, if `factors` is shorter than `targets` or if a target's morph has no weight.
    Status target_weights(std::span<const float> morph_weights, std::span<float> factors) const;
};

/// Returns the most pixels that one unit within `bounds` can cover under a perspective camera at `eye`, in world space.
/// `focal_pixels` is the viewport's height / (2 tan(vertical field of view / 2)).
float pixels_per_unit(const Bounds& bounds, const Matrix& to_world, const Float3& eye, float focal_pixels);

}  // namespace kiln
