#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Orders triangles for a FIFO cache of 16 vertices, in linear time. Keeps its memory from one call to the next.
class Tipsifier {
public:
    /// Takes three corners for each triangle, all below `vertex_count`.
    void order(std::span<const std::uint32_t> corners, std::size_t vertex_count);

    /// The triangles' numbers, in the order in which to draw them.
    std::span<const std::uint32_t> triangles() const { return triangles_; }
    /// The vertices in the order in which that drawing first uses them.
    std::span<const std::uint32_t> vertices() const { return first_uses_; }

private:
    struct Vertex {
        std::uint32_t loaded;  ///< The time, counted in misses, at which it last entered the cache; 0 for never.
        std::uint32_t live;    ///< How many of its corners are still to be drawn.
        std::uint32_t first;   ///< The head of the list of its corners.
    };

    void link_corners(std::span<const std::uint32_t> corners, std::size_t vertex_count);

    Buffer<Vertex> vertices_;
    /// Four for each triangle: at each of its corners the vertex's next corner, then whether it is still to be drawn.
    Buffer<std::uint32_t> links_;
    Buffer<std::uint32_t> ring_, recent_, triangles_, first_uses_;
};

}  // namespace kiln::offline
