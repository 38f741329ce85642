#include "kiln/vector_math.hpp"

#include "shared/polar.hpp"
#include "transforms.hpp"

namespace kiln {

Float4 axis_angle(const Float3& axis, float radians) {
    const Float3 v = normalize(axis) * std::sin(radians / 2);
    return format::unit_rotation(Float4{v.x, v.y, v.z, std::cos(radians / 2)});
}

Float4 rotation_between(const Float3& from, const Float3& to) {
    const Float3 a = normalize(from), b = normalize(to);
    if (dot(a, a) == 0 || dot(b, b) == 0) return {0, 0, 0, 1};
    // The sum keeps its precision where the two are nearly opposite, which 1 + dot(a, b) does not.
    const Float3 sum = a + b;
    Float3 axis = cross(a, sum);
    if (dot(sum, sum) < 1e-12F) axis = cross(a, std::abs(a.x) < 0.5F ? Float3{1, 0, 0} : Float3{0, 1, 0});
    return format::unit_rotation(Float4{axis.x, axis.y, axis.z, dot(sum, sum) / 2});
}

Float4 nlerp(const Float4& from, const Float4& to, float ratio) {
    return format::blend({.rotation = from}, {.rotation = to}, ratio).rotation;
}

Float4 rotation_of(const Matrix& matrix) {
    return format::polar_rotation(matrix, 4);
}

Matrix inverse(const Matrix& matrix) {
    const Float3 x{matrix.x.x, matrix.y.x, matrix.z.x}, y{matrix.x.y, matrix.y.y, matrix.z.y},
        z{matrix.x.z, matrix.y.z, matrix.z.z};
    const float volume = dot(cross(y, z), x);
    if (!std::isnormal(volume)) return {{}, {}, {}};
    const auto row = [&](const Float3& cofactors) {
        const Float3 r = cofactors * (1 / volume);
        return Float4{r.x, r.y, r.z, -dot(r, translation_of(matrix))};
    };
    return {row(cross(y, z)), row(cross(z, x)), row(cross(x, y))};
}

}  // namespace kiln
