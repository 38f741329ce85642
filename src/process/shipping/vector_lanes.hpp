#pragma once

#include <array>
#include <glm/ext/vector_float3.hpp>

#include "shared/lanes.hpp"

namespace kiln::offline {

/// Four vectors, one in each lane.
struct FourVectors {
    using Lanes = format::Lanes;

    Lanes x, y, z;

    static FourVectors all(const glm::vec3& v) { return {Lanes::all(v.x), Lanes::all(v.y), Lanes::all(v.z)}; }
    static FourVectors of(const glm::vec3& a, const glm::vec3& b, const glm::vec3& c, const glm::vec3& d) {
        return {Lanes::of(a.x, b.x, c.x, d.x), Lanes::of(a.y, b.y, c.y, d.y), Lanes::of(a.z, b.z, c.z, d.z)};
    }

    FourVectors operator+(const FourVectors& b) const { return {x + b.x, y + b.y, z + b.z}; }
    FourVectors operator-(const FourVectors& b) const { return {x - b.x, y - b.y, z - b.z}; }
    FourVectors operator*(Lanes factor) const { return {x * factor, y * factor, z * factor}; }
    glm::vec3 sum() const {
        Lanes a = x, b = y, c = z, d = z;
        format::transpose(a, b, c, d);
        std::array<float, 4> total;
        ((a + b) + (c + d)).store(total.data());
        return {total[0], total[1], total[2]};
    }
    Lanes dot(const FourVectors& b) const { return x * b.x + y * b.y + z * b.z; }
    FourVectors cross(const FourVectors& b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
};

inline float least_lane(format::Lanes lanes) {
    const format::Lanes pairs = lanes.lesser(format::swizzle<1, 0, 3, 2>(lanes));
    return pairs.lesser(format::swizzle<2, 3, 0, 1>(pairs)).first();
}

}  // namespace kiln::offline
