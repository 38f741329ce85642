#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <span>

#include "base/instructions.hpp"

namespace kiln::offline {

/// Triangles as a structure of arrays, few enough to stay in the first-level cache.
struct TriangleTile {
    static constexpr std::size_t capacity = 64;
    using Row = std::array<float, capacity>;

    struct Corner {
        std::array<Row, 3> position;
        std::array<Row, 3> normal;
        std::array<Row, 2> uv;

        void set(std::size_t triangle, const glm::vec3& p, const glm::vec3& n, const glm::vec2& t) {
            const auto store = [triangle](auto& rows, const auto& value) {
                for (glm::length_t k = 0; k < value.length(); ++k)
                    rows[static_cast<std::size_t>(k)][triangle] = value[k];
            };
            store(position, p);
            store(normal, n);
            store(uv, t);
        }
    };
    std::array<Corner, 3> corners;
};

/// For each of a triangle's corners, a value for each triangle of a tile.
template <class T>
using ByCorner = std::array<std::array<T, TriangleTile::capacity>, 3>;

struct CornerTangents {
    /// The corner's share of its vertex's tangent, as MikkTSpace defines it: the direction in which U grows, flattened
    /// against the normal, with the corner's flattened angle as its length. w is its side: 1 or -1 as the UVs turn
    /// with or against the corners. All is 0 if they or the triangle have collapsed.
    ByCorner<glm::vec4> shares;
    /// 1 if just one of the other two corners has a greater V than this one, else 0.
    ByCorner<std::uint32_t> crossings;
};

/// The vertices that tangents are made from, in arrays of one length.
struct TangentInputs {
    std::span<const glm::vec3> positions, normals;
    std::span<const glm::vec2> uvs;
};

/// Calls Corner::set() for these vertices of `count` triangles. The rest of `vertices` must be in range too.
void fill_tile(const TangentInputs& inputs, const ByCorner<std::uint32_t>& vertices, std::size_t count,
               TriangleTile& tile, Instructions instructions = Instructions::best);

/// Computes the shares of the tile's first `count` triangles. Every instruction set gives the same bits.
void corner_tangents(const TriangleTile& tile, std::size_t count, CornerTangents& out,
                     Instructions instructions = Instructions::best);

}  // namespace kiln::offline
