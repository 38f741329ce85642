// A level through `kiln info`, `export` and `convert`.
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace kiln::test::level_commands {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Has no mesh. The buffer holds the floats 0, 1, 40 and 10, and the triangle (0 0 0) (0 0 1) (1 0 0).
constexpr const char* markers = R"({"asset": {"version": "2.0"}, "scene": 0,
  "scenes": [{"nodes": [0], "extras": {"gravity": -9.5}}],
  "nodes": [{"name": "Room", "children": [1, 2], "extensions": {"KILN_colliders": {"colliders": [
              {"shape": "capsule", "radius": 0.5, "halfHeight": 2}, {"shape": "box", "halfExtents": [1, 2, 4]},
              {"shape": "mesh", "positions": 2, "indices": 3}]}}},
            {"name": "Torch", "translation": [1, 2, 4], "extensions": {"KHR_lights_punctual": {"light": 0}},
             "extras": {"hp": 30, "a/b.c": {"glow": 0.5}, "loot": ["<key>", null, true]}},
            {"name": "Intro", "camera": 0}],
  "cameras": [{"type": "perspective", "perspective": {"yfov": 0.75, "znear": 0.25, "zfar": 50}}],
  "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "color": [1, 0.5, 0.25], "intensity": 40,
                                                     "range": 8, "spot": {"outerConeAngle": 0.5}}]}},
  "animations": [{"name": "Burn", "samplers": [{"input": 0, "output": 1}], "channels": [
    {"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
      {"pointer": "/extensions/KHR_lights_punctual/lights/0/range"}}}},
    {"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
      {"pointer": "/nodes/1/extras/a~1b.c/glow"}}}}]}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
                {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "SCALAR"},
                {"bufferView": 0, "byteOffset": 16, "componentType": 5126, "count": 3, "type": "VEC3"},
                {"bufferView": 0, "byteOffset": 52, "componentType": 5121, "count": 3, "type": "SCALAR"}],
  "bufferViews": [{"buffer": 0, "byteLength": 55}], "buffers": [{"uri": "m.bin", "byteLength": 55}]})";

class LevelCommands : public testing::Test {
protected:
    LevelCommands() {
        constexpr float numbers[] = {0, 1, 40, 10, 0, 0, 0, 0, 0, 1, 1, 0, 0};
        write_file(folder / "m.gltf", markers);
        write_file(folder / "m.bin",
                   std::string(reinterpret_cast<const char*>(numbers), sizeof numbers) + std::string("\0\1\2", 3));
    }

    Outcome run(const std::vector<std::string>& arguments) const {
        Outcome outcome = run_kiln(folder.path(), arguments);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome;
    }

    json described(const std::string& file) const {
        return run({"info", file, "--nodes", "--json", "--space", "gltf"}).json();
    }

    TempFolder folder;
};

void expect_alike(const json& found, const json& wanted) {
    const json ours = found.flatten(), theirs = wanted.flatten();
    ASSERT_EQ(ours.size(), theirs.size()) << found << "\n" << wanted;
    for (const auto& [key, value] : theirs.items()) {
        if (value.is_number_float()) {
            EXPECT_NEAR(ours.at(key).get<double>(), value.get<double>(), 1e-5) << key;
        } else {
            EXPECT_EQ(ours.at(key), value) << key;
        }
    }
}

TEST_F(LevelCommands, InfoShowsTheTree) {
    EXPECT_THAT(run({"info", "m.gltf", "--nodes"}).out, HasSubstr(R"(
nodes
  Room
    - capsule collider: radius 0.5, half height 2
    - box collider: half extents (1, 2, 4)
    - mesh collider: 3 vertices, 1 triangles
    Torch
      - spot light: 40 candela, colour (1, 0.5, 0.25), range 8, fading from 0 degrees to 28.65 degrees
      a/b.c = {"glow":0.5}
      hp = 30
      loot = ["<key>",null,true]
    Intro
      - perspective camera: 42.97 degrees high, from 0.25 to 50
)"));
    const json info = described("m.gltf");
    EXPECT_EQ(info["properties"], json({{"gravity", -9.5}}));
    EXPECT_EQ(info["hierarchy"][0]["parent"], -1);
    EXPECT_EQ(info["hierarchy"][1]["parent"], 0);
    EXPECT_EQ(info["hierarchy"][1]["properties"], json::parse(markers)["nodes"][1]["extras"]);
    EXPECT_EQ(info["hierarchy"][2]["camera"]["direction"], json({0, 0, -1}));
    EXPECT_EQ(info["clips"][0]["curves"].size(), 2);
}

TEST_F(LevelCommands, AnExportCooksBackToTheSame) {
    const json source = described("m.gltf");
    for (const std::string space : {"d3d", "d3d-z-up"}) {
        SCOPED_TRACE(space);
        run({"convert", "m.gltf", "-o", space, "--space", space, "--units", "cm", "--compress", "--strict"});
        run({"export", space + "/m.kmesh", "-o", "back.glb"});
        const json back = described("back.glb");
        expect_alike(back["properties"], source["properties"]);
        expect_alike(back["clips"][0]["curves"], source["clips"][0]["curves"]);
        json nodes = back["hierarchy"];
        // A capsule is the same however it is turned about its axis, or end over end.
        json& rotation = nodes[0]["colliders"][0]["rotation"];
        const double x = rotation[0], z = rotation[2];
        EXPECT_NEAR(std::abs(1 - 2 * (x * x + z * z)), 1, 1e-6);
        rotation = {0, 0, 0, 1};
        expect_alike(nodes, source["hierarchy"]);
    }
}

TEST_F(LevelCommands, BareMarkersCookAndAnEmptySceneDoesNot) {
    write_file(folder / "bare.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"name": "Spawn"}]})");
    write_file(folder / "empty.gltf", R"({"asset": {"version": "2.0"}})");
    const Outcome outcome = run_kiln(folder.path(), {"convert", "bare.gltf", "empty.gltf", "-o", "out"});
    EXPECT_THAT(outcome.err, HasSubstr("empty.gltf: error[nothing-to-cook]"));
    EXPECT_EQ(described("out/bare.kmesh")["hierarchy"][0]["name"], "Spawn");
    run({"export", "out/bare.kmesh", "-o", "bare.obj"});
}

TEST_F(LevelCommands, ACharactersClipGetsAModelOnlyIfItsCameraMoves) {
    json file = json::parse(markers);
    file["nodes"] = json::parse(R"([{"name": "Hips", "children": [1], "extras": {"liw": false}},
                                    {"name": "Spine", "children": [2]}, {"name": "Head"}, {"name": "Shot", "camera": 0}])");
    file["scenes"][0]["nodes"] = {0, 3};
    file["accessors"][1] = file["accessors"][2];
    file["accessors"][1]["count"] = 2;
    json& channels = file["animations"][0]["channels"] = json::array();
    for (int node = 0; node < 4; ++node) {
        channels.push_back({{"sampler", 0}, {"target", {{"node", node}, {"path", "translation"}}}});
        if (node < 2) continue;
        write_file(folder / "m.gltf", file.dump());
        EXPECT_EQ(described("m.gltf")["kind"], node == 3 ? "model" : "clips");
    }
}

TEST_F(LevelCommands, MarkersAreNotTakenForACharactersClip) {
    json file = json::parse(markers);
    file["nodes"] = json::parse(R"([{"name": "A", "children": [1], "extras": {"hp": 3}}, {"name": "B", "children": [2]},
                                    {"name": "C"}, {"name": "Spawn"}])");
    file["scenes"][0]["nodes"] = {0, 3};
    file["accessors"][1] = file["accessors"][2];
    file["accessors"][1]["count"] = 2;
    file["accessors"].push_back({{"componentType", 5126}, {"count", 2}, {"type", "VEC3"}});
    json& animation = file["animations"][0];
    animation["samplers"].push_back({{"input", 0}, {"output", 4}});
    const auto kind_with = [&](int sampler_of_parents) {
        animation["channels"] = json::array();
        for (int node = 0; node < 3; ++node) {
            animation["channels"].push_back({{"sampler", node < 2 ? sampler_of_parents : 0},
                                             {"target", {{"node", node}, {"path", "translation"}}}});
        }
        write_file(folder / "m.gltf", file.dump());
        return described("m.gltf")["kind"];
    };
    EXPECT_EQ(kind_with(1), "model");  // Exporters give the still parents tracks too.
    file["nodes"][0]["extras"]["source"] = "D:/mocap/take7.fbx";
    EXPECT_EQ(kind_with(0), "clips");
    file["nodes"][3]["extras"]["team"] = "red";
    EXPECT_EQ(kind_with(0), "model");
}

TEST_F(LevelCommands, ClassicOutputCountsWhatItLoses) {
    run({"convert", "m.gltf", "-o", "native"});
    EXPECT_THAT(run_kiln(folder.path(), {"convert", "native/m.kmesh", "--format", "classic", "-o", "old"}).err,
                HasSubstr("error[nothing-to-cook]"));
    const std::string warnings = run({"convert", "m.gltf", "--format", "classic", "-o", "old"}).err;
    for (const char* lost : {"no properties", "no lights", "no cameras", "no colliders", "cannot animate lights"})
        EXPECT_THAT(warnings, HasSubstr(lost));
}

TEST_F(LevelCommands, InfoNamesAMeshAfterItsNodeIfAToolNamedIt) {
    json file = json::parse(markers);
    const json primitives = {{{"attributes", {{"POSITION", 2}}}}};
    file["meshes"] = {{{"name", "Cube.004"}, {"primitives", primitives}},
                      {{"name", "Lens"}, {"primitives", primitives}, {"extras", {{"layer", 2}}}}};
    file["nodes"][1]["mesh"] = 0;
    file["nodes"][2]["mesh"] = 1;
    write_file(folder / "m.gltf", file.dump());
    const std::string text = run({"info", "m.gltf"}).out;
    EXPECT_THAT(text, HasSubstr("  Torch: 1 triangles"));
    EXPECT_THAT(text, HasSubstr("  Lens: 1 triangles"));
    run({"export", "m.gltf", "-o", "back.glb"});
    EXPECT_EQ(described("back.glb")["meshes"][1]["properties"], json({{"layer", 2}}));
}

}  // namespace
}  // namespace kiln::test::level_commands
