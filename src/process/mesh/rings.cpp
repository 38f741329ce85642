// Highway includes this file once for each instruction set, and the compiler vectorises its loops for each.
#include "mesh/rings.hpp"

#include <algorithm>
#include <glm/ext/vector_double4.hpp>
#include <limits>

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/rings.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE {
namespace {

/// Gives each vertex a number of its own, such that sums of those numbers agree by chance alone.
HWY_INLINE std::uint32_t scramble(std::uint32_t vertex) {
    vertex *= 0x9E3779B1U;
    return (vertex ^ vertex >> 15) * 0x85EBCA6BU;
}

void add_tile(const RingRange& range, std::size_t done, std::size_t count, const ByCorner<std::uint32_t>& vertices,
              const CornerTangents& tangents) {
    const std::uint32_t first = range.first_vertex, outside = static_cast<std::uint32_t>(range.rings.size() - 1);
    ByCorner<std::uint32_t> places, balances;
    for (std::size_t i = 0; i < TriangleTile::capacity; ++i) {
        const std::array scrambled{scramble(vertices[0][i]), scramble(vertices[1][i]), scramble(vertices[2][i])};
        for (std::size_t k = 0; k < 3; ++k) {
            places[k][i] = std::min(vertices[k][i] - first, outside);
            balances[k][i] = scrambled[(k + 1) % 3] - scrambled[(k + 2) % 3] + tangents.crossings[k][i];
        }
    }
    Ring* const rings = range.rings.data();
    std::uint32_t* const earlier = range.earlier.data();
    for (std::size_t i = 0; i < count; ++i) {
        const std::array<Ring*, 3> own{rings + places[0][i], rings + places[1][i], rings + places[2][i]};
        for (std::size_t k = 0; k < 3; ++k) {
            Ring& ring = *own[k];
            const std::size_t corner = 4 * (done + i) + k;
            ring.sum += glm::vec4(tangents.shares[k][i]);
            earlier[corner] = ring.last;
            ring.last = static_cast<std::uint32_t>(corner);
            ring.count += 1;
            ring.balance += balances[k][i];
        }
    }
}

void normalise_tiles(std::span<const Ring> rings, glm::vec4* tangents) {
    constexpr std::size_t tile = 64;
    for (std::size_t done = 0; done < rings.size(); done += tile) {
        const std::size_t count = std::min(tile, rings.size() - done);
        std::array<double, tile> factors;
        for (std::size_t i = 0; i < count; ++i) {
            const glm::vec4& sum = rings[done + i].sum;
            factors[i] = double{sum.x} * sum.x + double{sum.y} * sum.y + double{sum.z} * sum.z;
        }
        // The tiny term spares a branch for zero. No other vector is short enough for the term to change it.
        for (std::size_t i = 0; i < count; ++i)
            factors[i] = 1 / std::sqrt(factors[i] + std::numeric_limits<double>::min());
        for (std::size_t i = 0; i < count; ++i) {
            const glm::vec4 sum = rings[done + i].sum;
            tangents[done + i] = glm::dvec4(sum) * factors[i];
        }
        for (std::size_t i = done; i < done + count; ++i) tangents[i].w = rings[i].sum.w < 0 ? -1.0F : 1.0F;
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

void add_to_rings(const RingRange& range, std::size_t done, std::size_t count, const ByCorner<std::uint32_t>& vertices,
                  const CornerTangents& tangents, [[maybe_unused]] Instructions instructions) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(instructions)) return N_AVX2::add_tile(range, done, count, vertices, tangents);
#endif
    HWY_STATIC_DISPATCH(add_tile)(range, done, count, vertices, tangents);
}

void normalise_sums(std::span<const Ring> rings, glm::vec4* tangents, [[maybe_unused]] Instructions instructions) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(instructions)) return N_AVX2::normalise_tiles(rings, tangents);
#endif
    HWY_STATIC_DISPATCH(normalise_tiles)(rings, tangents);
}

}  // namespace kiln::offline
#endif
