// Highway includes this file once for each instruction set: the build's baseline, and AVX2 on x86.
#include "tools/corner_tangents.hpp"

#include <limits>

#include "tools/angle.hpp"

#define HWY_DISABLED_TARGETS \
    (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tools/corner_tangents.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Lanes = hn::Vec<Floats>;

struct Lanes3 {
    Lanes x, y, z;
};

HWY_INLINE Lanes splat(float value) {
    return hn::Set(Floats(), value);
}

HWY_INLINE Lanes load(const CornerTile::Row& row, std::size_t i) {
    return hn::LoadU(Floats(), &row[i]);
}

HWY_INLINE Lanes3 load(const std::array<CornerTile::Row, 3>& rows, std::size_t i) {
    return {load(rows[0], i), load(rows[1], i), load(rows[2], i)};
}

HWY_INLINE Lanes dot(const Lanes3& a, const Lanes3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// a * s - b * t
HWY_INLINE Lanes3 combine(const Lanes3& a, Lanes s, const Lanes3& b, Lanes t) {
    return {a.x * s - b.x * t, a.y * s - b.y * t, a.z * s - b.z * t};
}

HWY_INLINE Lanes3 flatten(const Lanes3& v, const Lanes3& normal) {
    const Lanes along = dot(v, normal);
    return {v.x - normal.x * along, v.y - normal.y * along, v.z - normal.z * along};
}

HWY_INLINE hn::Mask<Floats> is_positive(Lanes value) {
    return hn::And(value > splat(std::numeric_limits<float>::min()), value < splat(std::numeric_limits<float>::max()));
}

/// a / b, or 0 where b is not a positive number.
HWY_INLINE Lanes ratio(Lanes a, Lanes b) {
    return hn::IfThenElseZero(is_positive(b), a / hn::IfThenElse(is_positive(b), b, splat(1)));
}

HWY_INLINE Lanes angle_between(const Lanes3& a, const Lanes3& b) {
    const Lanes cosine = ratio(dot(a, b), hn::Sqrt(dot(a, a)) * hn::Sqrt(dot(b, b)));
    const Lanes x = hn::Min(hn::Abs(cosine), splat(1));
    Lanes sum = splat(0);
    for (const float coefficient : acos_polynomial) sum = sum * x + splat(coefficient);
    const Lanes angle = hn::Sqrt(splat(1) - x) * sum;
    return hn::IfThenElse(cosine < splat(0), splat(std::numbers::pi_v<float>) - angle, angle);
}

void run(const CornerTile& tile, std::size_t count, const CornerTangents& out) {
    const Floats floats;
    for (std::size_t i = 0; i < count; i += hn::Lanes(floats)) {
        const Lanes3 normal = load(tile.normal, i);
        const Lanes3 e1 = load(tile.to_next, i);
        const Lanes3 e2 = load(tile.to_previous, i);
        const Lanes u1 = load(tile.uv_to_next[0], i), v1 = load(tile.uv_to_next[1], i);
        const Lanes u2 = load(tile.uv_to_previous[0], i), v2 = load(tile.uv_to_previous[1], i);

        const Lanes area = u1 * v2 - v1 * u2;
        const Lanes3 along_u = combine(e1, v2, e2, v1);
        const Lanes3 along_v = combine(e2, u1, e1, u2);
        const Lanes3 e3{e2.x - e1.x, e2.y - e1.y, e2.z - e1.z};
        const auto has_edges = is_positive(hn::Min(dot(e1, e1), hn::Min(dot(e2, e2), dot(e3, e3))));
        const auto has_axes = hn::And(is_positive(dot(along_u, along_u)), is_positive(dot(along_v, along_v)));
        const auto usable = hn::And(hn::And(has_edges, has_axes), is_positive(hn::Abs(area)));
        const Lanes side = hn::IfThenElseZero(usable, hn::CopySign(splat(1), area));

        const Lanes3 tangent = flatten(along_u, normal);
        const Lanes angle = angle_between(flatten(e1, normal), flatten(e2, normal));
        const Lanes weight = ratio(angle * side, hn::Sqrt(dot(tangent, tangent)));
        hn::StoreU(hn::IfThenElseZero(usable, tangent.x * weight), floats, out.x + i);
        hn::StoreU(hn::IfThenElseZero(usable, tangent.y * weight), floats, out.y + i);
        hn::StoreU(hn::IfThenElseZero(usable, tangent.z * weight), floats, out.z + i);
        hn::StoreU(side, floats, out.side + i);
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

void corner_tangents(const CornerTile& tile, std::size_t count, const CornerTangents& out,
                     [[maybe_unused]] Instructions instructions) {
#if (HWY_TARGETS & HWY_AVX2) && defined(__GNUC__)
    if (instructions == Instructions::best && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("fma")) {
        return N_AVX2::run(tile, count, out);
    }
#endif
    HWY_STATIC_DISPATCH(run)(tile, count, out);
}

}  // namespace kiln::offline
#endif
