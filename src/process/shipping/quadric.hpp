// Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997.
#pragma once

#include <glm/ext/vector_float3.hpp>
#include <glm/geometric.hpp>

#include "shipping/vector_lanes.hpp"

namespace kiln::offline {

/// A weighted sum of squared distances to planes, as a function of the offset from a point. Each point has its own
/// origin, because with a common one a fine mesh's errors would be lost in the rounding of floats.
struct Quadric {
    glm::vec3 squares{0};   ///< xx, yy and zz.
    glm::vec3 products{0};  ///< xy, yz and zx.
    glm::vec3 linear{0};
    float constant = 0;
    float weight = 0;

    /// Adds a plane through the origin, whose weight is `factor` times the square of the normal's length.
    void add_plane(const glm::vec3& normal, float factor) {
        const glm::vec3 scaled = normal * factor;
        squares += scaled * normal;
        products += scaled * glm::vec3(normal.y, normal.z, normal.x);
    }

    float at(const glm::vec3& offset) const { return glm::dot(offset, times(offset) + 2.0F * linear) + constant; }

    format::Lanes at(const FourVectors& v) const {
        const FourVectors s = FourVectors::all(squares), p = FourVectors::all(products);
        const FourVectors product{s.x * v.x + p.x * v.y + p.z * v.z, p.x * v.x + s.y * v.y + p.y * v.z,
                                  p.z * v.x + p.y * v.y + s.z * v.z};
        return v.dot(product + FourVectors::all(2.0F * linear)) + format::Lanes::all(constant);
    }

    /// `offset` leads from the other's origin to this one's.
    void add(const Quadric& other, const glm::vec3& offset) {
        squares += other.squares;
        products += other.products;
        linear += other.linear + other.times(offset);
        constant += other.at(offset);
        weight += other.weight;
    }

private:
    glm::vec3 times(const glm::vec3& v) const {
        return {squares.x * v.x + products.x * v.y + products.z * v.z,
                products.x * v.x + squares.y * v.y + products.y * v.z,
                products.z * v.x + products.y * v.y + squares.z * v.z};
    }
};

}  // namespace kiln::offline
