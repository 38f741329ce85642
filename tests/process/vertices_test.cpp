// Normals, welding, ordering, and the passes over materials.
#include <gmock/gmock.h>

#include <deque>
#include <random>
#include <set>

#include "mesh/triangle_normals.hpp"
#include "process/passes.hpp"
#include "support/near.hpp"

namespace kiln::offline {
namespace {

using glm::vec2;
using glm::vec3;
using test::IsNear;
using testing::ElementsAre;

template <class T>
T at_corner(const RawMesh& mesh, const Attribute<T>& attribute, std::size_t corner) {
    return attribute.values[mesh.indices_of(attribute)[corner]];
}

template <class T>
T at_corner(const WeldedMesh& mesh, const VertexStream<T>& stream, std::size_t corner) {
    return stream.values[mesh.corners[corner]];
}

RawMesh mesh_of(Buffer<vec3> positions, Faces faces, Smoothing smoothing) {
    RawMesh mesh{std::move(faces), "", std::move(positions)};
    mesh.smoothing = smoothing;
    return mesh;
}

/// The three faces of a box that meet at the origin, facing +X, +Y and +Z. They start there, at corners 0, 4 and 8.
RawMesh box_corner(Smoothing smoothing, std::initializer_list<std::uint32_t> data = {}) {
    RawMesh mesh = mesh_of({{0, 0, 0}, {-1, 0, 0}, {0, -2, 0}, {0, 0, -9}, {0, -2, -9}, {-1, 0, -9}, {-1, -2, 0}},
                           {.corners = {0, 2, 4, 3, 0, 3, 5, 1, 0, 1, 6, 2}, .face_starts = {0, 4, 8, 12}}, smoothing);
    mesh.smoothing_data = data;
    return mesh;
}

void expect_normals(RawMesh mesh, const vec3& first, const vec3& second, const vec3& third) {
    make_normals(mesh);
    EXPECT_THAT(at_corner(mesh, mesh.normals, 0), IsNear(normalize(first)));
    EXPECT_THAT(at_corner(mesh, mesh.normals, 4), IsNear(normalize(second)));
    EXPECT_THAT(at_corner(mesh, mesh.normals, 8), IsNear(normalize(third)));
}

constexpr vec3 x(1, 0, 0), y(0, 1, 0), z(0, 0, 1), all(1, 1, 1);

TEST(Normals, FlatFacesKeepTheirOwn) {
    expect_normals(box_corner(Smoothing::flat), x, y, z);
}

TEST(Normals, SmoothFacesCountByAngleNotByAreaOrNumber) {
    expect_normals(box_corner(Smoothing::smooth), all, all, all);
    RawMesh mesh = box_corner(Smoothing::smooth);
    mesh.corners = {0, 2, 4, 3, 0, 3, 5, 1, 0, 1, 6, 0, 6, 2};
    mesh.face_starts = {0, 4, 8, 11, 14};
    expect_normals(std::move(mesh), all, all, all);
}

TEST(Normals, AConcaveCornerCountsWithItsWholeAngle) {
    RawMesh mesh = mesh_of({{0, 0, 0}, {0, 1, 0}, {-1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                           {.corners = {0, 1, 2, 3, 4, 5, 0, 6, 1}, .face_starts = {0, 6, 9}}, Smoothing::smooth);
    make_normals(mesh);
    EXPECT_THAT(at_corner(mesh, mesh.normals, 0), IsNear(normalize(vec3(1, 0, 3))));
}

TEST(Normals, GroupNumbersJoinWhenEqualAndNotZero) {
    expect_normals(box_corner(Smoothing::group_ids, {3, 3, 1}), x + y, x + y, z);
    expect_normals(box_corner(Smoothing::group_ids, {0, 0, 1}), x, y, z);
}

TEST(Normals, GroupMasksJoinWhenTheyShareABit) {
    expect_normals(box_corner(Smoothing::group_bits, {3, 4, 0x80000001}), x + z, y, x + z);
    expect_normals(box_corner(Smoothing::group_bits, {1, 3, 2}), all, all, all);
    expect_normals(box_corner(Smoothing::group_bits, {0, 0, 0}), x, y, z);
}

TEST(Normals, HardEdgesPartFacesThatNoSoftEdgeJoins) {
    expect_normals(box_corner(Smoothing::hard_edges, {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}), all, all, all);
    expect_normals(box_corner(Smoothing::hard_edges, {1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}), x, y + z, y + z);
}

TEST(Normals, GivenOnesAreKeptAndOnlyZeroOnesAreMade) {
    RawMesh mesh = box_corner(Smoothing::flat);
    mesh.normals = {.values = {{3, 4, 0}, {0, 0, 0}, {1e-30F, 0, 0}}, .indices = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}};
    expect_normals(std::move(mesh), {3, 4, 0}, y, x);
}

TEST(Normals, AreRightAtAnySize) {
    for (const float size : {1e-20F, 1e20F}) {
        RawMesh mesh = box_corner(Smoothing::smooth);
        for (vec3& position : mesh.positions) position *= size;
        expect_normals(std::move(mesh), all, all, all);
    }
}

TEST(Normals, TwoSidedAndEmptyFacesGetUnitOnes) {
    RawMesh mesh = mesh_of({{0, 0, 0}, x, y, z}, {.corners = {0, 1, 2, 2, 1, 0, 3, 3, 3}}, Smoothing::smooth);
    make_normals(mesh);
    EXPECT_THAT(at_corner(mesh, mesh.normals, 1), IsNear(z));
    EXPECT_THAT(at_corner(mesh, mesh.normals, 4), IsNear(-z));
    EXPECT_FLOAT_EQ(length(at_corner(mesh, mesh.normals, 6)), 1);
}

TEST(Normals, EveryInstructionSetGivesTheSameBits) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> number(-1, 1);
    TriangleBatch best;
    for (TriangleBatch::Rows& corner : best.points) {
        for (TriangleBatch::Row& row : corner)
            std::generate(row.begin() + 1, row.end(), [&] { return number(random); });
    }
    TriangleBatch baseline = best;
    triangle_normals(best);
    triangle_normals(baseline, Instructions::baseline);
    EXPECT_EQ(best.normals, baseline.normals);
    EXPECT_EQ(best.angles, baseline.angles);
}

TEST(Normals, SmoothTrianglesGetTheBitsOfTheGeneralPath) {
    const auto soup = [](Smoothing smoothing) {
        constexpr std::uint32_t count = 70'000;  // More than one task's share.
        std::mt19937 random(1);
        std::uniform_real_distribution<float> number(-1, 1);
        RawMesh mesh = mesh_of({}, {}, smoothing);
        for (std::uint32_t i = 0; i < count; ++i)
            mesh.positions.push_back({number(random), number(random), number(random)});
        for (std::uint32_t i = 0; i < 3000; ++i) mesh.corners.push_back(count - 1 - (i * 7 + i / 200) % 200 * 300);
        return mesh;
    };
    RawMesh fast = soup(Smoothing::smooth), general = soup(Smoothing::group_ids);
    general.smoothing_data = Buffer<std::uint32_t>(general.face_count(), 1);
    make_normals(fast);
    make_normals(general);
    ASSERT_TRUE(fast.normals.indices.empty());
    for (std::size_t i = 0; i < fast.corners.size(); ++i)
        ASSERT_EQ(at_corner(fast, fast.normals, i), at_corner(general, general.normals, i)) << i;
}

using Values = std::array<float, 7>;

template <class AnyMesh>
std::vector<Values> corner_values(const AnyMesh& mesh) {
    std::vector<Values> values(mesh.corners.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const vec3 p = mesh.positions[mesh.corners[i]];
        values[i] = {p.x,
                     p.y,
                     p.z,
                     at_corner(mesh, mesh.normals, i).x,
                     at_corner(mesh, mesh.uv_sets[0], i).x,
                     at_corner(mesh, mesh.uv_sets[1], i).y,
                     at_corner(mesh, mesh.color_sets[0], i).w};
    }
    return values;
}

TEST(Weld, KeepsEveryCornersValuesInAsFewVerticesAsThereAreDifferentOnes) {
    std::mt19937 random(1);
    for (const std::uint32_t count : {30U, 90'000U}) {
        const auto digit = [&] { return static_cast<float>(random() % 2) * (random() % 2 == 0 ? 1.0F : -1.0F); };
        RawMesh mesh;
        mesh.uv_sets.resize(2);
        mesh.color_sets.resize(1);
        for (std::uint32_t i = 0; i < count / 3; ++i) {
            mesh.positions.push_back({digit(), digit(), i % 100});
            mesh.normals.values.push_back({digit(), 0, 0});
            mesh.uv_sets[0].values.push_back({digit(), 0});
            mesh.uv_sets[1].values.push_back({0, digit()});
            mesh.color_sets[0].values.push_back({0, 0, 0, digit()});
        }
        for (auto* indices :
             {&mesh.corners, &mesh.normals.indices, &mesh.uv_sets[0].indices, &mesh.uv_sets[1].indices}) {
            while (indices->size() < count) indices->push_back(static_cast<std::uint32_t>(random() % (count / 3)));
        }
        const std::vector<Values> before = corner_values(mesh);
        const WeldedMesh welded = weld(std::move(mesh));
        EXPECT_TRUE(corner_values(welded) == before);
        EXPECT_EQ(std::set(welded.corners.begin(), welded.corners.end()).size(),
                  std::set(before.begin(), before.end()).size());
        for_each_attribute(welded,
                           [&](const auto& stream) { EXPECT_EQ(stream.values.size(), welded.positions.size()); });
    }
}

/// A grid's triangles in random order, in stripes of slots 0, 2 and 4. Each vertex's U is its number.
WeldedMesh shuffled_grid(std::uint32_t side) {
    WeldedMesh mesh;
    mesh.uv_sets.resize(1);
    std::vector<std::array<std::uint32_t, 3>> triangles;
    for (std::uint32_t i = 0; i < side * side; ++i) {
        mesh.positions.push_back({i % side, i / side, 0});
        mesh.uv_sets[0].values.push_back({i, 0});
        if (i % side == 0 || i < side) continue;
        triangles.push_back({i - side - 1, i - side, i});
        triangles.push_back({i - side - 1, i, i - 1});
    }
    std::shuffle(triangles.begin(), triangles.end(), std::mt19937(1));
    for (const auto& triangle : triangles) {
        mesh.corners.append(triangle);
        mesh.face_slots.push_back(triangle[0] % side * 3 / side * 2);
    }
    return mesh;
}

/// Each triangle's slot and its vertices' U, turned to start at the lowest.
template <class AnyMesh>
std::vector<std::array<float, 4>> sorted_triangles(const AnyMesh& mesh, std::span<const std::uint32_t> slots) {
    std::vector<std::array<float, 4>> triangles(mesh.corners.size() / 3);
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        auto& t = triangles[i];
        for (std::size_t k = 0; k < 3; ++k) t[k] = mesh.uv_sets[0].values[mesh.corners[3 * i + k]].x;
        std::rotate(t.begin(), std::min_element(t.begin(), t.begin() + 3), t.begin() + 3);
        t[3] = static_cast<float>(slots[i]);
    }
    std::sort(triangles.begin(), triangles.end());
    return triangles;
}

double misses_per_triangle(std::span<const std::uint32_t> corners) {
    std::deque<std::uint32_t> cache(16, none);
    double misses = 0;
    for (const std::uint32_t vertex : corners) {
        if (std::find(cache.begin(), cache.end(), vertex) != cache.end()) continue;
        cache.pop_front();
        cache.push_back(vertex);
        ++misses;
    }
    return 3 * misses / static_cast<double>(corners.size());
}

TEST(Order, KeepsTheTrianglesAndSuitsTheCaches) {
    for (const std::uint32_t side : {40U, 240U}) {  // The larger is ordered in patches.
        WeldedMesh grid = shuffled_grid(side);
        const auto before = sorted_triangles(grid, grid.face_slots);
        EXPECT_GT(misses_per_triangle(grid.corners), 2.5);
        const OrderedMesh ordered = optimize_vertex_cache(std::move(grid));
        const CookedMesh& mesh = ordered.mesh;
        EXPECT_LT(misses_per_triangle(mesh.corners), 0.75);

        ASSERT_EQ(mesh.sections.size(), 3);
        std::vector<std::uint32_t> slots;
        for (std::size_t i = 0; i < mesh.sections.size(); ++i) {
            const MeshSection& section = mesh.sections[i];
            EXPECT_EQ(section.first_corner, 3 * slots.size());
            slots.insert(slots.end(), section.corner_count / 3, ordered.slots[i]);
        }
        ASSERT_EQ(slots.size(), mesh.corners.size() / 3);
        EXPECT_TRUE(sorted_triangles(mesh, slots) == before);

        std::uint32_t seen = 0;
        for (const std::uint32_t vertex : mesh.corners) {
            ASSERT_LE(vertex, seen) << "vertices are not in the order of first use";
            seen += vertex == seen ? 1 : 0;
        }
        EXPECT_EQ(seen, mesh.positions.size());
    }
}

TEST(Order, DropsSlotsOfOnlyCollapsedTrianglesAndUnusedVertices) {
    const OrderedMesh ordered = optimize_vertex_cache(
        {{.positions = {{9, 9, 9}, x, y, z, {-9, -9, -9}}}, {.corners = {0, 0, 1, 3, 1, 2}, .face_slots = {0, 1}}});
    const CookedMesh& mesh = ordered.mesh;
    EXPECT_THAT(mesh.positions, ElementsAre(z, x, y));
    ASSERT_EQ(mesh.sections.size(), 1);
    EXPECT_EQ(ordered.slots[0], 1);
    EXPECT_EQ(mesh.bounds().lower, vec3(0));
    EXPECT_EQ(mesh.bounds().upper, vec3(1));
}

TEST(MergeSlots, JoinsOnlySlotsThatAgreeInEveryInstance) {
    Scene scene;
    scene.meshes.push_back({{.face_slots = {0, 1, 2, 3}}});
    scene.instances = {{.materials = {5, 6, 5, 5}}, {.materials = {7, 6, 7, 8, 9}}};
    merge_slots(scene);
    EXPECT_THAT(scene.meshes[0].face_slots, ElementsAre(0, 1, 0, 3));
}

TEST(NameMaterials, GivesEachItsOwnNameAndLeavesUniqueOnesAlone) {
    Scene scene;
    for (const char* name : {"a", "a", "a_2", "a", " ", "Material"}) scene.materials.push_back({{}, name});
    Warnings warnings;
    name_materials(scene, warnings);
    std::string names;
    for (const SceneMaterial& material : scene.materials) names += material.name + ' ';
    EXPECT_EQ(names, "a a_3 a_2 a_4 Material_2 Material ");
    ASSERT_EQ(warnings.list().size(), 1);
    EXPECT_EQ(warnings.list()[0].count, 2);
}

}  // namespace
}  // namespace kiln::offline
