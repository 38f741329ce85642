#pragma once

#include <array>
#include <cstddef>

#include "base/instructions.hpp"

namespace kiln::offline {

/// Triangles as a structure of arrays, few enough to stay in the first-level cache.
struct TriangleBatch {
    static constexpr std::size_t capacity = 64;
    using Row = std::array<float, capacity>;
    using Rows = std::array<Row, 3>;

    std::array<Rows, 3> points{};  ///< By corner, then by axis.
    Rows normals;                  ///< By axis. Zero for a triangle with no area.
    Rows angles;                   ///< By corner.
};

/// Sets the normals and angles from the points, with the bits of unit_or_zero() and angle_from_cosine().
void triangle_normals(TriangleBatch& batch, Instructions instructions = Instructions::best);

}  // namespace kiln::offline
