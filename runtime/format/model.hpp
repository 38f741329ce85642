// The records of a .kmesh file.
#pragma once

#include <cstdint>

#include "format/container.hpp"
#include "kiln/model.hpp"

namespace kiln::format {

inline constexpr Tag bounds_tag = tag("BNDS");
inline constexpr Tag origin_tag = tag("ORIG");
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
inline constexpr Tag mesh_extras_tag = tag("MEXT");
inline constexpr Tag encodings_tag = tag("QUAN");
inline constexpr Tag lods_tag = tag("LODS");
inline constexpr Tag lod_sections_tag = tag("LSEC");
inline constexpr Tag meshlets_tag = tag("MLET");
inline constexpr Tag meshlet_vertices_tag = tag("MVTX");
inline constexpr Tag meshlet_indices_tag = tag("MIDX");

// The public API hands out arrays of these structs as spans, so their sizes are fixed.
static_assert(sizeof(Bounds) == 24);
static_assert(sizeof(Transform) == 40);
static_assert(sizeof(Section) == 32);
static_assert(sizeof(Joint) == 52);
static_assert(sizeof(MorphDelta) == 28);
static_assert(sizeof(Meshlet) == 48);

inline constexpr std::uint32_t max_meshlet_vertices = 64;
inline constexpr std::uint32_t max_meshlet_triangles = 124;

/// Values of the model as a whole. A file has exactly one, in the BNDS block.
struct ModelRecord {
    Bounds bounds;
};

/// Only a model in map coordinates has one.
struct OriginRecord {
    Double3 in_units;
    Double3 in_metres;
};

inline constexpr std::uint32_t node_helper = 1;
inline constexpr std::uint32_t node_hidden = 2;
inline constexpr std::uint32_t node_socket = 4;

struct NodeRecord {
    Range name;
    std::int32_t parent = -1;
    std::uint32_t flags;
};

struct AttributeRecord {
    Range name;
    Semantic semantic;
    std::uint8_t set;
    VertexFormat format;
    std::uint8_t reserved;
    std::uint32_t offset;
};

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

/// What packed vertices, levels of detail and meshlets add to a mesh. A file has one for each mesh, or none.
struct MeshExtraRecord {
    Range encodings;  ///< One for each attribute, or none.
    Range lods;
    Range meshlets;
    Range meshlet_vertices;
    Range meshlet_indices;
    std::uint32_t lod_index_count;   ///< The indices of the levels of detail follow the full mesh's.
    std::uint32_t lod_vertex_count;  ///< The last vertices, which the full mesh does not use.
};

struct EncodingRecord {
    Float3 scale{1, 1, 1};
    Float3 bias;
    float error = 0;
};

struct LodRecord {
    Range sections;
    float error;
};

inline constexpr std::uint32_t instance_mirrored = 1;
inline constexpr std::uint32_t instance_skinned = 2;
inline constexpr std::uint32_t instance_dual_quaternion = 4;

struct InstanceRecord {
    std::uint32_t node;
    std::uint32_t mesh;
    Range materials;
    std::uint32_t flags;
    std::uint32_t joint;
};

struct MorphRecord {
    Range name;
    std::uint32_t node;
    float default_weight;
};

struct TargetRecord {
    Range deltas;
    std::uint32_t morph;
    float full_weight = 1;
};

struct ClipFileRecord {
    Range name;
    Range path;
};

struct TextureRecord {
    Range path;
    TextureValues values;
};

struct MaterialRecord {
    Range name;
    Range textures;
    MaterialValues values;
};

}  // namespace kiln::format
