#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"

namespace kiln {

enum class Semantic : std::uint8_t {
    position,
    normal,
    tangent,  ///< w * cross(normal, xyz) is the bitangent, which points the way that the stored V grows.
    uv,
    color,
    joints,   ///< Four indices into the palette. With eight influences there is a second set.
    weights,  ///< For those joints, the largest first. Over all sets they add up to exactly one.
};

enum class VertexFormat : std::uint8_t { float2, float3, float4, uint8x4, uint16x4, unorm16x4 };

struct VertexAttribute {
    Semantic semantic;
    std::uint32_t set;  ///< Which of several with one semantic, from 0.
    VertexFormat format;
    std::uint32_t offset;   ///< Bytes from the start of a vertex.
    std::string_view name;  ///< The set's name in the source, if it had one.
};

template <>
VertexAttribute List<VertexAttribute>::operator[](std::size_t index) const;

/// The triangles of a mesh that share a material: one draw call, with base vertex 0.
struct Section {
    std::uint32_t first_index = 0;
    std::uint32_t index_count = 0;
    Bounds bounds;
};

/// What a blend shape adds to one vertex, before skinning.
struct MorphDelta {
    std::uint32_t vertex = 0;
    Float3 position;
    Float3 normal;
};

/// A blend shape. Several for one morph are in-betweens, in the order of their full weights.
struct MorphTarget {
    std::uint32_t morph;  ///< In Model::morphs().
    float full_weight;    ///< The morph's weight at which the mesh has just this shape.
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
    std::span<const std::byte> index_bytes;
    std::uint32_t index_count;
    std::uint32_t index_size;  ///< 2 or 4 bytes.
    std::span<const Section> sections;
    Bounds bounds;
    List<MorphTarget> targets;

    std::optional<VertexAttribute> attribute(Semantic semantic, std::uint32_t set = 0) const;

    /// One attribute of one vertex, as a shader would see it: missing components are 0, and a missing w is 1.
    Float4 read(const VertexAttribute& attribute, std::uint32_t vertex) const;

    std::uint32_t index(std::uint32_t position) const;

    /// Turns a weight for each of the model's morphs into the factor for each of `targets`.
    void target_weights(std::span<const float> morph_weights, std::span<float> factors) const;
};

}  // namespace kiln
