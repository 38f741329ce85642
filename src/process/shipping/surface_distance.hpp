#pragma once

#include <cstdint>
#include <functional>
#include <glm/ext/vector_double3.hpp>
#include <glm/geometric.hpp>
#include <memory>
#include <span>

#include "base/buffer.hpp"
#include "scene/box.hpp"

namespace kiln::offline {

inline double diagonal_of(const Box& box) {
    return glm::distance(glm::dvec3(box.lower), glm::dvec3(box.upper));
}

class TriangleTree;

/// Triangles from which distances are measured. A triangle that repeats a corner stands for a segment.
class Surface {
public:
    /// Rules out most vertices quickly. For each range of vertex numbers, sift(begin, end, enough, measure) takes its
    /// own share of the vertices, and calls measure(vertex) for any that may be over the root of `enough` from the
    /// coarse surface. That call returns the `enough` to go on with.
    using Sift = std::function<void(std::size_t, std::size_t, double, const std::function<double(std::uint32_t)>&)>;

    /// Besides their corners, triangles are sampled at a spacing of about 1/32 of `diagonal`.
    Surface(std::span<const glm::vec3> positions, std::span<const std::uint32_t> corners, double diagonal);
    ~Surface();

    /// Returns the greatest distance to other triangles over the same positions, or back. Returns `at_least` if that is
    /// more or a surface is empty. Giving `sift` also says that the corners of `coarse` lie on this surface.
    float distance_to(std::span<const std::uint32_t> coarse, float at_least, const Sift& sift = {});

private:
    std::span<const glm::vec3> positions_;
    std::span<const std::uint32_t> corners_;
    double spacing_;                      ///< Squared.
    Buffer<std::uint32_t> large_;         ///< The corners of the triangles that are larger than the spacing.
    std::unique_ptr<TriangleTree> tree_;  ///< Made at first need.
};

}  // namespace kiln::offline
