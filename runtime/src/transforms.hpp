// Arithmetic that sampling, blending and root motion share.
#pragma once

#include <cmath>

#include "kiln/vector_math.hpp"
#include "shared/lanes.hpp"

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

inline float dot(const Float4& a, const Float4& b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

inline Lanes unit_rotation(Lanes rotation) {
    constexpr Float4 identity{0, 0, 0, 1};
    const float square = dot(rotation, rotation);
    return square > 1e-20F ? rotation * Lanes::all(1 / std::sqrt(square)) : Lanes::load(&identity);
}

inline Float4 unit_rotation(Float4 rotation) {
    unit_rotation(Lanes::load(&rotation)).store(&rotation);
    return rotation;
}

/// Interpolates two transforms. The rotation is a normalised lerp (nlerp) along the shorter arc: see Blow,
/// "Understanding Slerp, Then Not Using It", 2004.
inline Transform blend(const Transform& a, const Transform& b, float ratio) {
    const Lanes from = Lanes::load(&a.rotation), to = Lanes::load(&b.rotation);
    Transform result{{}, lerp(a.translation, b.translation, ratio), lerp(a.scale, b.scale, ratio)};
    const float signed_ratio = ratio * std::copysign(1.0F, dot(from, to));
    unit_rotation(from * Lanes::all(1 - ratio) + to * Lanes::all(signed_ratio)).store(&result.rotation);
    return result;
}

/// Returns the transform that applies `inner`, then `outer`. Neither may have a scale.
inline Transform compose_rigid(const Transform& outer, const Transform& inner) {
    return {unit_rotation(kiln::multiply(outer.rotation, inner.rotation)),
            transform_point(to_matrix(outer), inner.translation)};
}

/// Inverts a transform that has no scale.
inline Transform inverse_rigid(const Transform& transform) {
    const auto& [r, t, scale] = transform;
    return compose_rigid({.rotation = {-r.x, -r.y, -r.z, r.w}}, {.translation = {-t.x, -t.y, -t.z}});
}

}  // namespace kiln::format
