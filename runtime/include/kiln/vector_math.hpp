// The arithmetic that placing IK targets and turning joints by hand need. A rotation is a unit quaternion.
#pragma once

#include <cmath>

#include "kiln/math.hpp"

namespace kiln {

constexpr Float3 operator+(const Float3& a, const Float3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

constexpr Float3 operator-(const Float3& a, const Float3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

constexpr Float3 operator*(const Float3& v, float factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}

constexpr float dot(const Float3& a, const Float3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

constexpr Float3 cross(const Float3& a, const Float3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline float length(const Float3& v) {
    return std::sqrt(dot(v, v));
}

/// Returns a vector of unit length, or zero if `v` has no direction.
inline Float3 normalize(const Float3& v) {
    const float square = dot(v, v);
    return square > 1e-36F && square < 1e36F ? v * (1 / std::sqrt(square)) : Float3{};
}

/// Returns the rotation that applies `inner`, then `outer`.
constexpr Float4 multiply(const Float4& outer, const Float4& inner) {
    const Float4 &a = outer, &b = inner;
    return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

/// Returns the opposite rotation.
constexpr Float4 conjugate(const Float4& rotation) {
    return {-rotation.x, -rotation.y, -rotation.z, rotation.w};
}

constexpr Float3 rotate(const Float4& rotation, const Float3& v) {
    const Float3 axis{rotation.x, rotation.y, rotation.z};
    const Float3 twice = cross(axis, v) * 2;
    return v + twice * rotation.w + cross(axis, twice);
}

/// Returns a rotation about an axis of any length. A positive angle about Z turns X towards Y.
Float4 axis_angle(const Float3& axis, float radians);

/// Returns the smallest rotation that turns one direction into another, or the identity if either is zero.
Float4 rotation_between(const Float3& from, const Float3& to);

/// Interpolates two rotations along the shorter arc, as fades do.
Float4 nlerp(const Float4& from, const Float4& to, float ratio);

constexpr Float3 translation_of(const Matrix& matrix) {
    return {matrix.x.w, matrix.y.w, matrix.z.w};
}

/// Returns a matrix's rotation, without its scale. A matrix that mirrors is negated first.
Float4 rotation_of(const Matrix& matrix);

/// Transforms a vector, leaving out the translation.
constexpr Float3 transform_direction(const Matrix& m, const Float3& v) {
    return {dot({m.x.x, m.x.y, m.x.z}, v), dot({m.y.x, m.y.y, m.y.z}, v), dot({m.z.x, m.z.y, m.z.z}, v)};
}

/// Returns all zeros for a matrix that has no inverse.
Matrix inverse(const Matrix& matrix);

}  // namespace kiln
