// Arithmetic that sampling, blending and root motion share.
#pragma once

#include <cmath>

#include "kiln/math.hpp"

namespace kiln::format {

inline float lerp(float a, float b, float ratio) {
    return a + (b - a) * ratio;
}

inline Float3 lerp(const Float3& a, const Float3& b, float ratio) {
    return {lerp(a.x, b.x, ratio), lerp(a.y, b.y, ratio), lerp(a.z, b.z, ratio)};
}

inline Float4 lerp(const Float4& a, const Float4& b, float ratio) {
    return {lerp(a.x, b.x, ratio), lerp(a.y, b.y, ratio), lerp(a.z, b.z, ratio), lerp(a.w, b.w, ratio)};
}

inline Matrix lerp(const Matrix& a, const Matrix& b, float ratio) {
    return {lerp(a.x, b.x, ratio), lerp(a.y, b.y, ratio), lerp(a.z, b.z, ratio)};
}

inline Float4 operator*(const Float4& a, float factor) {
    return {a.x * factor, a.y * factor, a.z * factor, a.w * factor};
}

inline float dot(const Float4& a, const Float4& b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

inline Float4 unit_rotation(const Float4& rotation) {
    const float square = dot(rotation, rotation);
    return square > 1e-20F ? rotation * (1 / std::sqrt(square)) : Float4{0, 0, 0, 1};
}

/// Turns the short way round.
inline Transform blend(const Transform& a, const Transform& b, float ratio) {
    const Float4 closer = dot(a.rotation, b.rotation) < 0 ? b.rotation * -1 : b.rotation;
    return {unit_rotation(lerp(a.rotation, closer, ratio)), lerp(a.translation, b.translation, ratio),
            lerp(a.scale, b.scale, ratio)};
}

/// `inner`, then `outer`. This and inverse_rigid() are for transforms without scale.
inline Transform compose_rigid(const Transform& outer, const Transform& inner) {
    const Float4& a = outer.rotation;
    const Float4& b = inner.rotation;
    const Float4 product{a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                         a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
    return {unit_rotation(product), transform_point(to_matrix(outer), inner.translation)};
}

inline Transform inverse_rigid(const Transform& transform) {
    const auto& [r, t, scale] = transform;
    return compose_rigid({.rotation = {-r.x, -r.y, -r.z, r.w}}, {.translation = {-t.x, -t.y, -t.z}});
}

}  // namespace kiln::format
