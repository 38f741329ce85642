#include "import/import.hpp"
#include "support.hpp"
#include "support/properties.hpp"

namespace kiln::test {
namespace {

struct ImportedGltf {
    explicit ImportedGltf(const Gltf& gltf) {
        offline::Warnings list;
        const std::string bytes = gltf.glb();
        scene = offline::import_gltf({offline::Input::from_memory(bytes), "a", {}}, {}, list);
        validate(scene);
        for (const offline::Diagnostic& warning : list.list()) warnings.push_back(warning.message);
    }

    /// Each of the first clip's curves, as "node name=value".
    std::vector<std::string> curves_at(float time) const {
        std::vector<std::string> values;
        for (const offline::KeyedCurve& curve : scene.clips.at(0).curves)
            values.push_back(fmt::format("{} {}={:.3g}", curve.node, curve.name, curve.at(time)));
        return values;
    }

    offline::Scene scene;
    std::vector<std::string> warnings;
};

void animate_pointer(Gltf& gltf, const std::string& pointer, const std::vector<float>& values, int width = 1,
                     const std::string& interpolation = "LINEAR") {
    const int input = gltf.add<float>({0, 2}, 1), output = gltf.add(values, width);
    Json& clip = gltf.json["animations"][0];
    clip["channels"].push_back(
        {{"sampler", clip["samplers"].size()},
         {"target", {{"path", "pointer"}, {"extensions", {{"KHR_animation_pointer", {{"pointer", pointer}}}}}}}});
    clip["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", interpolation}});
}

TEST(GltfExtras, KeepTheirTypesOnEveryOwner) {
    Gltf gltf;
    gltf.json["nodes"][0]["extras"] = Json::parse(
        R"({"a": 1, "b": 1.0, "c": "1", "d": [1, 2.5], "e": [1, 2], "f": {"g": [true, null]}, "h": 18446744073709551615})");
    gltf.json["meshes"][0]["extras"] = Json::parse(R"({"targetNames": [], "lod": 2})");
    gltf.primitive()["extras"] = {{"floor", true}};
    gltf.json["materials"][0]["extras"] = "stone";
    gltf.json["scenes"][0]["extras"] = {{"title", "x"}};
    const ImportedGltf imported(gltf);
    EXPECT_EQ(spelled(imported.scene.nodes.at(0).properties),
              "{a: 1, b: 1.0, c: '1', d: (1, 2.5), e: [1, 2], f: {g: [true, null]}, h: 1.8446744073709552e+19}");
    EXPECT_EQ(spelled(imported.scene.meshes.at(0).properties), "{lod: 2, primitives: [{floor: true}]}");
    EXPECT_EQ(spelled(imported.scene.materials.at(0).properties), "{extras: 'stone'}");
    EXPECT_EQ(spelled(imported.scene.properties), "{title: 'x'}");
    EXPECT_THAT(imported.warnings, testing::IsEmpty());
}

TEST(GltfExtras, NestThirtyTwoDeep) {
    const auto warnings_at = [](std::size_t lists) {
        Gltf gltf;
        gltf.json["nodes"][0]["extras"]["a"] = Json::parse(std::string(lists, '[') + "1" + std::string(lists, ']'));
        return ImportedGltf(gltf).warnings;
    };
    EXPECT_THAT(warnings_at(31), testing::IsEmpty());
    EXPECT_THAT(warnings_at(32), ElementsAre(HasSubstr("nested more than 32")));
}

TEST(GltfPointers, GiveEachNodeThatHasTheValueACurve) {
    Gltf gltf;
    gltf.json.merge_patch(Json::parse(R"({"scenes": [{"nodes": [0, 1]}], "nodes": [
        {"extensions": {"KHR_lights_punctual": {"light": 0}}, "extras": {"a/b": {"at": [0, 0]}, "on": false}},
        {"extensions": {"KHR_lights_punctual": {"light": 0}}, "camera": 0}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "cameras": [{"type": "orthographic", "orthographic": {"xmag": 6, "ymag": 1, "znear": 0, "zfar": 9}}]})"));
    animate_pointer(gltf, "/extensions/KHR_lights_punctual/lights/0/intensity", {0, 0, 0, 0, 32, 0}, 1, "CUBICSPLINE");
    animate_pointer(gltf, "/nodes/0/extras/a~1b/at", {0, 0, 4, 8}, 2);
    animate_pointer(gltf, "/nodes/0/extras/on", {0, 1}, 1, "STEP");
    animate_pointer(gltf, "/cameras/0/orthographic/ymag", {1, 5});
    animate_pointer(gltf, "/materials/0/alphaCutoff", {0, 1});
    const ImportedGltf imported(gltf);
    EXPECT_THAT(imported.curves_at(0.5F), ElementsAre("0 a/b.at.0=1", "0 a/b.at.1=2", "0 light.intensity=5", "0 on=0",
                                                      "1 camera.aspect=3", "1 camera.height=4", "1 light.intensity=5"));
    EXPECT_THAT(imported.curves_at(2), testing::Contains("0 on=1"));
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("animation of materials")));
}

TEST(GltfCameras, OneWithoutAViewIsCounted) {
    Gltf gltf;
    gltf.json["nodes"][0]["camera"] = 0;
    gltf.json["cameras"][0] = {{"type", "perspective"}};
    EXPECT_THAT(ImportedGltf(gltf).warnings, ElementsAre(HasSubstr("without a usable view")));
}

TEST(GltfLods, StandBesideTheNodeThatNamesThem) {
    Gltf gltf;
    gltf.json["nodes"] = Json::parse(R"([{"children": [1]},
        {"mesh": 0, "extensions": {"MSFT_lod": {"ids": [2, 1]}}, "extras": {"MSFT_screencoverage": [0.5, 0.1]}},
        {"mesh": 0, "name": "far"}])");
    const ImportedGltf imported(gltf);
    const std::vector<offline::LodGroup::Level>& levels = imported.scene.lod_groups.at(0).levels;
    ASSERT_EQ(levels.size(), 2U);
    EXPECT_EQ(imported.scene.nodes.at(levels[1].node).name, "far");
    EXPECT_EQ(imported.scene.nodes.at(levels[1].node).parent, 0U);
    EXPECT_EQ(levels[1].coverage, 0.5F);
    EXPECT_THAT(imported.scene.nodes.at(levels[0].node).properties, testing::IsEmpty());
    EXPECT_EQ(imported.scene.instances.size(), 2U);
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("belongs to another node")));
}

}  // namespace
}  // namespace kiln::test
