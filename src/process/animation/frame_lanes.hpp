// One part's transforms and matrices on four frames at a time, with a lane for each frame.
#pragma once

#include <array>

#include "kiln/math.hpp"
#include "scene/box.hpp"
#include "shared/matrices.hpp"
#include "shared/rotation_lanes.hpp"

namespace kiln::offline {

inline format::VectorLanes in_all_lanes(const glm::vec3& v) {
    return {format::Lanes::all(v.x), format::Lanes::all(v.y), format::Lanes::all(v.z)};
}

inline float greatest_lane(format::Lanes lanes) {
    const format::Lanes two = lanes.greater(format::swizzle<2, 3, 0, 1>(lanes));
    return two.greater(format::swizzle<1, 0, 3, 2>(two)).first();
}

inline float least_lane(format::Lanes lanes) {
    const format::Lanes two = lanes.lesser(format::swizzle<2, 3, 0, 1>(lanes));
    return two.lesser(format::swizzle<1, 0, 3, 2>(two)).first();
}

KILN_INLINE format::VectorLanes sum_each(const format::VectorLanes& a, const format::VectorLanes& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

KILN_INLINE format::VectorLanes difference_each(const format::VectorLanes& a, const format::VectorLanes& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

KILN_INLINE format::VectorLanes scaled_each(const format::VectorLanes& a, format::Lanes factor) {
    return {a[0] * factor, a[1] * factor, a[2] * factor};
}

struct TransformLanes {
    format::RotationLanes rotation;
    format::VectorLanes translation, scale;

    static TransformLanes of(const std::array<Transform, 4>& four) {
        using format::floats_of_four;
        const std::array r = floats_of_four(four.data(), 0), t = floats_of_four(four.data(), 4),
                         s = floats_of_four(four.data(), 6);
        return {{r[0], r[1], r[2], r[3]}, {t[0], t[1], t[2]}, {s[1], s[2], s[3]}};
    }
    static TransformLanes all(const Transform& one) { return of({one, one, one, one}); }

    /// Applies the differences of an additive clip.
    TransformLanes plus(const TransformLanes& b) const {
        return {rotation * b.rotation,
                sum_each(translation, b.translation),
                {scale[0] * b.scale[0], scale[1] * b.scale[1], scale[2] * b.scale[2]}};
    }
};

struct MatrixLanes {
    std::array<format::VectorLanes, 3> axes;
    format::VectorLanes origin;

    static MatrixLanes all(const Matrix& m) {
        return {{in_all_lanes({m.x.x, m.y.x, m.z.x}), in_all_lanes({m.x.y, m.y.y, m.z.y}),
                 in_all_lanes({m.x.z, m.y.z, m.z.z})},
                in_all_lanes({m.x.w, m.y.w, m.z.w})};
    }

    KILN_INLINE static MatrixLanes of(const TransformLanes& transform) {
        using format::Lanes;
        const auto& [x, y, z, w] = transform.rotation;
        const Lanes one = Lanes::all(1), x2 = x + x, y2 = y + y, z2 = z + z;
        const Lanes xx = x * x2, yy = y * y2, zz = z * z2, xy = x * y2, xz = x * z2, yz = y * z2;
        const Lanes wx = w * x2, wy = w * y2, wz = w * z2;
        return {{scaled_each({one - (yy + zz), xy + wz, xz - wy}, transform.scale[0]),
                 scaled_each({xy - wz, one - (xx + zz), yz + wx}, transform.scale[1]),
                 scaled_each({xz + wy, yz - wx, one - (xx + yy)}, transform.scale[2])},
                transform.translation};
    }

    KILN_INLINE format::VectorLanes direction(const format::VectorLanes& v) const {
        return sum_each(sum_each(scaled_each(axes[0], v[0]), scaled_each(axes[1], v[1])), scaled_each(axes[2], v[2]));
    }
    KILN_INLINE format::VectorLanes point(const format::VectorLanes& p) const { return sum_each(direction(p), origin); }

    KILN_INLINE MatrixLanes operator*(const MatrixLanes& b) const {
        return {{direction(b.axes[0]), direction(b.axes[1]), direction(b.axes[2])}, point(b.origin)};
    }
    KILN_INLINE MatrixLanes operator-(const MatrixLanes& b) const {
        return {{difference_each(axes[0], b.axes[0]), difference_each(axes[1], b.axes[1]),
                 difference_each(axes[2], b.axes[2])},
                difference_each(origin, b.origin)};
    }
};

/// A box as its centre and half its sides. An empty box becomes the origin.
struct BoxLanes {
    format::VectorLanes centre, half;

    explicit BoxLanes(const Box& box)
        : centre(in_all_lanes(box.empty() ? glm::vec3(0) : (box.lower + box.upper) / 2.0F)),
          half(in_all_lanes(box.empty() ? glm::vec3(0) : (box.upper - box.lower) / 2.0F)) {}

    /// Returns the square of the farthest that the difference of two matrices moves a point, which is at a corner.
    KILN_INLINE format::Lanes squared_gap(const MatrixLanes& difference) const {
        using format::dot_each;
        const format::VectorLanes middle = difference.point(centre);
        const format::VectorLanes x = scaled_each(difference.axes[0], half[0]);
        const format::VectorLanes y = scaled_each(difference.axes[1], half[1]);
        const format::VectorLanes z = scaled_each(difference.axes[2], half[2]);
        const format::VectorLanes twice = sum_each(middle, middle);
        const auto both_ends = [&](const format::VectorLanes& diagonal) {
            const format::Lanes along = dot_each(diagonal, twice);
            return dot_each(diagonal, diagonal) + along.times_sign(along);
        };
        const format::VectorLanes sum = sum_each(x, y), rest = difference_each(x, y);
        return dot_each(middle, middle) + both_ends(sum_each(sum, z))
                                              .greater(both_ends(difference_each(sum, z)))
                                              .greater(both_ends(sum_each(rest, z)))
                                              .greater(both_ends(difference_each(rest, z)));
    }
};

}  // namespace kiln::offline
