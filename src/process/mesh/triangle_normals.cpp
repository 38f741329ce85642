// Highway includes this file once for each instruction set, and the compiler vectorises its loops for each.
#include "mesh/triangle_normals.hpp"

#include <limits>

#include "mesh/angle.hpp"

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/triangle_normals.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE {
namespace {

/// As unit_or_zero(), without its branch: no other vector is short enough for the tiny term to change it.
void store_unit(double x, double y, double z, TriangleBatch::Rows& units, std::size_t i) {
    const double factor = 1 / std::sqrt(x * x + y * y + z * z + std::numeric_limits<double>::min());
    units[0][i] = static_cast<float>(x * factor);
    units[1][i] = static_cast<float>(y * factor);
    units[2][i] = static_cast<float>(z * factor);
}

/// As angle_from_cosine(), a step at a time over the batch.
void angles_from_cosines(TriangleBatch::Row& values) {
    TriangleBatch::Row sizes;
    for (std::size_t i = 0; i < TriangleBatch::capacity; ++i) sizes[i] = std::min(std::abs(values[i]), 1.0F);
    for (std::size_t i = 0; i < TriangleBatch::capacity; ++i) {
        float sum = 0;
        for (const float coefficient : acos_polynomial) sum = sum * sizes[i] + coefficient;
        const float angle = std::sqrt(1 - sizes[i]) * sum;
        const bool obtuse = values[i] < 0;
        values[i] = (obtuse ? std::numbers::pi_v<float> : 0.0F) + (obtuse ? -angle : angle);
    }
}

void measure_triangles(TriangleBatch& batch) {
    const auto& points = batch.points;
    const auto side = [&](std::size_t from, std::size_t to, std::size_t axis, std::size_t i) {
        return double{points[to][axis][i]} - double{points[from][axis][i]};
    };
    for (std::size_t i = 0; i < TriangleBatch::capacity; ++i) {
        const auto cross = [&](std::size_t a, std::size_t b) {
            return side(0, 1, a, i) * side(0, 2, b, i) - side(0, 2, a, i) * side(0, 1, b, i);
        };
        store_unit(cross(1, 2), cross(2, 0), cross(0, 1), batch.normals, i);
    }
    std::array<TriangleBatch::Rows, 3> edges;
    for (std::size_t from = 0; from < 3; ++from) {
        const std::size_t to = (from + 1) % 3;
        for (std::size_t i = 0; i < TriangleBatch::capacity; ++i)
            store_unit(side(from, to, 0, i), side(from, to, 1, i), side(from, to, 2, i), edges[from], i);
    }
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const TriangleBatch::Rows &out = edges[corner], &in = edges[(corner + 2) % 3];
        for (std::size_t i = 0; i < TriangleBatch::capacity; ++i)
            batch.angles[corner][i] = -(out[0][i] * in[0][i] + out[1][i] * in[1][i] + out[2][i] * in[2][i]);
        angles_from_cosines(batch.angles[corner]);
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

void triangle_normals(TriangleBatch& batch, [[maybe_unused]] Instructions instructions) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(instructions)) return N_AVX2::measure_triangles(batch);
#endif
    HWY_STATIC_DISPATCH(measure_triangles)(batch);
}

}  // namespace kiln::offline
#endif
