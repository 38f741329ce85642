// The records of a .kmesh file.
#pragma once

#include <cstdint>

#include "format/container.hpp"
#include "kiln/model.hpp"

namespace kiln::format {

inline constexpr Tag bounds_tag = tag("BNDS");
inline constexpr Tag nodes_tag = tag("NODE");
inline constexpr Tag rest_pose_tag = tag("REST");
inline constexpr Tag meshes_tag = tag("MESH");
inline constexpr Tag attributes_tag = tag("ATTR");
inline constexpr Tag sections_tag = tag("SECT");
inline constexpr Tag instances_tag = tag("INST");
inline constexpr Tag instance_materials_tag = tag("IMAT");
inline constexpr Tag materials_tag = tag("MATL");
inline constexpr Tag textures_tag = tag("TEXR");
inline constexpr Tag joints_tag = tag("JOIN");
inline constexpr Tag morphs_tag = tag("MRPH");
inline constexpr Tag targets_tag = tag("TARG");
inline constexpr Tag deltas_tag = tag("DELT");
inline constexpr Tag clip_files_tag = tag("CLPS");
inline constexpr Tag geometry_tag = tag("GEOM");

static_assert(sizeof(Bounds) == 24);
static_assert(sizeof(Transform) == 40);
static_assert(sizeof(Section) == 32);
static_assert(sizeof(Joint) == 52);
static_assert(sizeof(MorphDelta) == 28);

inline constexpr std::uint32_t node_helper = 1;
inline constexpr std::uint32_t node_hidden = 2;

struct NodeRecord {
    Range name;
    std::int32_t parent;
    std::uint32_t flags;
};
static_assert(sizeof(NodeRecord) == 16);

struct AttributeRecord {
    Range name;
    Semantic semantic;
    std::uint8_t set;
    VertexFormat format;
    std::uint8_t reserved;
    std::uint32_t offset;
};
static_assert(sizeof(AttributeRecord) == 16);

struct MeshRecord {
    Range name;
    Range attributes;
    Range sections;
    Range targets;
    std::uint64_t vertex_offset;
    std::uint64_t index_offset;
    std::uint32_t vertex_count;
    std::uint32_t vertex_stride;
    std::uint32_t index_count;
    std::uint32_t index_size;
    Bounds bounds;
};
static_assert(sizeof(MeshRecord) == 88);

inline constexpr std::uint32_t instance_mirrored = 1;
inline constexpr std::uint32_t instance_skinned = 2;

struct InstanceRecord {
    std::uint32_t node;
    std::uint32_t mesh;
    Range materials;
    std::uint32_t flags;
    std::uint32_t joint;
};
static_assert(sizeof(InstanceRecord) == 24);

struct MorphRecord {
    Range name;
    std::uint32_t node;
    float default_weight;
};
static_assert(sizeof(MorphRecord) == 16);

struct TargetRecord {
    Range deltas;
    std::uint32_t morph;
    float full_weight;
};
static_assert(sizeof(TargetRecord) == 16);

struct ClipFileRecord {
    Range name;
    Range path;
};
static_assert(sizeof(ClipFileRecord) == 16);

struct TextureRecord {
    Range path;
    TextureRole role;
    BlendMode blend;
    Wrap wrap_u;
    Wrap wrap_v;
    std::uint32_t uv_set;
    Float2 offset;
    Float2 scale;
    float rotation;
    float strength;
};
static_assert(sizeof(TextureRecord) == 40);

struct MaterialRecord {
    Range name;
    Range textures;
    Float3 ambient;
    Float3 diffuse;
    Float3 specular;
    Float3 emissive;
    float shininess;
    float opacity;
    float metallic;
    float roughness;
};
static_assert(sizeof(MaterialRecord) == 80);

/// Zero for a format that this runtime does not know.
constexpr std::uint32_t size_of(VertexFormat format) {
    switch (format) {
        case VertexFormat::uint8x4:
            return 4;
        case VertexFormat::uint16x4:
        case VertexFormat::unorm16x4:
        case VertexFormat::float2:
            return 8;
        case VertexFormat::float3:
            return 12;
        case VertexFormat::float4:
            return 16;
    }
    return 0;
}

}  // namespace kiln::format
