// Dual-quaternion skinning, in two phases so that joints may scale: Kavan, Collins, Žára and O'Sullivan, "Geometric
// Skinning with Approximate Dual Quaternion Blending", 2008. shaders/kiln_skinning.* have the same arithmetic.
#pragma once

#include <cmath>

#include "kiln/math.hpp"
#include "shared/polar.hpp"

namespace kiln::format {

/// Blends the skinning matrices of one vertex. Each matrix is split into a stretch, which is blended linearly, and a
/// rotation with a translation, which are blended as a dual quaternion.
class DualQuaternionBlend {
public:
    /// Add the largest weight first.
    void add(const Matrix& joint, float weight) {
        const Float4 q = polar_rotation(joint, 4);
        const Matrix stretch = stretch_of(joint, q);
        stretch_ = {weighted_sum(stretch_.x, 1, stretch.x, weight), weighted_sum(stretch_.y, 1, stretch.y, weight),
                    weighted_sum(stretch_.z, 1, stretch.z, weight)};
        // q and -q are one rotation. The sign nearer to the sum takes the shorter way round.
        if (inner(real_, q) < 0) weight = -weight;
        real_ = weighted_sum(real_, 1, q, weight);
        dual_ = weighted_sum(dual_, 1, product({joint.x.w, joint.y.w, joint.z.w, 0}, q), weight);
    }

    Matrix matrix() const {
        const float square = inner(real_, real_);
        const float scale = square > 0 ? 1 / std::sqrt(square) : 0;
        const Float4 q = weighted_sum(real_, scale, {}, 0);
        const Float4 t = product(weighted_sum(dual_, scale, {}, 0), {-q.x, -q.y, -q.z, q.w});
        Matrix result = to_matrix({.rotation = q}) * stretch_;
        result.x.w = t.x;
        result.y.w = t.y;
        result.z.w = t.z;
        return result;
    }

private:
    static Float4 product(const Float4& a, const Float4& b) {
        Float4 result = weighted_sum(cross_xyz(a, b), 1, weighted_sum(a, b.w, b, a.w), 1);
        result.w = 2 * a.w * b.w - inner(a, b);
        return result;
    }

    Float4 real_;
    Float4 dual_;  ///< Twice the dual part.
    Matrix stretch_{{}, {}, {}};
};

}  // namespace kiln::format
