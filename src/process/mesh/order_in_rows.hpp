#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::offline {

/// Writes the triangles of `given`, whose corners are below `vertex_count`, to `ordered` in an order that suits
/// meshoptimizer's codecs. A triangle may start at another of its corners. Takes linear time.
void order_in_rows(std::span<const std::uint32_t> given, std::size_t vertex_count, std::uint32_t* ordered);

}  // namespace kiln::offline
