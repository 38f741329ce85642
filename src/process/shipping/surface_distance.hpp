#pragma once

#include <cstdint>
#include <functional>
#include <glm/ext/vector_double3.hpp>
#include <glm/geometric.hpp>
#include <span>

#include "scene/box.hpp"

namespace kiln::offline {

inline double diagonal_of(const Box& box) {
    return glm::distance(glm::dvec3(box.lower), glm::dvec3(box.upper));
}

/// Two lists of triangles over the same positions. A triangle that repeats a corner stands for a segment.
struct SurfacePair {
    std::span<const glm::vec3> positions;
    std::span<const std::uint32_t> fine;
    std::span<const std::uint32_t> coarse;
    double diagonal = 0;  ///< Besides their corners, triangles are sampled at a spacing of about 1/32 of this.
    /// A quick test that may miss: whether a vertex lies within the root of `squared` of the coarse surface. Giving it
    /// also says that the corners of the coarse surface lie on the fine one.
    std::function<bool(std::uint32_t vertex, double squared)> is_near = {};
};

/// Returns the greatest distance from either surface to the other, or `at_least` if that is more or a surface is empty.
float hausdorff_distance(const SurfacePair& pair, float at_least);

}  // namespace kiln::offline
