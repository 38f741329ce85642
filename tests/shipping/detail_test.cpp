#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "distances.hpp"

namespace kiln::test {
namespace {

using Key = std::array<float, 3>;

double farthest_vertex(const Points& points, const std::vector<Triangle>& triangles) {
    return farthest(points, points, triangles);
}

/// The edges, between positions, that no triangle runs back along.
std::map<std::pair<Key, Key>, int> open_edges(const Points& points, const std::vector<Triangle>& triangles) {
    std::map<std::pair<Key, Key>, int> edges;
    for (const Triangle& triangle : triangles) {
        for (std::size_t i = 0; i < 3; ++i) {
            const Key a = std::bit_cast<Key>(points[triangle[i]]),
                      b = std::bit_cast<Key>(points[triangle[(i + 1) % 3]]);
            edges[std::minmax(a, b)] += a < b ? 1 : -1;
        }
    }
    std::erase_if(edges, [](const auto& edge) { return edge.second == 0; });
    return edges;
}

TEST(Lods, HalveTheTrianglesAndStateTheirMeasuredError) {
    const Shipped full(torus(32, 16), {}), shipped(torus(32, 16), {.lods = 3});
    const Mesh mesh = shipped.mesh();
    EXPECT_TRUE(std::ranges::equal(mesh.vertex_bytes, full.mesh().vertex_bytes));
    EXPECT_EQ(triangles_of(mesh, mesh.sections), triangles_of(full.mesh(), full.mesh().sections));
    ASSERT_EQ(mesh.lods.size(), 3);
    std::size_t last_count = 1024;
    double last_error = 0;
    for (const Lod& lod : mesh.lods) {
        const std::vector<Triangle> triangles = triangles_of(mesh, lod.sections);
        EXPECT_NEAR(static_cast<double>(triangles.size()), static_cast<double>(last_count) / 2, 4);
        last_count = triangles.size();
        last_error = std::max(last_error, farthest_vertex(points_of(shipped), triangles));
        EXPECT_GE(lod.error, last_error - 1e-6);
        EXPECT_LT(lod.error, 0.3);
    }
}

TEST(Lods, StateTheGreatestDistanceEitherWay) {
    Scene scene;
    add_sheet(scene, 12, 12, [](float u, float v) { return glm::vec3(u, v, std::sin(5 * u) * std::sin(4 * v) / 4); });
    const Shipped shipped(std::move(scene), {.lods = 2});
    const Mesh mesh = shipped.mesh();
    const Points points = points_of(shipped);
    const std::vector<Triangle> full = triangles_of(mesh, mesh.sections);
    ASSERT_EQ(mesh.lods.size(), 2);
    for (const Lod& lod : mesh.lods) {
        const std::vector<Triangle> level = triangles_of(mesh, lod.sections);
        const double error = std::max(farthest(samples_of(points, full, 6), points, level),
                                      farthest(samples_of(points, level, 8), points, full));
        EXPECT_NEAR(lod.error, error, 0.1 * error);
    }
}

// Several patches, so that moves run side by side.
TEST(Lods, OfALargeMeshAreClosedAndTheSameOnAnyThreads) {
    std::vector<Shipped> results;
    for (const unsigned threads : {1U, 4U})
        offline::with_threads(threads, [&] { results.emplace_back(torus(170, 100), Shipping{.lods = 1}); });
    EXPECT_TRUE(std::ranges::equal(results[0].bytes, results[1].bytes));
    const Mesh mesh = results[0].mesh();
    const std::vector<Triangle> triangles = triangles_of(mesh, mesh.lods[0].sections);
    EXPECT_NEAR(static_cast<double>(triangles.size()), 17000, 170);
    EXPECT_THAT(open_edges(points_of(results[0]), triangles), testing::IsEmpty());
}

TEST(Lods, KeepSeamsAndMaterialBorders) {
    for (const char* vertex : {"full", "compact"}) {
        const Shipped shipped(torus(), {vertex, 4});
        const Mesh mesh = shipped.mesh();
        const Points points = points_of(shipped);
        ASSERT_EQ(mesh.lods.size(), 4);
        for (const Lod& lod : mesh.lods) {
            EXPECT_THAT(open_edges(points, triangles_of(mesh, lod.sections)), testing::IsEmpty());
            for (std::size_t i = 0; i < 2; ++i) {
                std::vector<bool> own(mesh.vertex_count, false);
                for (const Triangle& t : triangles_of(mesh, mesh.sections.subspan(i, 1)))
                    own[t[0]] = own[t[1]] = own[t[2]] = true;
                const Bounds& bounds = lod.sections[i].bounds;
                for (const Triangle& t : triangles_of(mesh, lod.sections.subspan(i, 1))) {
                    for (std::size_t k = 0; k < 3; ++k) {
                        ASSERT_TRUE(own[t[k]]);
                        ASSERT_EQ(glm::clamp(points[t[k]], loaded(bounds.lower), loaded(bounds.upper)), points[t[k]]);
                        // A triangle across a seam would span nearly the whole image.
                        const glm::vec4 span =
                            read(mesh, Semantic::uv, t[k]) - read(mesh, Semantic::uv, t[(k + 1) % 3]);
                        ASSERT_LT(std::max(std::abs(span.x), std::abs(span.y)), 0.7F);
                    }
                }
            }
        }
    }
}

TEST(Lods, KeepOpenEdgesAsTheyAre) {
    Scene scene;
    add_sheet(scene, 24, 24, [](float u, float v) { return glm::vec3(u, v, u * v / 4); });
    const Shipped shipped(std::move(scene), {.lods = 8});
    const Mesh mesh = shipped.mesh();
    ASSERT_GE(mesh.lods.size(), 3);
    EXPECT_LT(mesh.lods.size(), 8);
    for (const Lod& lod : mesh.lods) {
        EXPECT_EQ(open_edges(points_of(shipped), triangles_of(mesh, lod.sections)),
                  open_edges(points_of(shipped), triangles_of(mesh, mesh.sections)));
    }
}

// At rest the tube is straight, and all of its inner rings could go with no error at all.
TEST(Lods, KeepTheTrianglesThatBend) {
    const Shipped shipped(arm(), {.lods = 2});
    ASSERT_EQ(shipped.mesh().lods.size(), 2);
    const std::vector<Triangle> triangles = triangles_of(shipped.mesh(), shipped.mesh().lods[1].sections);
    EXPECT_LE(triangles.size(), 160);
    EXPECT_LT(farthest_vertex(points_of(shipped, 80), triangles), 0.03);
    EXPECT_LT(farthest_vertex(points_of(shipped, -80), triangles), 0.03);
    EXPECT_LT(farthest_vertex(points_of(shipped, 0, 1), triangles), 0.01);
}

TEST(Lods, AreLeftOutWhereNothingCanGo) {
    Scene scene;
    add_sheet(scene, 1, 1, [](float u, float v) { return glm::vec3(u, v, 0); });
    add_sheet(scene, 4, 4, [](float, float) { return glm::vec3(0); });
    const Shipped shipped(std::move(scene), {"compact", 3, true});
    for (const Mesh& mesh : shipped.model.meshes()) {
        EXPECT_TRUE(mesh.lods.empty());
        EXPECT_EQ(mesh.choose_lod(0).sections.data(), mesh.sections.data());
    }
}

TEST(Lods, AreChosenByThePixelsThatTheirErrorCovers) {
    const Shipped shipped(torus(), {.lods = 3});
    const Mesh mesh = shipped.mesh();
    for (std::size_t i = 0; i < 3; ++i) {
        EXPECT_EQ(mesh.choose_lod(1.99F / mesh.lods[i].error, 2).sections.data(), mesh.lods[i].sections.data());
        EXPECT_LT(mesh.choose_lod(1.01F / mesh.lods[i].error).error, mesh.lods[i].error);
    }
    // A ball of radius 3, doubled, whose near side is 4 away.
    const Bounds bounds{{-1, -2, -2}, {1, 2, 2}};
    const Matrix to_world = to_matrix({.rotation = {0.6F, 0, 0, 0.8F}, .translation = {0, 0, 10}, .scale = {1, -2, 1}});
    EXPECT_NEAR(pixels_per_unit(bounds, to_world, {0, 0, 0}, 1000), 500, 0.01);
    EXPECT_EQ(mesh.choose_lod(pixels_per_unit(bounds, to_world, {0, 0, 9}, 1000)).error, 0);
}

/// What each triangle is made of, whatever its vertices' numbers.
std::multiset<std::array<Key, 3>> shapes_of(const Mesh& mesh, const Points& points, const Section& section) {
    std::multiset<std::array<Key, 3>> shapes;
    for (const Triangle& triangle : triangles_of(mesh, {&section, 1})) {
        std::array<Key, 3> shape{};
        for (std::size_t k = 0; k < 3; ++k) shape[k] = std::bit_cast<Key>(points[triangle[k]]);
        std::rotate(shape.begin(), std::ranges::min_element(shape), shape.end());
        shapes.insert(shape);
    }
    return shapes;
}

std::vector<Section> all_sections(const Mesh& mesh) {
    std::vector sections(mesh.sections.begin(), mesh.sections.end());
    for (const Lod& lod : mesh.lods) sections.insert(sections.end(), lod.sections.begin(), lod.sections.end());
    return sections;
}

TEST(Meshlets, HoldEachTriangleOfEachLevelOnce) {
    for (const bool deformed : {false, true}) {
        const Shipped plain(deformed ? arm() : torus(), {.lods = 2});
        const Shipped shipped(deformed ? arm() : torus(), {.lods = 2, .meshlets = true});
        const Mesh mesh = shipped.mesh();
        const float amount = deformed ? 1 : 0;
        const std::vector<Section> sections = all_sections(mesh);
        for (std::size_t i = 0; i < sections.size(); ++i) {
            EXPECT_EQ(shapes_of(mesh, points_of(shipped, 50 * amount, amount), sections[i]),
                      shapes_of(plain.mesh(), points_of(plain, 50 * amount, amount), all_sections(plain.mesh())[i]));
            std::uint32_t next = sections[i].first_index;
            for (const Meshlet& meshlet : mesh.meshlets_of(sections[i])) {
                ASSERT_EQ(meshlet.first_index, next);
                for (; next < meshlet.first_index + meshlet.index_count; ++next)
                    ASSERT_EQ(mesh.meshlet_vertices[meshlet.first_vertex + mesh.meshlet_indices[next]],
                              mesh.index(next));
            }
            EXPECT_EQ(next, sections[i].first_index + sections[i].index_count);
        }
        EXPECT_LT(mesh.meshlets.size(), mesh.meshlet_indices.size() / 3 / 50);
    }
}

TEST(Meshlets, SpheresHoldTheirBlendShapesAndConesGiveWayToThem) {
    const Shipped shipped(arm(), {"compact", 1, true});
    const Mesh mesh = shipped.mesh();
    for (const float morph : {0.0F, 1.0F}) {
        const Points points = points_of(shipped, 0, morph);
        for (const Meshlet& meshlet : mesh.meshlets) {
            EXPECT_EQ(meshlet.cone_cutoff, 1);
            for (const std::uint32_t vertex : mesh.meshlet_vertices.subspan(meshlet.first_vertex, meshlet.vertex_count))
                ASSERT_LE(glm::distance(points[vertex], loaded(meshlet.center)), meshlet.radius + 1e-6F);
        }
    }
}

TEST(Meshlets, AreCulledOftenButOnlyFromBehind) {
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf}) {
        const Shipped shipped(torus(96, 48), {"compact", 0, true, space});
        const Mesh mesh = shipped.mesh();
        const Points points = points_of(shipped);
        std::mt19937 random(1);
        const auto coordinate = [&] { return static_cast<float>(random() % 2001) / 100 - 10; };
        std::size_t culled = 0;
        for (int round = 0; round < 12; ++round) {
            const Float3 eye{coordinate(), coordinate(), coordinate()};
            for (const Meshlet& meshlet : mesh.meshlets) {
                if (!meshlet.faces_away(eye)) continue;
                ++culled;
                const Section range{meshlet.first_index, meshlet.index_count};
                for (const auto& [a, b, c] : triangles_of(mesh, {&range, 1})) {
                    const glm::vec3 normal = glm::cross(points[b] - points[a], points[c] - points[a]);
                    ASSERT_GT(glm::dot(normal, glm::vec3(read(mesh, Semantic::normal, a))), 0);
                    ASSERT_LE(glm::dot(normal, loaded(eye) - points[a]), 0);
                }
            }
        }
        EXPECT_GT(culled, 12 * mesh.meshlets.size() / 10);
    }
}

}  // namespace
}  // namespace kiln::test
