// Four quaternions at a time, with a lane for each. Playback and compression must decode rotations alike.
#pragma once

#include "shared/lanes.hpp"

namespace kiln::format {

struct RotationLanes {
    Lanes x, y, z, w;

    RotationLanes operator+(const RotationLanes& b) const { return {x + b.x, y + b.y, z + b.z, w + b.w}; }
    RotationLanes operator*(Lanes factor) const { return {x * factor, y * factor, z * factor, w * factor}; }
    /// Returns the rotations that apply `b`, then these.
    RotationLanes operator*(const RotationLanes& b) const {
        return {(w * b.x + x * b.w) + (y * b.z - z * b.y), (w * b.y + y * b.w) + (z * b.x - x * b.z),
                (w * b.z + z * b.w) + (x * b.y - y * b.x), (w * b.w - x * b.x) - (y * b.y + z * b.z)};
    }

    Lanes dot(const RotationLanes& b) const { return (x * b.x + y * b.y) + (z * b.z + w * b.w); }
    /// Never returns 0, so that the result can be a divisor.
    Lanes length() const { return Lanes::all(1e-20F).greater(dot(*this)).root(); }
    RotationLanes normalised() const { return *this * (Lanes::all(1) / length()); }
};

/// Four vectors. A stored rotation is such a vector: the quaternion's stereographic projection (x, y, z) / (1 + w),
/// also known as modified Rodrigues parameters. See Terzakis et al., "Modified Rodrigues Parameters: An Efficient
/// Representation of Orientation in 3D Vision and Graphics", 2018.
using VectorLanes = std::array<Lanes, 3>;

inline Lanes dot_each(const VectorLanes& a, const VectorLanes& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// Projects unit quaternions, whose w must be well above -1.
inline VectorLanes projected(const RotationLanes& q) {
    const Lanes factor = Lanes::all(1) / (Lanes::all(1) + q.w);
    return {q.x * factor, q.y * factor, q.z * factor};
}

/// Returns the quaternions of projections, not normalised.
inline RotationLanes unprojected(const VectorLanes& p) {
    return {p[0], p[1], p[2], (Lanes::all(1) - dot_each(p, p)) * Lanes::all(0.5F)};
}

/// Returns a multiple of the lerp between the unit quaternions of two projections, along the shorter arc.
inline RotationLanes unprojected(const VectorLanes& from, const VectorLanes& to, Lanes ratio) {
    // A quaternion from unprojected() is 1 - w long. Multiplying each by the other's length saves two divisions.
    const Lanes one = Lanes::all(1);
    const RotationLanes a = unprojected(from), b = unprojected(to);
    return a * ((one - b.w) * (one - ratio)) + b * ((one - a.w) * ratio).times_sign(a.dot(b));
}

}  // namespace kiln::format
