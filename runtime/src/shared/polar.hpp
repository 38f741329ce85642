// The rotation in a matrix. shaders/kiln_skinning.* have the same arithmetic.
#pragma once

#include <cmath>

#include "kiln/math.hpp"

namespace kiln::format {

inline Float4 weighted_sum(const Float4& a, float a_factor, const Float4& b, float b_factor) {
    return {a.x * a_factor + b.x * b_factor, a.y * a_factor + b.y * b_factor, a.z * a_factor + b.z * b_factor,
            a.w * a_factor + b.w * b_factor};
}

inline float inner(const Float4& a, const Float4& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

inline Float4 cross_xyz(const Float4& a, const Float4& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, 0};
}

/// Returns the rotation of the polar decomposition, by the scaled Newton iteration of Higham, "Computing the Polar
/// Decomposition, with Applications", 1986. One step is exact for a uniform scale. A mirror stays in the stretch.
inline Float4 polar_rotation(Matrix m, int steps) {
    const auto inverse_norm = [](const Matrix& of) {
        const float square = inner(of.x, of.x) + inner(of.y, of.y) + inner(of.z, of.z);
        return square > 1e-30F ? 1 / std::sqrt(square) : 0;
    };
    m.x.w = m.y.w = m.z.w = 0;
    float sign = determinant(m) < 0 ? -1.0F : 1.0F;
    for (int step = 0; step < steps; ++step, sign = 1) {
        const Matrix cofactors{cross_xyz(m.y, m.z), cross_xyz(m.z, m.x), cross_xyz(m.x, m.y)};
        constexpr float half_norm = 0.8660254F;  // Of a rotation matrix.
        const float a = sign * half_norm * inverse_norm(m), b = half_norm * inverse_norm(cofactors);
        m = {weighted_sum(m.x, a, cofactors.x, b), weighted_sum(m.y, a, cofactors.y, b),
             weighted_sum(m.z, a, cofactors.z, b)};
    }
    // Each of the four forms is a multiple of the quaternion. The signs of the diagonal pick one that is not small.
    const auto& [x, y, z] = m;
    const Float4 q = z.z < 0 ? (x.x > y.y ? Float4{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, z.y - y.z}
                                          : Float4{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, x.z - z.x})
                             : (x.x < -y.y ? Float4{x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, y.x - x.y}
                                           : Float4{z.y - y.z, x.z - z.x, y.x - x.y, 1 + x.x + y.y + z.z});
    return weighted_sum(q, 1 / std::sqrt(inner(q, q)), {}, 0);
}

/// Returns what is left of a matrix without this rotation.
inline Matrix stretch_of(const Matrix& matrix, const Float4& rotation) {
    return to_matrix({.rotation = {-rotation.x, -rotation.y, -rotation.z, rotation.w}}) * matrix;
}

}  // namespace kiln::format
