#include "mesh/tipsify.hpp"

#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include <array>
#include <numeric>
#include <random>

namespace kiln::offline {
namespace {

std::vector<std::uint32_t> drawn_corners(const Tipsifier& tipsifier, std::span<const std::uint32_t> corners) {
    std::vector<std::uint32_t> drawn;
    for (const std::size_t triangle : tipsifier.triangles()) {
        for (std::size_t k = 0; k < 3; ++k) drawn.push_back(corners[3 * triangle + k]);
    }
    return drawn;
}

TEST(Tipsify, DrawsEachTriangleOnceAndListsVerticesByFirstUse) {
    std::mt19937 random(1);
    Tipsifier tipsifier;
    // Few vertices make degenerate triangles and huge fans; many make loose triangles and unused vertices.
    for (const std::uint32_t vertex_count : {200U, 1U, 5U, 40U, 5000U}) {
        for (const std::size_t count : {600U, 0U, 1U, 30U}) {
            std::vector<std::uint32_t> corners(3 * count);
            for (std::uint32_t& corner : corners) corner = static_cast<std::uint32_t>(random() % vertex_count);
            tipsifier.order(corners, vertex_count);

            std::vector<std::uint32_t> all(count);
            std::iota(all.begin(), all.end(), 0);
            std::vector<std::uint32_t> sorted(tipsifier.triangles().begin(), tipsifier.triangles().end());
            std::sort(sorted.begin(), sorted.end());
            ASSERT_EQ(sorted, all);
            std::vector<std::uint32_t> first_uses;
            for (const std::uint32_t vertex : drawn_corners(tipsifier, corners)) {
                if (std::ranges::find(first_uses, vertex) == first_uses.end()) first_uses.push_back(vertex);
            }
            EXPECT_TRUE(std::ranges::equal(tipsifier.vertices(), first_uses)) << vertex_count << ' ' << count;
        }
    }
}

TEST(Tipsify, MissesWithinFivePerCentOfMeshoptimizersBest) {
    constexpr std::uint32_t side = 60, vertex_count = side * side;
    const auto misses = [](const std::vector<std::uint32_t>& corners) {
        return meshopt_analyzeVertexCache(corners.data(), corners.size(), vertex_count, 16, 0, 0).acmr;
    };
    std::mt19937 random(1);
    for (const bool irregular : {false, true}) {
        std::vector<std::array<std::uint32_t, 3>> triangles;
        for (std::uint32_t i = side; i < vertex_count; ++i) {
            if (i % side == 0) continue;
            const std::array quad{i - side - 1, i - side, i, i - 1};
            const std::size_t first = irregular ? random() % 2 : 0;
            triangles.push_back({quad[first], quad[first + 1], quad[first + 2]});
            triangles.push_back({quad[first], quad[first + 2], quad[(first + 3) % 4]});
        }
        if (irregular) std::shuffle(triangles.begin(), triangles.end(), random);
        std::vector<std::uint32_t> corners;
        for (const auto& triangle : triangles) corners.insert(corners.end(), triangle.begin(), triangle.end());

        Tipsifier tipsifier;
        tipsifier.order(corners, vertex_count);
        std::vector<std::uint32_t> best(corners.size());
        meshopt_optimizeVertexCache(best.data(), corners.data(), corners.size(), vertex_count);
        EXPECT_LT(misses(drawn_corners(tipsifier, corners)), 1.05F * misses(best)) << irregular;
    }
}

}  // namespace
}  // namespace kiln::offline
