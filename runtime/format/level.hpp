// The records of a .kmesh file that hold properties, lights, cameras, colliders and references.
#pragma once

#include <cstdint>

#include "format/container.hpp"
#include "kiln/math.hpp"

namespace kiln::format {

inline constexpr Tag owners_tag = tag("OWNR");
inline constexpr Tag properties_tag = tag("PROP");
inline constexpr Tag lights_tag = tag("LITE");
inline constexpr Tag cameras_tag = tag("CAMR");
inline constexpr Tag colliders_tag = tag("COLL");
inline constexpr Tag collision_meshes_tag = tag("CMSH");
inline constexpr Tag collision_vertices_tag = tag("CVTX");
inline constexpr Tag collision_indices_tag = tag("CIDX");
inline constexpr Tag references_tag = tag("REFS");

static_assert(sizeof(Float3) == 12);

enum class OwnerKind : std::uint32_t { model, node, mesh, material };

/// Only what has properties has a record. The records ascend by kind, then by index.
struct OwnerRecord {
    OwnerKind kind;
    std::uint32_t index;
    Range properties;
};

struct PropertyRecord {
    Range name;
    /// An int64 for a boolean or integer, a double for a number, and otherwise a Range of a string or of these records.
    std::uint64_t value;
    std::uint32_t type;  ///< A PropertyType.
    std::uint32_t reserved;
};

// Each of the blocks below ascends by node. A record's floats come last, so that one call checks them.

struct LightRecord {
    std::uint32_t node;
    std::uint32_t type;  ///< A LightType.
    Float3 color;
    float intensity, range, inner_cone, outer_cone;
    Float3 direction;
};

struct CameraRecord {
    std::uint32_t node;
    std::uint32_t projection;  ///< A Projection.
    float yfov, height, aspect, near_plane, far_plane;
    Float3 direction, up;
};

struct ColliderRecord {
    std::uint32_t node;
    std::uint32_t shape;  ///< A ColliderShape.
    std::uint32_t geometry;
    Float4 rotation;
    Float3 position;
    Matrix offset;
    Float3 half_extents;
    float radius, half_height;
};

struct ReferenceRecord {
    std::uint32_t node;
    Range path;
};

struct CollisionMeshRecord {
    Range vertices;
    Range indices;
};

}  // namespace kiln::format
