// The quick ways that large meshes take, beside slow ways and beside meshoptimizer.
#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <random>

#include "base/parallel.hpp"
#include "distances.hpp"
#include "encode_triangles.hpp"
#include "shipping/surface_distance.hpp"

namespace kiln::test {
namespace {

using Corners = std::vector<std::uint32_t>;

Corners corners_of(const std::vector<Triangle>& triangles) {
    Corners corners;
    for (const Triangle& triangle : triangles) corners.insert(corners.end(), triangle.begin(), triangle.end());
    return corners;
}

/// A square of 36,000 triangles, which is hilly and rough from x = `flat` on.
Scene rough_ground(float flat) {
    Scene scene;
    add_sheet(scene, 150, 120, [flat](float u, float v) {
        const float height = std::sin(9 * u) * std::sin(7 * v) / 20 + std::sin(9001 * u * v + 77 * u) / 2000;
        return glm::vec3(u, v, u < flat ? 0 : height);
    });
    return scene;
}

TEST(LargeLods, StateTheErrorOfAFullSearchAndMatchMeshoptimizers) {
    const Shipped shipped(rough_ground(0), {.lods = 2});
    const Mesh mesh = shipped.mesh();
    const Points points = points_of(shipped);
    const Corners full = corners_of(triangles_of(mesh, mesh.sections));
    offline::Surface surface(points, full, std::sqrt(2.0));
    ASSERT_EQ(mesh.lods.size(), 2);
    Corners peer = full;
    for (const Lod& lod : mesh.lods) {
        const Corners level = corners_of(triangles_of(mesh, lod.sections));
        EXPECT_NEAR(static_cast<double>(level.size()) / static_cast<double>(peer.size()), 0.5, 0.01);
        EXPECT_NEAR(surface.distance_to(level, 0), lod.error, 1e-3 * lod.error);
        peer.resize(meshopt_simplify(peer.data(), peer.data(), peer.size(), &points[0].x, points.size(),
                                     sizeof points[0], level.size(), 1, meshopt_SimplifyLockBorder, nullptr));
        EXPECT_LE(lod.error, 1.1 * surface.distance_to(peer, 0));
    }
}

TEST(LargeLods, LoseNoDetailWhileFlatGroundIsLeft) {
    const Shipped shipped(rough_ground(0.6F), {.lods = 1});
    ASSERT_EQ(shipped.mesh().lods.size(), 1);
    EXPECT_NEAR(shipped.mesh().lods[0].sections[0].index_count, 3 * 18000, 3 * 180);
    EXPECT_LT(shipped.mesh().lods[0].error, 1e-5);
}

TEST(LargeMeshlets, AreTheSameOnAnyThreadsAndListTheirVertices) {
    std::vector<Shipped> results;
    for (const unsigned threads : {1U, 4U})
        offline::with_threads(threads, [&] { results.emplace_back(rough_ground(0), Shipping{.meshlets = true}); });
    EXPECT_TRUE(std::ranges::equal(results[0].bytes, results[1].bytes));
    const Mesh mesh = results[0].mesh();
    std::uint32_t next = 0, next_vertex = 0;
    for (const Meshlet& meshlet : mesh.meshlets) {
        ASSERT_EQ(meshlet.first_index, next);
        for (; next < meshlet.first_index + meshlet.index_count; ++next) {
            ASSERT_EQ(mesh.meshlet_vertices[meshlet.first_vertex + mesh.meshlet_indices[next]], mesh.index(next));
            ASSERT_LE(mesh.index(next), next_vertex);
            next_vertex = std::max(next_vertex, mesh.index(next) + 1);
        }
    }
    EXPECT_EQ(next, 3 * 36000);
}

/// Each starts at its lowest vertex.
std::vector<Triangle> triangles_in(const Corners& corners) {
    std::vector<Triangle> triangles;
    for (std::size_t i = 0; i < corners.size(); i += 3) {
        const std::uint32_t a = corners[i], b = corners[i + 1], c = corners[i + 2];
        triangles.push_back(std::min({Triangle{a, b, c}, Triangle{b, c, a}, Triangle{c, a, b}}));
    }
    return triangles;
}

/// Returns the coded size, after checking that the library decodes the same triangles, turned as the encoder says.
template <class Index>
std::size_t checked_size(const Corners& given) {
    std::vector<Index> turned, decoded(given.size());
    turned.reserve(given.size());
    for (const std::uint32_t index : given) turned.push_back(static_cast<Index>(index));
    const offline::Buffer<char> coded = offline::encode_triangles(std::span(turned));
    EXPECT_EQ(meshopt_decodeIndexBuffer(decoded.data(), decoded.size(), sizeof(Index),
                                        reinterpret_cast<const unsigned char*>(coded.data()), coded.size()),
              0);
    EXPECT_TRUE(decoded == turned);
    EXPECT_TRUE(triangles_in(Corners(turned.begin(), turned.end())) == triangles_in(given));
    return coded.size();
}

TEST(IndexCodec, IsDecodedByMeshoptimizerWhateverTheIndices) {
    std::mt19937 random(1);
    const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
    // Three pieces each. A leap leaves vertices out, so that later pieces guess the next vertex wrongly.
    for (const std::uint32_t leap : {0U, 7U, 0xF0000000U}) {
        Corners given;
        for (std::uint32_t next = 0; given.size() < 3 * 33000;) {
            if (given.size() == 20000) next += leap;
            const std::uint32_t kind = below(8), reach = kind < 6 ? 4 : kind == 6 ? 20 : UINT32_MAX;
            given.push_back(kind < 2 || next == 0 ? next++ : next - 1 - below(std::min(next, reach)));
        }
        checked_size<std::uint32_t>(given);
        if (leap < 100) checked_size<std::uint16_t>(given);
    }
    checked_size<std::uint16_t>({0, 1, 2, 0, 1, 2, 2, 1, 0, 0, 0, 0, 1, 3, 4, 65534, 5, 6});
}

TEST(IndexCodec, IsAsSmallAsMeshoptimizers) {
    const Shipped shipped(torus(170, 100), {});
    Corners given(shipped.mesh().index_count);
    for (std::uint32_t i = 0; i < given.size(); ++i) given[i] = shipped.mesh().index(i);
    std::vector<unsigned char> coded(meshopt_encodeIndexBufferBound(given.size(), UINT32_MAX));
    meshopt_encodeIndexVersion(1);
    const std::size_t peer = meshopt_encodeIndexBuffer(coded.data(), coded.size(), given.data(), given.size());
    EXPECT_LE(checked_size<std::uint32_t>(given), peer + peer / 50);
}

}  // namespace
}  // namespace kiln::test
