// tools/interop checks exports with Khronos's validator and with Blender. These tests need neither.
#include <cmath>

#include "support.hpp"
#include "texture/pixels.hpp"

namespace kiln::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

const std::string robot_fbx = in_repository("samples/robot/Robot.fbx").string();

class GlbOut : public Exchange {
protected:
    Exported exported(const std::string& file, Arguments more = {}) const {
        more.insert(more.begin(), {"export", file, "-o", "x.glb"});
        EXPECT_THAT(kiln(more), Exits(0, IsEmpty()));
        return Exported(read_file(root / "x.glb"));
    }

    /// Large models are compared by their sorted coordinates.
    static testing::Matcher<Points> like(const Points& expected) {
        const auto sorted = [](const Points& points) {
            std::vector<float> numbers;
            for (const Point& p : points) numbers.push_back(p[0] + 2 * p[1] + 4 * p[2]);
            std::sort(numbers.begin(), numbers.end());
            return numbers;
        };
        return testing::ResultOf(sorted, Pointwise(FloatNear(3e-3F), sorted(expected)));
    }
};

std::vector<std::string> clip_names(const Exported& glb) {
    std::vector<std::string> names;
    for (const Json& animation : glb.json.value("animations", Json())) names.push_back(animation["name"]);
    return names;
}

offline::Texel first_texel(const Exported& glb, const Json& map) {
    const Json& image =
        glb.json["images"][glb.json["textures"][map["index"].get<std::size_t>()]["source"].get<std::size_t>()];
    EXPECT_EQ(image["mimeType"], "image/png");
    return offline::decode_image(glb.view(image["bufferView"])).value().rgba[0];
}

TEST_F(GlbOut, PosesAsTheRuntimeDoesHoweverItWasCooked) {
    for (Arguments options : {Arguments{"--space", "d3d"}, Arguments{"--space", "d3d-z-up", "--units", "cm"},
                              Arguments{"--space", "opengl", "--root-motion", "extract", "--influences", "8"}}) {
        options.push_back(robot_fbx);
        cooked(options);
        exported("out/Robot.kmesh");
        EXPECT_THAT(corners("x.glb"), like(corners("out/Robot.kmesh"))) << options[1];
        EXPECT_THAT(corners("x.glb", {}, "vt"), like(corners("out/Robot.kmesh", {}, "vt"))) << options[1];
        EXPECT_THAT(at("x.glb", "Walk", 0.4), like(at("out/Robot.kmesh", "Walk", 0.4))) << options[1];
    }
}

TEST_F(GlbOut, VerticesAreInGltfsSpace) {
    write("a.obj", "v 0 0 1\nv 2 0 1\nv 0 3 1\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    for (const char* space : {"d3d", "d3d-z-up", "gltf", "opengl"}) {
        cooked({"a.obj", "--space", space, "--units", "cm"});
        const Exported glb = exported("out/a.kmesh");
        const Json& attributes = glb.json["meshes"][0]["primitives"][0]["attributes"];
        const Json& positions = glb.json["accessors"][attributes["POSITION"].get<std::size_t>()];
        EXPECT_THAT(positions["max"].get<Point>(), Pointwise(FloatNear(1e-6F), Point{2, 3, 1})) << space;
        // With the image upright on a surface that faces +Z, glTF's tangent is +X and its bitangent +Y.
        EXPECT_THAT(glb.floats(attributes["TANGENT"]), ElementsAre(1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1)) << space;
        EXPECT_THAT(glb.floats(attributes["NORMAL"]), ElementsAre(0, 0, 1, 0, 0, 1, 0, 0, 1)) << space;
        const Points p = corners("x.glb");
        EXPECT_GT((p[1][0] - p[0][0]) * (p[2][1] - p[0][1]), (p[1][1] - p[0][1]) * (p[2][0] - p[0][0])) << space;
    }
}

TEST_F(GlbOut, KeepsMorphsWithTheirNamesAndKeys) {
    Gltf gltf;
    gltf.primitive()["targets"][0]["POSITION"] = gltf.add<float>({0, 0, 0, 0, 0, 2, 0, 0, 0}, 3);
    gltf.json["meshes"][0].update(Json::parse(R"({"weights": [0.25], "extras": {"targetNames": ["bend"]}})"));
    gltf.animate(0, "weights", "LINEAR", {0, 1}, {0, 1});
    EXPECT_EQ(exported(saved(gltf)).json["meshes"][0]["extras"]["targetNames"], Json({"bend"}));
    EXPECT_THAT(corners("x.glb"), are({{0, 0, 0}, {1, 0, 0.5}, {0, 1, 0}}));
    EXPECT_THAT(at("x.glb", "move", 0.5), are({{0, 0, 0}, {1, 0, 1}, {0, 1, 0}}));
}

TEST_F(GlbOut, ASkinHasOneRootAndNamesEachNodeOnce) {
    Gltf gltf;
    gltf.json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0}, {"name": "a"}, {"name": "b"}])");
    gltf.json["scenes"][0]["nodes"] = {0, 1, 2};
    std::vector<float> binds;
    for (const float z : {1.0F, 2.0F, 3.0F})
        binds.insert(binds.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, z, 1});
    gltf.json["skins"][0] = {{"joints", {1, 1, 2}}, {"inverseBindMatrices", gltf.add(binds, 16)}};
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.add<std::uint8_t>({0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0}, 4);
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.add<float>({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 4);
    const Json json = exported(saved(gltf)).json;
    EXPECT_EQ(json["scenes"][0]["nodes"].size(), 1U);
    EXPECT_EQ(json["skins"][0]["joints"].get<std::set<int>>().size(), 3U);
    EXPECT_THAT(corners("x.glb"), are({{0, 0, 1}, {1, 0, 2}, {0, 1, 3}}));
}

TEST_F(GlbOut, TakesTheNamedClipsOrElseTheModelsOwn) {
    cooked({robot_fbx});
    const std::string wave = in_repository("samples/robot/Wave.fbx").string();
    EXPECT_EQ(clip_names(exported("out/Robot.kmesh")).size(), info("out/Robot.kmesh")["clips"].size());
    EXPECT_THAT(clip_names(exported("out/Robot.kmesh", {"--clip", wave, "--clip", "Walk"})),
                ElementsAre("Wave", "Walk"));
    remove(root / "out/Robot@Walk.kclip");
    EXPECT_THAT(kiln({"export", "out/Robot.kmesh", "-o", "x.glb"}), Exits(0, HasSubstr("this clip is left out")));
    EXPECT_THAT(kiln({"export", "out/Robot.kmesh", "-o", "x.glb", "--clip", "Walk", "--time", "1"}),
                Exits(2, HasSubstr("--time")));
}

TEST_F(GlbOut, AClassicModelBringsTheClipsInItsFolder) {
    convert({robot_fbx, "--format", "classic"});
    const std::vector<std::string> names = clip_names(exported("out/Robot.mesh"));
    ASSERT_THAT(names, testing::Contains("Walk"));
    EXPECT_THAT(at("x.glb", "Walk", 0.4), like(at("out/Robot.mesh", "Walk", 0.4)));
}

TEST_F(GlbOut, JoinsSeparateMapsAsGltfHasThem) {
    write("art/hut.mtl", hut_mtl + "map_d mask.tga\nmap_Pr rough.tga\nmap_Pm metal.tga\nKe 4 2 0\n");
    write("art/mask.tga", tga_image(100, 100, 100));
    write("art/rough.tga", tga_image(50, 50, 50));
    write("art/metal.tga", tga_image(200, 200, 200));
    cooked();
    for (const char* file : {"art/hut.obj", "out/hut.kmesh"}) {
        const Exported glb = exported(file);
        const Json& material = glb.json["materials"][0];
        const Json& pbr = material["pbrMetallicRoughness"];
        EXPECT_EQ(material["alphaMode"], "BLEND");
        EXPECT_EQ(pbr["baseColorFactor"], Json({0.5, 0.25, 1, 1}));
        EXPECT_THAT(first_texel(glb, pbr["baseColorTexture"]), ElementsAre(1, 0, 0, 100));
        EXPECT_THAT(first_texel(glb, pbr["metallicRoughnessTexture"]), ElementsAre(255, 50, 200, 255));
        EXPECT_EQ(pbr["metallicFactor"], 1);
        EXPECT_EQ(material["emissiveFactor"], Json({1, 0.5, 0}));
        EXPECT_EQ(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4);
    }
}

TEST_F(GlbOut, EmbeddedImagesAndTransformsComeThroughEverySpace) {
    Gltf gltf;
    gltf.primitive()["material"] = 0;
    gltf.json["images"][0] = {{"bufferView", gltf.view(tga_image(7))}};
    gltf.json.update(Json::parse(R"({"textures": [{"source": 0}], "materials": [{"emissiveTexture": {"index": 0,
        "extensions": {"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 4], "rotation": 0.5}}}}]})"));
    cooked({saved(gltf), "--space", "opengl"});
    for (const char* file : {"a.glb", "out/a.kmesh"}) {
        const Exported glb = exported(file);
        const Json& map = glb.json["materials"][0]["emissiveTexture"];
        const Json& transform = map["extensions"]["KHR_texture_transform"];
        EXPECT_THAT(first_texel(glb, map), ElementsAre(7, 0, 0, 255));
        EXPECT_THAT(transform["offset"].get<std::vector<float>>(), Pointwise(FloatNear(1e-5F), {0.5F, 0.25F}));
        EXPECT_EQ(transform["rotation"], 0.5);
        EXPECT_TRUE(glb.json["meshes"][0]["primitives"][0]["attributes"].contains("TEXCOORD_0"));
    }
}

TEST_F(GlbOut, SaysWhichMapsItLeavesOut) {
    write("art/hut.mtl", hut_mtl + "disp brick.tga\n");
    cooked();
    remove_all(root / "out/textures");
    EXPECT_THAT(
        kiln({"export", "out/hut.kmesh", "-o", "x.glb"}),
        Exits(0, AllOf(HasSubstr("[texture-missing]: the diffuse map"), HasSubstr("[skipped]: the displacement"))));
}

TEST_F(GlbOut, NeverReplacesItsSource) {
    EXPECT_THAT(kiln({"export", saved(Gltf()), "-o", "a.glb"}), Exits(1, HasSubstr("[output-clash]")));
    EXPECT_EQ(read_file(root / "a.glb"), Gltf().glb());
}

}  // namespace
}  // namespace kiln::test
