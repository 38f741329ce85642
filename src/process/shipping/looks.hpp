// How the corners of a simplified mesh look, and the vertices that show it.
#pragma once

#include <cstdint>
#include <span>

#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// The vertices that a corner takes its attributes from, wherever the corner has moved.
struct Look {
    std::uint32_t shading;  ///< Gives the normal.
    std::uint32_t paint;    ///< Gives the UVs, the colours and the tangent.

    bool operator==(const Look&) const = default;
};

inline bool same_paint(const Vertices& vertices, std::uint32_t a, std::uint32_t b) {
    const auto agrees = [&](const auto& set) { return set.values[a] == set.values[b]; };
    return a == b ||
           (std::ranges::all_of(vertices.uv_sets, agrees) && std::ranges::all_of(vertices.color_sets, agrees));
}

/// A corner at a point, which is the first of the vertices that share a position and deform alike.
struct PlacedLook {
    std::uint32_t point;
    Look look;

    bool operator==(const PlacedLook&) const = default;
};

/// Returns a vertex for each of `wanted`: one that the mesh has, if it looks the same, or else one added at its end,
/// which deforms as its point does. `points` holds the point of each vertex.
Buffer<std::uint32_t> vertices_for(CookedMesh& mesh, std::span<const std::uint32_t> points,
                                   std::span<const PlacedLook> wanted);

}  // namespace kiln::offline
