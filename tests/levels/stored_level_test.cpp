// Properties, lights, cameras, colliders and references, from a Scene to the runtime's views.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <glm/gtc/matrix_transform.hpp>

#include "cook/cook.hpp"
#include "format/level.hpp"
#include "formats/formats.hpp"
#include "process/passes.hpp"
#include "process/references.hpp"
#include "scene/values.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/use_everything.hpp"
#include "write/write.hpp"

namespace kiln::test::stored_level {
namespace {

using namespace offline;

/// A lamp with a camera that is turned a quarter about Y, so that it points along -X, under a scaled root.
Scene lamp_scene() {
    Scene scene;
    scene.nodes.push_back({.name = "Root", .rest = {.translation = {1, 2, 3}, .scale = {2, 2, 2}}});
    scene.nodes.push_back({.name = "Lamp", .parent = 0});
    scene.nodes[1].rest.rotation = {0.70710678F, 0, 0.70710678F, 0};
    scene.nodes[1].properties = {{"hp", std::int64_t{30}},
                                 {"mass", 12.5},
                                 {"burns", true},
                                 {"label", std::string("12\n<b>")},
                                 {"tint", PropertyVector{{1, 0.5, 0.25}}},
                                 {"spot", PropertyList{{{"", std::int64_t{4}}, {"", 5.5}}}},
                                 {"stats", PropertyTable{{"big", std::int64_t{9007199254740993}}, {"gap"}}}};
    scene.properties = {{"gravity", -9.5}};
    scene.materials.emplace_back().properties = {{"surface", std::string("wood")}};
    RawMesh& mesh = scene.meshes.emplace_back();
    mesh.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    mesh.corners = {0, 1, 2};
    mesh.properties = {{"layer", std::int64_t{2}}};
    scene.instances.push_back({0, 0, {0}});
    scene.lights.push_back({.node = 1, .type = LightType::spot, .intensity = 40, .range = 8, .outer_cone = 0.5F});
    scene.cameras.push_back({.node = 1, .yfov = 0.75F, .near_plane = 0.25F, .far_plane = 50});
    const glm::mat4 unscale = glm::scale(glm::mat4(1), glm::vec3(0.5F));
    scene.colliders.push_back({.node = 1, .shape = ColliderShape::box, .offset = unscale, .half_extents = {1, 2, 3}});
    scene.colliders.push_back({.shape = ColliderShape::capsule, .offset = unscale, .radius = 1, .half_height = 2});
    scene.colliders.push_back({.shape = ColliderShape::mesh, .offset = unscale});
    scene.collision_meshes.push_back({{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}}, {0, 1, 2}});  // A floor, which faces up.
    scene.references.push_back({1, "props/Barrel.kmesh"});
    return scene;
}

std::string model_bytes(Scene scene, Space space = Space::gltf) {
    Warnings warnings;
    validate(scene);
    clean_names(scene, warnings);
    const Buffer<char> bytes = write_model(through_passes(std::move(scene), space, {}, {}, warnings));
    return {bytes.begin(), bytes.end()};
}

PropertyTable nested(std::uint32_t depth) {
    PropertyTable table{{"leaf", PropertyVector{}}};
    while (--depth != 0) table = PropertyTable{{"inner", table}};
    return table;
}

TEST(UprightMarkers, LeaveOutSkeletonsAndAModelsBareNodes) {
    Scene scene;
    scene.source.z_up_nodes = true;
    scene.nodes = {{"Gun"}, {"Muzzle", 0}, {"SOCKET_Sight", 0}, {"Grip", 0},
                   {"Rig"}, {"Hips", 4},   {"Spine", 5},        {"Head", 6}};
    scene.nodes[3].properties = scene.nodes[6].properties = {{"weight", 0.5}};
    scene.instances.push_back({0, 0, {0}});
    scene.clips.emplace_back().tracks.push_back({7, {SceneTransform()}});
    stand_upright(scene);
    std::string turned;
    for (const SceneNode& node : scene.nodes) {
        if (node.rest != SceneTransform()) turned += node.name + ";";
    }
    EXPECT_EQ(turned, "SOCKET_Sight;Grip;");
}

TEST(StoredLevel, SurvivesBeingReadAsASource) {
    const TempFolder folder;
    for (const Space space : {Space::d3d, Space::d3d_z_up}) {
        write_file(folder / "Lamp.kmesh", model_bytes(lamp_scene(), space));
        Disk disk;
        Inputs inputs(disk);
        Report report{.source = folder / "Lamp.kmesh"};
        const Buffer<char> written =
            write_model(cook(source_formats(), {.space = Space::gltf}, nullptr, "Lamp", inputs, report));
        const std::string bytes(written.begin(), written.end());
        const Model model = open_model(bytes);
        EXPECT_EQ(model.properties().number("gravity"), -9.5);
        EXPECT_EQ(model.nodes()[1].properties().items("stats").integer("big"), 9007199254740993);
        EXPECT_EQ(model.meshes()[0].properties().integer("layer"), 2);
        EXPECT_EQ(model.materials()[0].properties().text("surface"), "wood");
        ASSERT_EQ(model.lights().size() + model.cameras().size() + model.references().size(), 3U);
        EXPECT_EQ(model.lights()[0].range, 8);
        EXPECT_EQ(to_glm(model.lights()[0].direction), glm::vec3(0, 0, -1));
        EXPECT_EQ(to_glm(model.cameras()[0].up), glm::vec3(0, 1, 0));
        EXPECT_EQ(model.references()[0].path, "props/Barrel.kmesh");
        ASSERT_EQ(model.colliders().size(), 3U);
        const Collider capsule = model.colliders()[0], floor = model.colliders()[1], box = model.colliders()[2];
        EXPECT_EQ(capsule.half_height, 2);
        const auto turn = capsule.rotation;
        EXPECT_NEAR(std::abs(1 - 2 * (turn.x * turn.x + turn.z * turn.z)), 1, 1e-6);  // Its axis is still Y.
        const auto corner = [&](std::size_t i) { return to_glm(floor.vertices[floor.indices[i]]); };
        EXPECT_EQ(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), glm::vec3(0, 1, 0));
        EXPECT_EQ(to_glm(box.half_extents), glm::vec3(1, 2, 3));
        EXPECT_EQ(to_glm(box.position), glm::vec3(1, 2, 3));
    }
}

TEST(StoredProperties, KeepTheirTypesAndOwners) {
    const std::string bytes = model_bytes(lamp_scene());
    keep_as_seed("kmesh", bytes);
    const Model model = open_model(bytes);
    const Properties lamp = model.nodes()[1].properties();
    EXPECT_EQ(lamp.size(), 7);
    EXPECT_EQ(lamp.number("hp"), 30);
    EXPECT_EQ(lamp[0].type(), PropertyType::integer);
    EXPECT_EQ(lamp.number("mass"), 12.5);
    EXPECT_EQ(lamp.integer("mass"), std::nullopt);
    EXPECT_EQ(lamp.boolean("burns"), true);
    EXPECT_EQ(lamp.boolean("hp"), std::nullopt);
    EXPECT_EQ(lamp.text("label"), "12\n<b>");
    EXPECT_EQ(lamp.number("label"), std::nullopt);
    EXPECT_EQ(loaded(lamp.vector("tint").value()), glm::vec4(1, 0.5, 0.25, 0));
    EXPECT_EQ(loaded(lamp.vector("spot").value()), glm::vec4(4, 5.5, 0, 0));
    EXPECT_EQ(lamp.items("stats").integer("big"), 9007199254740993);
    EXPECT_EQ(lamp.items("stats")[1].type(), PropertyType::null);
    EXPECT_EQ(lamp.items("absent").number("hp"), std::nullopt);
    EXPECT_TRUE(model.nodes()[0].properties().empty());
    EXPECT_TRUE((Node{"by hand", -1, false, false}.properties().empty()));
    EXPECT_EQ(model.properties().number("gravity"), -9.5);
    EXPECT_EQ(model.meshes()[0].properties().integer("layer"), 2);
    EXPECT_EQ(model.materials()[0].properties().text("surface"), "wood");
    EXPECT_EQ(model.references()[0].path, "props/Barrel.kmesh");
}

TEST(StoredProperties, GiveCurvesTheirRestValues) {
    const std::string bytes = model_bytes(lamp_scene());
    const Model model = open_model(bytes);
    const auto rest = [&](std::string_view name) { return model.find_curve("Lamp", name).value().rest; };
    EXPECT_EQ(rest("hp"), 30);
    EXPECT_EQ(rest("burns"), 1);
    EXPECT_EQ(rest("tint.2"), 0.25F);
    EXPECT_EQ(rest(curve_names::light_intensity), 40);
    EXPECT_EQ(rest(curve_names::camera_yfov), 0.75F);
    EXPECT_EQ(rest("only in clips"), 0);
    EXPECT_FALSE(model.find_curve("Nobody", "hp"));
}

TEST(StoredProperties, SpellOutTextThatIsNotUtf8) {
    Scene scene = lamp_scene();
    scene.properties = {{"a\xFF", PropertyList{{{"", std::string("b\xFE")}}}}};
    const std::string bytes = model_bytes(std::move(scene));
    EXPECT_EQ(open_model(bytes).properties().items("a%FF")[0].text(), "b%FE");
}

TEST(StoredProperties, NestUpToTheLimit) {
    Scene deepest = lamp_scene(), deeper = lamp_scene();
    deepest.properties = nested(max_property_depth);
    EXPECT_NO_THROW(open_model(model_bytes(std::move(deepest))));
    deeper.properties = nested(max_property_depth + 1);
    EXPECT_THROW(validate(deeper), Failure);
    const Buffer<char> unchecked = write_model({{.properties = deeper.properties}});
    EXPECT_FALSE(Model::open(std::as_bytes(std::span(unchecked))));
}

TEST(StoredLevel, RefusesFaultyScenes) {
    const std::array<void (*)(Scene&), 7> faults{
        [](Scene& s) { s.lights[0].node = 2; },
        [](Scene& s) { s.lights.push_back(s.lights[0]); },
        [](Scene& s) { s.lights[0].intensity = std::numeric_limits<float>::infinity(); },
        [](Scene& s) { s.cameras[0].up = s.cameras[0].direction; },
        [](Scene& s) { s.colliders[2].geometry = 1; },
        [](Scene& s) { s.collision_meshes[0].indices[0] = 3; },
        [](Scene& s) { s.properties[0].value = std::numeric_limits<double>::quiet_NaN(); }};
    for (const auto fault : faults) {
        Scene scene = lamp_scene();
        fault(scene);
        EXPECT_THROW(validate(scene), Failure);
    }
}

TEST(StoredLevel, PointsTheSameWayInEverySpace) {
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf, Space::opengl}) {
        SCOPED_TRACE(static_cast<int>(space));
        const auto is_at = [&](const glm::vec3& found, glm::vec3 source) {
            if (space == Space::d3d) source.z = -source.z;
            if (space == Space::d3d_z_up) std::swap(source.y, source.z);
            return glm::distance(found, source) < 1e-5F;
        };
        const std::string bytes = model_bytes(lamp_scene(), space);
        const Model model = open_model(bytes);
        const Matrix lamp = rest_matrices(model)[1];
        EXPECT_TRUE(is_at(loaded(transform_normal(lamp, model.lights()[0].direction)), {-1, 0, 0}));
        EXPECT_TRUE(is_at(loaded(transform_normal(lamp, model.cameras()[0].direction)), {-1, 0, 0}));
        EXPECT_TRUE(is_at(loaded(transform_normal(lamp, model.cameras()[0].up)), {0, 1, 0}));

        const auto turned = [](const Collider& collider, const glm::vec3& v) {
            return loaded(transform_point(kiln::to_matrix({collider.rotation}), stored(v)));
        };
        const Collider capsule = model.colliders()[0], floor = model.colliders()[1], box = model.colliders()[2];
        EXPECT_TRUE(is_at(glm::abs(turned(capsule, {0, 1, 0})), {0, 1, 0}));
        EXPECT_TRUE(is_at(loaded(box.position), {1, 2, 3}));
        const glm::vec3 reach = glm::abs(turned(box, loaded(box.half_extents)));
        EXPECT_TRUE(is_at(reach, {3, 2, space == Space::d3d ? -1 : 1}));
        const auto corner = [&](std::size_t i) { return turned(floor, loaded(floor.vertices[floor.indices[i]])); };
        EXPECT_TRUE(is_at(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), {0, 1, 0}));
    }
}

TEST(StoredLevel, ScalesLengthsAndNothingElse) {
    Scene scene = lamp_scene();
    scene.clips.emplace_back().curves = {{1, "light.range", {{0, 3}}}, {1, "light.intensity", {{0, 3}}}};
    convert_space(scene, Space::d3d, 100);
    EXPECT_EQ(scene.lights[0].range, 800);
    EXPECT_EQ(scene.lights[0].intensity, 40);
    EXPECT_EQ(scene.cameras[0].near_plane, 25);
    EXPECT_EQ(scene.cameras[0].far_plane, 5000);
    EXPECT_EQ(scene.cameras[0].yfov, 0.75F);
    EXPECT_EQ(scene.colliders[0].half_extents, glm::vec3(100, 200, 300));
    EXPECT_EQ(scene.colliders[1].half_height, 200);
    EXPECT_EQ(scene.collision_meshes[0].vertices[1], glm::vec3(0, 0, -100));
    EXPECT_EQ(scene.clips[0].curves[0].keys[0].value, 300);
    EXPECT_EQ(scene.clips[0].curves[1].keys[0].value, 3);
}

TEST(StoredLevel, MarkersOnAMapGetAnOrigin) {
    WeldedScene scene;
    scene.nodes = {{.name = "Map"}, {"A", 0, {{500000, 0, 0}}}, {"B", 0, {{500010, 0, 0}}}};
    scene.lights.push_back({.node = 2});
    choose_origin(scene, 1);
    EXPECT_EQ(scene.origin, glm::dvec3(500005, 0, 0));
    EXPECT_EQ(model_matrices(scene.nodes)[2][3], glm::vec4(5, 0, 0, 1));
}

TEST(StoredLevel, IsRefusedOrSafeWithAnyWordChanged) {
    const std::string whole = model_bytes(lamp_scene());
    std::size_t refused = 0;
    for (std::size_t at = 0; at < whole.size(); at += 4) {
        std::uint32_t word = 0;
        std::memcpy(&word, &whole[at], sizeof word);
        // A step of one record turns a range of properties into one that holds its own parent.
        for (const std::uint32_t changed : {word + 1, word + std::uint32_t{sizeof(format::PropertyRecord)}, ~0U}) {
            std::string bytes = whole;
            std::memcpy(&bytes[at], &changed, sizeof changed);
            const auto file = std::as_bytes(std::span(bytes));
            const Result<Model> model = Model::open(file);
            refused += model ? 0U : 1U;
            if (!model) continue;
            ASSERT_NO_THROW(read_everything(*model, file)) << at;
        }
    }
    EXPECT_GT(refused, whole.size() / 4);
}

}  // namespace
}  // namespace kiln::test::stored_level
