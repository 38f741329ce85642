// Shapes are checked against the dimensions that they were modelled with, and hulls against their definition.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/parallel.hpp"
#include "process/collision.hpp"
#include "sketch.hpp"
#include "support/models.hpp"
#include "support/near.hpp"

namespace kiln::test::collision {
namespace {

using enum ColliderShape;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const glm::quat tilt = glm::angleAxis(0.7F, glm::normalize(glm::vec3(1, 2, 3)));
const Soup unit_cube = box_soup(glm::vec3(1));

struct CookedLevel {
    explicit CookedLevel(const Sketch& sketch, const offline::CookOptions& options = {})
        : cooked(cook_sketch(sketch, options)), model(open_model(cooked.bytes)) {}

    Collider collider(std::size_t index = 0) const { return model.colliders()[index]; }

    std::vector<std::pair<std::string, ColliderShape>> shapes() const {
        std::vector<std::pair<std::string, ColliderShape>> found;
        for (const Collider& one : model.colliders()) found.emplace_back(model.nodes()[one.node].name, one.shape);
        return found;
    }

    std::vector<std::string> drawn() const {
        std::vector<std::string> names;
        for (const Instance& instance : model.instances()) names.emplace_back(model.nodes()[instance.node].name);
        return names;
    }

    CookedSketch cooked;
    Model model;
};

glm::quat rotation_of(const Collider& collider) {
    return {collider.rotation.w, collider.rotation.x, collider.rotation.y, collider.rotation.z};
}

/// In model space.
glm::vec3 vertex_of(const Collider& collider, std::uint32_t index) {
    return to_glm(collider.position) + rotation_of(collider) * to_glm(collider.vertices[index]);
}

double volume_of(const Collider& collider) {
    double volume = 0;
    for (std::size_t i = 0; i < collider.indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return glm::dvec3(vertex_of(collider, collider.indices[i + k])); };
        volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
    }
    return volume;
}

void expect_closed_and_convex(const Collider& collider) {
    ASSERT_EQ(collider.shape, hull);
    EXPECT_LE(collider.indices.size() / 3, 255U);
    EXPECT_EQ(collider.indices.size() / 3, 2 * collider.vertices.size() - 4);
    std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
    double furthest = 0;
    for (std::size_t i = 0; i < collider.indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) {
            return glm::dvec3(to_glm(collider.vertices[collider.indices[i + k]]));
        };
        const glm::dvec3 normal = glm::normalize(glm::cross(corner(1) - corner(0), corner(2) - corner(0)));
        ASSERT_NEAR(glm::length(normal), 1, 1e-9);
        for (const Float3& vertex : collider.vertices)
            furthest = std::max(furthest, glm::dot(glm::dvec3(to_glm(vertex)) - corner(0), normal));
        for (std::size_t k = 0; k < 3; ++k) edges.emplace(collider.indices[i + k], collider.indices[i + (k + 1) % 3]);
    }
    EXPECT_LT(furthest, 1e-4);
    EXPECT_EQ(edges.size(), collider.indices.size());
    for (const auto& [from, to] : edges) ASSERT_TRUE(edges.contains({to, from}));
}

TEST(Collision, UnrealsNamesFindTheirRenderMeshes) {
    const CookedLevel level({{unit_cube, capsule_soup(1, 0), capsule_soup(1, 1), floor_soup(1), floor_soup(2)},
                             {{"Barrel", 0},
                              {"UCX_Barrel_00", 0},
                              {"UBX_Barrel_01", 0},
                              {"Barrel.001", 0},
                              {"USP_Barrel_00.001", 1},
                              {"cave:Rock", 3},
                              {"mine:Rock", 4},
                              {"mine:UCP_Rock", 2},
                              {"Wall", 3},
                              {"Wall_01", 4},
                              {"ucx_Wall_01", 0},
                              {"UCX_Nothing_00", 0},
                              {"SOCKET_Lid"}}});
    EXPECT_THAT(level.shapes(),
                ElementsAre(Pair("Barrel", hull), Pair("Barrel", box), Pair("Barrel.001", sphere),
                            Pair("mine:Rock", capsule), Pair("Wall_01", hull), Pair("UCX_Nothing_00", hull)));
    EXPECT_THAT(level.drawn(), ElementsAre("Barrel", "Barrel.001", "cave:Rock", "mine:Rock", "Wall", "Wall_01"));
    EXPECT_TRUE(level.model.nodes()[12].socket);
    EXPECT_FALSE(level.model.nodes()[11].socket);
    EXPECT_EQ(level.cooked.warnings, "");
}

TEST(Collision, GodotsSuffixesSayWhatIsDrawn) {
    const CookedLevel level({{unit_cube},
                             {{"A-col", 0},
                              {"B-ColOnly.001", 0},
                              {"C$convcol", 0},
                              {"D_convcolonly2", 0},
                              {"E_col", 0},
                              {"Group-colonly"},
                              {"F", 0, 5}}});
    EXPECT_THAT(level.shapes(), ElementsAre(Pair("A-col", mesh), Pair("B-ColOnly.001", mesh), Pair("C$convcol", hull),
                                            Pair("D_convcolonly2", hull), Pair("E_col", mesh), Pair("F", mesh)));
    EXPECT_THAT(level.drawn(), ElementsAre("A-col", "C$convcol", "E_col"));
}

TEST(Collision, OrdinaryNamesStayOrdinary) {
    Sketch sketch{{box_soup({3, 1, 0.5F})}, {}};
    for (const char* name : {"USP_Slide", "UCP_Jacket", "ubx_board", "UCXYZ", "Protocol", "Red-color", "Marble_COL",
                             "row2-col3", "Dog-collar", "col", "A-col_top", "MyUCX_Rock", "Socket_Wall"})
        sketch.nodes.push_back({name, 0});
    const CookedLevel level(sketch);
    EXPECT_THAT(level.shapes(), IsEmpty());
    EXPECT_EQ(level.drawn().size(), sketch.nodes.size());
    EXPECT_FALSE(level.model.nodes()[12].socket);
    EXPECT_EQ(level.cooked.warnings, "");
}

TEST(Collision, PrimitivesHaveTheSizeThatWasModelled) {
    const CookedLevel level({{turned_soup(box_soup({3, 2, 1}, {1, 0, 0}), tilt), turned_soup(capsule_soup(2, 0), tilt),
                              turned_soup(capsule_soup(0.5F, 1), tilt)},
                             {{.name = "UBX_A", .mesh = 0, .scale = glm::vec3(2)},
                              {.name = "USP_B", .mesh = 1, .translation = {1, 2, 3}, .scale = glm::vec3(-0.5F)},
                              {.name = "UCP_C", .mesh = 2, .rotation = tilt}}});
    ASSERT_THAT(level.shapes(), ElementsAre(Pair("UBX_A", box), Pair("USP_B", sphere), Pair("UCP_C", capsule)));
    const Collider fitted = level.collider(0);
    EXPECT_THAT(to_glm(fitted.position), IsNear(tilt * glm::vec3(2, 0, 0)));
    const glm::vec3 corner = glm::inverse(tilt) * (rotation_of(fitted) * to_glm(fitted.half_extents));
    EXPECT_THAT(glm::abs(corner), IsNear(glm::vec3(6, 4, 2)));
    EXPECT_THAT(to_glm(level.collider(1).position), IsNear(glm::vec3(1, 2, 3)));
    EXPECT_NEAR(level.collider(1).radius, 1, 1e-5);
    EXPECT_NEAR(level.collider(2).radius, 0.5, 1e-5);
    EXPECT_NEAR(level.collider(2).half_height, 1, 1e-5);
    const glm::vec3 up(0, 1, 0);
    EXPECT_NEAR(std::abs(glm::dot(rotation_of(level.collider(2)) * up, tilt * tilt * up)), 1, 1e-6);
    EXPECT_THAT(level.drawn(), IsEmpty());
}

TEST(Collision, APrimitiveThatItsNodeDistortsBecomesAHull) {
    const CookedLevel level({{unit_cube, capsule_soup(1, 0)},
                             {{.name = "Squash", .scale = {1, 3, 1}},
                              {.name = "UBX_Skewed", .mesh = 0, .parent = 0, .rotation = tilt},
                              {"UBX_Tall", 0, 0},
                              {"USP_Egg", 1, 0}}});
    ASSERT_THAT(level.shapes(), ElementsAre(Pair("UBX_Skewed", hull), Pair("UBX_Tall", box), Pair("USP_Egg", hull)));
    EXPECT_NEAR(volume_of(level.collider(0)), 24, 1e-4);
    EXPECT_THAT(to_glm(level.collider(1).half_extents), IsNear(glm::vec3(1, 3, 1)));
    expect_closed_and_convex(level.collider(2));
}

TEST(Collision, TrianglesLieWhereTheyAreDrawnAndFaceOutwardsInEverySpace) {
    const Soup untidy = joined_soup(joined_soup(unit_cube, unit_cube), {{-1, 1, 1}, {0, 1, 1}, {1, 1, 1}});
    const Sketch sketch{{untidy},
                        {{.name = "Mirror", .translation = {1, 2, 3}, .rotation = tilt, .scale = {-1, 2, 1}},
                         {.name = "A-col", .mesh = 0, .parent = 0, .rotation = tilt},
                         {.name = "B-convcol", .mesh = 0, .parent = 0, .translation = {4, 0, 0}}}};
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf, Space::opengl}) {
        const CookedLevel level(sketch, {.space = space, .units = offline::Units::centimetres});
        ASSERT_EQ(level.model.colliders().size(), 2U);
        for (const Collider& collider : level.model.colliders()) {
            EXPECT_EQ(collider.vertices.size(), 8U);
            EXPECT_EQ(collider.indices.size(), 36U);
            EXPECT_NEAR(volume_of(collider) / 1e6, 16, 1e-3);
            const Matrix matrix = rest_matrices(level.model)[collider.node];
            for (std::uint32_t i = 0; i < collider.vertices.size(); ++i) {
                const Float3 local = transform_point(collider.offset, collider.vertices[i]);
                EXPECT_THAT(glm::abs(to_glm(local)), IsNear(glm::vec3(100)));
                EXPECT_THAT(vertex_of(collider, i), IsNear(to_glm(transform_point(matrix, local))));
            }
        }
    }
}

TEST(Collision, HullsOfManyPointsStayWithinTheEnginesLimits) {
    std::mt19937 random(1);
    Soup cloud(3000), disc, grid;
    for (glm::vec3& point : cloud) {
        for (int axis = 0; axis < 3; ++axis) point[axis] = static_cast<float>(random() % 2001) / 1000 - 1;
    }
    const auto rim = [](int i) { return glm::vec3(std::cos(0.02 * i), 0, -std::sin(0.02 * i)); };
    for (int i = 0; i < 314; ++i) disc.insert(disc.end(), {glm::vec3(0), rim(i), rim(i + 1)});
    for (int i = 0; i < 64; ++i)
        grid = joined_soup(grid, box_soup(glm::vec3(0.5F), glm::vec3(i % 4, i / 4 % 4, i / 16)));
    const Sketch sketch{{capsule_soup(1, 0, 64), cloud, turned_soup(disc, tilt), turned_soup(grid, tilt)},
                        {{"Ball-convcol", 0}, {"Cloud-convcol", 1}, {"Disc-convcol", 2}, {"Grid-convcol", 3}}};
    testing::internal::CaptureStderr();
    const CookedLevel level(sketch);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    ASSERT_EQ(level.model.colliders().size(), 4U);
    for (const Collider& collider : level.model.colliders()) expect_closed_and_convex(collider);
    EXPECT_GT(volume_of(level.collider(0)), 0.92 * 4.18879);
    EXPECT_NEAR(volume_of(level.collider(2)), 3.14159 * 0.01, 0.0003);
    EXPECT_EQ(level.collider(3).vertices.size(), 8U);
    EXPECT_NEAR(volume_of(level.collider(3)), 64, 1e-3);
    offline::with_threads(1, [&] { EXPECT_TRUE(cook_sketch(sketch).bytes == level.cooked.bytes); });
}

TEST(Collision, FlatShapesGetAVolumeAndLinesAWarning) {
    const CookedLevel level({{floor_soup(2), {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}}, unit_cube},
                             {{"UCX_Flat", 0},
                              {"UBX_Flat", 0},
                              {"UCX_Line", 1},
                              {"UCX_Empty"},
                              {.name = "Gone-colonly", .mesh = 2, .scale = glm::vec3(0)}}});
    ASSERT_THAT(level.shapes(), ElementsAre(Pair("UCX_Flat", hull), Pair("UBX_Flat", box)));
    expect_closed_and_convex(level.collider(0));
    for (const Float3& vertex : level.collider(0).vertices) EXPECT_LE(vertex.y, 0);
    EXPECT_THAT(to_glm(level.collider(1).half_extents), IsNear(glm::vec3(2, 0.005F, 2)));
    for (const char* name : {"\"UCX_Line\"", "\"UCX_Empty\"", "\"Gone-colonly\""})
        EXPECT_THAT(level.cooked.warnings, HasSubstr(std::string("[bad-collider]: node ") + name));
}

TEST(Collision, EachPieceOfAMeshIsAShapeSoADoorwayStaysOpen) {
    const Soup posts = joined_soup(box_soup({0.5F, 1, 0.5F}, {-1.5F, 1, 0}), box_soup({0.5F, 1, 0.5F}, {1.5F, 1, 0}));
    const CookedLevel level({{joined_soup(posts, box_soup({2, 0.5F, 0.5F}, {0, 2.5F, 0}))}, {{"UCX_Arch", 0}}});
    ASSERT_EQ(level.model.colliders().size(), 3U);
    EXPECT_NEAR(volume_of(level.collider(0)) + volume_of(level.collider(1)) + volume_of(level.collider(2)), 8, 1e-5);
}

TEST(Collision, CopiesShareOneShapeAndTheCollisionOfTheirMesh) {
    const CookedLevel level({{floor_soup(1), unit_cube},
                             {{"Rock", 0},
                              {.name = "UCX_Rock_00", .mesh = 1, .translation = {0, 1, 0}},
                              {.name = "Rock.001", .mesh = 0, .translation = {5, 0, 0}, .rotation = tilt},
                              {.name = "Rock.002", .mesh = 0, .scale = glm::vec3(2)},
                              {"Decal", 0}}});
    ASSERT_THAT(level.shapes(), ElementsAre(Pair("Rock", hull), Pair("Rock.001", hull), Pair("Rock.002", hull)));
    EXPECT_EQ(level.collider(0).geometry, level.collider(1).geometry);
    EXPECT_THAT(to_glm(level.collider(1).position), IsNear(glm::vec3(5, 0, 0) + tilt * glm::vec3(0, 1, 0)));
    EXPECT_NEAR(volume_of(level.collider(2)), 64, 1e-4);
}

TEST(Collision, AColliderFollowsWhatMovesIt) {
    Sketch sketch{{unit_cube}, {{"Body", 0}, {"Arm"}, {"UCX_Body_00", 0, 1}, {"UBX_Body_01", 0}}, 1};
    EXPECT_THAT(CookedLevel(sketch).shapes(), ElementsAre(Pair("Body", box), Pair("UCX_Body_00", hull)));
    sketch.sliding_node = 0;
    EXPECT_THAT(CookedLevel(sketch).shapes(), ElementsAre(Pair("Body", hull), Pair("Body", box)));
}

TEST(Collision, ASkinnedColliderHasItsShapeAtRestAndFollowsItsJoint) {
    offline::WeldedScene scene;
    scene.nodes = {
        {"Hip"}, {"Knee", 0, {.translation = {0, 5, 0}}}, {"UBX_Shin", offline::none, {.scale = glm::vec3(9)}}};
    offline::WeldedMesh& shin = scene.meshes.emplace_back();
    shin.weights = {{0, 2}, {{1, 0.75F}, {0, 0.25F}}};
    for (const glm::vec3& corner : unit_cube) {
        shin.corners.push_back(static_cast<std::uint32_t>(shin.positions.size()));
        shin.positions.push_back(corner);
        shin.points.push_back(0);
    }
    scene.instances.push_back({.node = 2, .skin = {{0}, {1}}});
    offline::Warnings warnings;
    make_colliders(scene, offline::Collision::named, 1, warnings);
    ASSERT_EQ(scene.colliders.size(), 1U);
    EXPECT_EQ(scene.colliders[0].node, 1U);
    EXPECT_THAT(scene.colliders[0].half_extents, IsNear(glm::vec3(1)));
    EXPECT_THAT(glm::vec3(scene.colliders[0].offset[3]), IsNear(glm::vec3(0, -1.25F, 0)));
}

TEST(Collision, CollisionMeshesLeaveNoMaterialAndMissNoImage) {
    Sketch sketch{.meshes = {floor_soup(1), unit_cube}, .nodes = {{"Tile", 0}, {"UCX_Tile", 1}}, .textured_mesh = 1};
    const CookedLevel level(sketch);
    EXPECT_EQ(level.model.meshes().size(), 1U);
    EXPECT_EQ(level.model.materials().size(), 1U);
    EXPECT_EQ(level.cooked.warnings, "");
    const CookedLevel plain(sketch, {.collision = offline::Collision::off});
    EXPECT_THAT(plain.drawn(), ElementsAre("Tile", "UCX_Tile"));
    EXPECT_THAT(plain.cooked.warnings, HasSubstr("gone.png"));
}

TEST(Collision, TheSettingServesVisibleMeshesThatHaveNone) {
    const std::string hidden = R"("extensions":{"KHR_node_visibility":{"visible":false}})";
    const Sketch sketch{{unit_cube, capsule_soup(1, 0)},
                        {{"Crate", 0},
                         {"Ball", 1},
                         {.name = "USP_Ball", .mesh = 1, .more = hidden},
                         {.name = "Guide", .mesh = 0, .more = hidden}}};
    using offline::Collision;
    for (const auto& [setting, shape] :
         {std::pair(Collision::hull, hull), {Collision::box, box}, {Collision::mesh, mesh}})
        EXPECT_THAT(CookedLevel(sketch, {.collision = setting}).shapes(),
                    ElementsAre(Pair("Crate", shape), Pair("Ball", sphere)));
}

TEST(Collision, OnlyTheFinestLevelOfDetailCollides) {
    const Sketch sketch{{capsule_soup(1, 0), unit_cube},
                        {{"Rock_LOD0", 0}, {"Rock_LOD1", 1}, {"Tree_LOD0", 0}, {"Tree_LOD1", 1}, {"UBX_Tree_00", 1}}};
    EXPECT_THAT(CookedLevel(sketch, {.collision = offline::Collision::hull}).shapes(),
                ElementsAre(Pair("Rock_LOD0", hull), Pair("Tree_LOD0", box)));
}

TEST(Collision, AnEmptyTakesTheShapeThatBlenderDrew) {
    const CookedLevel level(
        {{},
         {{.name = "A-colonly", .scale = {1, 2, 3}, .more = R"("extras":{"empty_draw_type":"CUBE"})"},
          {.name = "B-colonly", .scale = glm::vec3(2), .more = R"("extras":{"empty_draw_type":"SPHERE"})"}}});
    ASSERT_THAT(level.shapes(), ElementsAre(Pair("A-colonly", box), Pair("B-colonly", sphere)));
    EXPECT_THAT(to_glm(level.collider(0).half_extents), IsNear(glm::vec3(1, 2, 3)));
    EXPECT_EQ(level.collider(1).radius, 2);
}

TEST(Collision, AnEmptyGrowsWithTheModel) {
    const CookedLevel level({{unit_cube}, {{"UBX_Empty"}, {"UBX_Mesh", 0}}},
                            {.units = offline::Units::centimetres, .scale = 3});
    ASSERT_EQ(level.shapes().size(), 2U);
    for (const std::size_t i : {0U, 1U}) EXPECT_NEAR(level.collider(i).half_extents.x, 300, 1e-3);
}

TEST(Collision, ALevelOfDetailMayCollide) {
    for (const char* finest : {"Rock_LOD0-col", "Rock-convcol", "Rock_LOD0-col.001"}) {
        const CookedLevel level({{capsule_soup(1, 0), unit_cube}, {{finest, 0}, {"Rock_LOD1", 1}}});
        ASSERT_THAT(level.drawn(), ElementsAre(finest));
        EXPECT_EQ(level.model.meshes()[0].lods.size(), 1U);
        EXPECT_EQ(level.shapes().size(), 1U);
    }
}

TEST(Collision, AnObjsGroupsAreNamedAlike) {
    const std::string bytes =
        cook_text("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no Tent\nf 1 2 3\no UCX_Tent_00\nf 1 3 2\nf 1 2 4\n");
    const Model model = open_model(bytes);
    ASSERT_EQ(model.colliders().size(), 1U);
    EXPECT_EQ(model.nodes()[model.colliders()[0].node].name, "Tent");
    EXPECT_NEAR(volume_of(model.colliders()[0]), 1.0 / 6, 1e-6);
    EXPECT_EQ(model.instances().size(), 1U);
}

}  // namespace
}  // namespace kiln::test::collision
