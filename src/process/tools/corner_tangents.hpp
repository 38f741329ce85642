#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kiln::offline {

/// Triangle corners as a structure of arrays, few enough to stay in the first-level cache.
struct CornerTile {
    static constexpr std::size_t capacity = 256;
    using Row = std::array<float, capacity>;

    std::array<Row, 3> normal;
    std::array<Row, 3> to_next;  ///< From this corner's position to the next one's.
    std::array<Row, 3> to_previous;
    std::array<Row, 2> uv_to_next;
    std::array<Row, 2> uv_to_previous;
};

/// Each array needs room for the count rounded up to a whole tile.
struct CornerTangents {
    float* x;
    float* y;
    float* z;
    float* side;  ///< 1 or -1 as the UVs turn with or against the corners; 0 if they or the triangle have collapsed.
};

enum class Instructions : std::uint8_t { best, baseline };

/// Each corner's share of its vertex's tangent, as MikkTSpace defines it: the direction in which U grows, flattened
/// against the normal, with the corner's flattened angle as its length. Every instruction set gives the same bits.
void corner_tangents(const CornerTile& tile, std::size_t count, const CornerTangents& out,
                     Instructions instructions = Instructions::best);

}  // namespace kiln::offline
