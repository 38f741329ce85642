// The inner loops of posing.
#pragma once

#include "kiln/math.hpp"
#include "shared/lanes.hpp"

namespace kiln::format {

/// Computes outer * inner. `out` may be the same matrix as either input.
KILN_INLINE void multiply(const Matrix& outer, const Matrix& inner, Matrix& out) {
    const Lanes x = Lanes::load(&inner.x), y = Lanes::load(&inner.y), z = Lanes::load(&inner.z);
    const auto row = [&](Lanes r) {
        return (swizzle<0, 0, 0, 0>(r) * x + swizzle<1, 1, 1, 1>(r) * y) + (swizzle<2, 2, 2, 2>(r) * z + r.last_only());
    };
    row(Lanes::load(&outer.x)).store(&out.x);
    row(Lanes::load(&outer.y)).store(&out.y);
    row(Lanes::load(&outer.z)).store(&out.z);
}

/// Returns four adjacent floats of four transforms, with a lane for each transform.
KILN_INLINE std::array<Lanes, 4> floats_of_four(const Transform* in, std::size_t first) {
    const auto at = [&](int i) {
        return Lanes::load(reinterpret_cast<const std::byte*>(in + i) + first * sizeof(float));
    };
    std::array lanes{at(0), at(1), at(2), at(3)};
    transpose(lanes[0], lanes[1], lanes[2], lanes[3]);
    return lanes;
}

/// Computes to_matrix() for four transforms, with a lane for each.
KILN_INLINE void to_four_matrices(const Transform* in, Matrix* out) {
    const auto store = [out](Float4 Matrix::*row, Lanes a, Lanes b, Lanes c, Lanes d) {
        transpose(a, b, c, d);
        a.store(&(out[0].*row));
        b.store(&(out[1].*row));
        c.store(&(out[2].*row));
        d.store(&(out[3].*row));
    };
    const auto [x, y, z, w] = floats_of_four(in, 0);
    const std::array t = floats_of_four(in, 4);
    const std::array s = floats_of_four(in, 6);  // The last three are the scale.
    const Lanes one = Lanes::all(1), two = Lanes::all(2);
    store(&Matrix::x, (one - two * (y * y + z * z)) * s[1], two * (x * y - z * w) * s[2], two * (x * z + y * w) * s[3],
          t[0]);
    store(&Matrix::y, two * (x * y + z * w) * s[1], (one - two * (x * x + z * z)) * s[2], two * (y * z - x * w) * s[3],
          t[1]);
    store(&Matrix::z, two * (x * z - y * w) * s[1], two * (y * z + x * w) * s[2], (one - two * (x * x + y * y)) * s[3],
          t[2]);
}

inline void to_matrices(const Transform* in, std::size_t count, Matrix* out) {
    for (std::size_t i = 0; i + 4 <= count; i += 4) to_four_matrices(in + i, out + i);
    for (std::size_t i = count - count % 4; i < count; ++i) out[i] = to_matrix(in[i]);
}

}  // namespace kiln::format
