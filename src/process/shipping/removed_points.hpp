#pragma once

#include <glm/ext/vector_float3.hpp>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "shipping/star.hpp"

namespace kiln::offline {

/// Keeps each point that simplifying has removed with the triangle nearest to it, so as to know how far a further move
/// would take the surface and its seams from where they were. On a coarse mesh quadrics only guess that.
class RemovedPoints {
public:
    struct Move {
        std::uint32_t from, to;
        const Star& star;
    };

    /// `seams` is as Simplifier::seams() gives it.
    RemovedPoints(std::span<const glm::vec3> positions, std::size_t triangle_count,
                  std::span<const std::uint32_t> seams);

    /// Returns the greatest squared distance that the move would leave. May stop at any that reaches `limit`.
    float error_of(const Move& move, float limit) const;

    void apply(const Move& move);

    /// Renumbers the triangles: `kept` holds the old number of each.
    void keep_triangles(std::span<const std::uint32_t> kept);

private:
    struct Nearest {
        std::uint32_t triangle;
        double squared;
    };

    Nearest nearest_triangle(std::uint32_t point, const Move& move, double enough) const;
    float to_seams(std::uint32_t point, std::uint32_t start, const Move& move) const;
    void add_seam(std::uint32_t a, std::uint32_t b);
    bool follows(std::uint32_t point, const Move& move) const;

    std::span<const glm::vec3> positions_;
    std::vector<std::vector<std::uint32_t>> seams_;  ///< For each point, the far ends of its seams.
    std::vector<bool> on_seam_;                      ///< Also where a seam has shrunk to the point.
    Buffer<std::uint32_t> firsts_;                   ///< For each triangle, the start of its list of points.
    Buffer<std::uint32_t> nexts_;
    Buffer<float>
        drifts_;  ///< For a point that was on a seam, its squared distance from that seam. Otherwise negative.
};

}  // namespace kiln::offline
