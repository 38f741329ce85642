#pragma once

#include <algorithm>
#include <glm/ext/vector_float3.hpp>
#include <limits>

namespace kiln::offline {

/// An axis-aligned box, which starts out empty.
struct Box {
    glm::vec3 lower{std::numeric_limits<float>::infinity()};
    glm::vec3 upper{-std::numeric_limits<float>::infinity()};

    bool empty() const { return lower.x > upper.x; }

    void add(const Box& other) {
        lower = {std::min(lower.x, other.lower.x), std::min(lower.y, other.lower.y), std::min(lower.z, other.lower.z)};
        upper = {std::max(upper.x, other.upper.x), std::max(upper.y, other.upper.y), std::max(upper.z, other.upper.z)};
    }
    void add(const glm::vec3& point) { add(Box{point, point}); }

    /// One of the eight corners.
    glm::vec3 corner(int index) const {
        return {((index & 1) != 0 ? upper : lower).x, ((index & 2) != 0 ? upper : lower).y,
                ((index & 4) != 0 ? upper : lower).z};
    }
};

}  // namespace kiln::offline
