// Generated levels of detail where most edges are seams.
#include <gmock/gmock.h>

#include "distances.hpp"

namespace kiln::test {
namespace {

/// Shades a mesh flat, and colours it from a palette: each face has a UV of its own in the swatch that `swatch` gives.
void paint_faces(offline::RawMesh& mesh, const std::function<float(const glm::vec3& centre)>& swatch) {
    mesh.smoothing = offline::Smoothing::flat;
    auto& uvs = mesh.uv_sets[0] = {"map"};
    for (std::uint32_t face = 0; face < mesh.face_count(); ++face) {
        glm::vec3 centre(0);
        for (const std::uint32_t corner : mesh.corners_of(face)) centre += mesh.positions[corner] / 3.0F;
        uvs.values.push_back({swatch(centre), 0.5F});
        uvs.indices.append({{face, face, face}});
    }
}

float by_height(const glm::vec3& centre) {
    return centre.y > 0 ? 0.75F : 0.25F;
}

/// A bar along Y, 2 wide and 4 long, whose four long edges are cut off by 0.03. Each half has its own colour.
Scene bevelled_bar() {
    Scene scene;
    const auto place = [](float u, float v) {
        constexpr std::array<glm::vec2, 8> outline{
            {{1, 0.97F}, {1, -0.97F}, {0.97F, -1}, {-0.97F, -1}, {-1, -0.97F}, {-1, 0.97F}, {-0.97F, 1}, {0.97F, 1}}};
        const glm::vec2 around = v == 0 || v == 1 ? glm::vec2(0) : outline[static_cast<std::size_t>(8 * u) % 8];
        return glm::vec3(around.x, std::clamp(8 * v - 4, -2.0F, 2.0F), around.y);
    };
    paint_faces(add_sheet(scene, 8, 4, place), by_height);
    return scene;
}

TEST(HardEdgedLods, LoseBevelsAndKeepEachFacesColourAndShading) {
    for (const Shipping& options : {Shipping{"full", 1}, Shipping{"compact", 1, true}}) {
        const Shipped shipped(bevelled_bar(), options);
        const Mesh mesh = shipped.mesh();
        const Points points = points_of(shipped);
        ASSERT_EQ(mesh.lods.size(), 1);
        EXPECT_LT(mesh.lods[0].error, 0.05);
        const std::vector<Triangle> triangles = triangles_of(mesh, mesh.lods[0].sections);
        EXPECT_LE(2 * triangles.size(), mesh.index_count / 3);
        for (const auto& [a, b, c] : triangles) {
            const glm::vec3 area = glm::cross(points[b] - points[a], points[c] - points[a]);
            for (const std::uint32_t vertex : {a, b, c}) {
                const glm::vec3 normal(read(mesh, Semantic::normal, vertex));
                EXPECT_NEAR(read(mesh, Semantic::uv, vertex).x, by_height(points[a] + points[b] + points[c]), 1e-4);
                EXPECT_NEAR(glm::dot(normal, glm::vec3(read(mesh, Semantic::tangent, vertex))), 0, 0.02);
                EXPECT_TRUE(glm::length(area) < 0.2 || glm::dot(normal, glm::normalize(area)) > 0.99);
            }
        }
    }
}

TEST(HardEdgedLods, PutTheirOwnVerticesLast) {
    const Shipped full(bevelled_bar(), {}), shipped(bevelled_bar(), {.lods = 3});
    const Mesh mesh = shipped.mesh();
    EXPECT_GT(mesh.lod_vertex_count, 0);
    EXPECT_EQ(mesh.vertex_count - mesh.lod_vertex_count, full.mesh().vertex_count);
    EXPECT_TRUE(std::ranges::equal(mesh.vertex_bytes.first(full.mesh().vertex_bytes.size()), full.mesh().vertex_bytes));
    EXPECT_EQ(Shipped(bevelled_bar(), {.lods = 3, .meshlets = true}).mesh().lod_vertex_count, mesh.lod_vertex_count);
}

TEST(HardEdgedLods, NewVerticesDeformAsTheOldOnesAtTheirPlaceDo) {
    Scene scene = arm(12, 20);
    paint_faces(scene.meshes[0], [](const glm::vec3& centre) { return centre.y > 1 ? 0.75F : 0.25F; });
    const Shipped shipped(std::move(scene), {.lods = 3});
    const Mesh mesh = shipped.mesh();
    const Points rest = points_of(shipped), posed = points_of(shipped, 70, 1);
    ASSERT_GT(mesh.lod_vertex_count, 0);
    for (std::size_t i = mesh.vertex_count - mesh.lod_vertex_count; i < mesh.vertex_count; ++i) {
        const auto old = static_cast<std::size_t>(std::ranges::find(rest, rest[i]) - rest.begin());
        ASSERT_LT(old, mesh.vertex_count - mesh.lod_vertex_count);
        EXPECT_EQ(posed[i], posed[old]);
    }
}

// The surface stays flat whatever is removed, so only the border of the disc can give an error.
TEST(HardEdgedLods, CountHowFarABorderBetweenColoursMoves) {
    const auto swatch = [](const glm::vec3& p) {
        return glm::length(p - glm::vec3(0.5F, 0.5F, 0)) < 0.3F ? 0.75F : 0.25F;
    };
    Scene scene;
    paint_faces(add_sheet(scene, 10, 10, [](float u, float v) { return glm::vec3(u, v, 0); }), swatch);
    const Shipped shipped(std::move(scene), {.lods = 4});
    const Mesh mesh = shipped.mesh();
    const Points points = points_of(shipped);
    const auto disc_of = [&](std::span<const Section> sections) {
        std::vector<Triangle> disc = triangles_of(mesh, sections);
        std::erase_if(disc, [&](const Triangle& t) { return read(mesh, Semantic::uv, t[0]).x < 0.5F; });
        return disc;
    };
    double moved = 0;
    for (const Lod& lod : mesh.lods) {
        if (disc_of(lod.sections).empty()) continue;
        moved = farthest(samples_of(points, disc_of(mesh.sections), 2), points, disc_of(lod.sections));
        EXPECT_GE(lod.error, 0.9 * moved - 1e-6);
    }
    EXPECT_GT(moved, 0.01);
}

TEST(HardEdgedLods, KeepTheOpenEdgesThatATileOrAnotherMeshMeets) {
    const auto ground = [](float u, float v) { return glm::vec3(u, v, std::sin(9 * u) * std::cos(7 * v) / 50); };
    const auto bowl = [](float u, float v) {
        const float angle = glm::radians(360 * glm::fract(u));
        return glm::vec3(v * std::cos(angle), v * std::sin(angle), v * v + v * std::cos(angle) / 4);
    };
    const auto keeps_rim = [](Scene scene, const std::function<glm::vec3(float u)>& rim) {
        for (offline::RawMesh& mesh : scene.meshes) paint_faces(mesh, [](const glm::vec3& p) { return p.x * p.y; });
        const Shipped shipped(std::move(scene), {.lods = 3, .space = Space::gltf});
        const Mesh mesh = shipped.mesh();
        const Points points = points_of(shipped);
        Points left;
        for (const auto& [a, b, c] : triangles_of(mesh, mesh.lods[mesh.lods.size() - 1].sections))
            left.insert(left.end(), {points[a], points[b], points[c]});
        int kept = 0;
        for (int i = 0; i < 16; ++i) kept += std::ranges::count(left, rim(static_cast<float>(i) / 16)) > 0 ? 1 : 0;
        return kept == 16;
    };
    Scene tile, alone, with_lid;
    add_sheet(tile, 16, 16, ground);
    EXPECT_TRUE(keeps_rim(std::move(tile), [&](float u) { return ground(u, 1); }));
    for (Scene* scene : {&alone, &with_lid}) add_sheet(*scene, 16, 4, bowl);
    add_sheet(with_lid, 16, 1, [&](float u, float v) { return v == 0 ? bowl(u, 1) : glm::vec3(0, 0, 2); });
    EXPECT_FALSE(keeps_rim(std::move(alone), [&](float u) { return bowl(u, 1); }));
    EXPECT_TRUE(keeps_rim(std::move(with_lid), [&](float u) { return bowl(u, 1); }));
}

TEST(HardEdgedLods, AreAlikeAtAnyScale) {
    const Shipped plain(bevelled_bar(), {.lods = 1});
    for (const float scale : {0x1p-60F, 0x1p80F}) {
        Scene scene = bevelled_bar();
        for (glm::vec3& position : scene.meshes[0].positions) position *= scale;
        const Shipped shipped(std::move(scene), {.lods = 1});
        ASSERT_EQ(shipped.mesh().lods.size(), 1);
        EXPECT_NEAR(shipped.mesh().lods[0].error / scale, plain.mesh().lods[0].error, 1e-3);
    }
}

}  // namespace
}  // namespace kiln::test
