// Classic files as sources.
#include <glm/gtc/matrix_transform.hpp>

#include "engine.hpp"

namespace kiln::test::engine {
namespace {

using glm::mat4;
using glm::vec3;

const std::string material_xml = R"(<Materials xmlns:xsi="x"><Material><Name>skin</Name>
<DiffuseFile>skin.tga</DiffuseFile><SpecularFile/><NormalFile></NormalFile><Ambient R="0" G="0" B="0" A="1"/>
<Diffuse R="0.25" G="0.5" B="1" A="1"/><Specular R="1" G="1" B="1" A="20"/></Material></Materials>)";

mat4 at(const vec3& place, float angle = 0, const vec3& size = vec3(1)) {
    return scale(rotate(translate(mat4(1), place), angle, normalize(vec3(1, 2, 3))), size);
}

Mesh triangle_on(int bone) {
    const vec3 normal(0, 0, 1);
    return {bone,
            {{{0, 0, 0}, {0, 1}, normal}, {{1, 0, 0}, {0.5, 1}, normal}, {{0, 2, 0}, {0, 0.25}, normal}},
            {0, 1, 2},
            {{"skin", 0, 3, 0, 3}}};
}

/// Its forearm has shear, its hand is mirrored, and its weights do not sum to one.
Model arm() {
    mat4 shear(1);
    shear[1][0] = 0.6F;
    const mat4 upper = at({0, 1, 0}, 0.3F), fore = upper * at({0, 1, 0}, 0.5F) * shear;
    Model model{{{"RootNode"},
                 {"Upper", -1, upper},
                 {"Fore", 1, fore},
                 {"Hand", 2, fore * at({0, 1, 0}, 0.2F, {1, -1, 1})},
                 {"Finger", 3, fore * at({0, 1.5, 0}, 0.2F, {1, -1, 1})},
                 {"Skin"}},
                {triangle_on(5)}};
    std::vector<Vertex>& vertices = model.meshes[0].vertices;
    for (Vertex& vertex : vertices) vertex.bones = {1, 2, 3, 4};
    vertices[0].weights = {0.9, 0.04, 0, 0};
    vertices[1].weights = {0.1, 0.6, 0.2, 0};
    vertices[2].weights = {0, 0.3, 0.3, 0.4};
    return model;
}

/// It has no track for the finger, and one for a bone that the arm lacks.
Clip wave() {
    Clip clip{"mixamo.com", 2, 2, 3, {{"RootNode", {}}, {"Upper", {}}, {"Fore", {}}, {"Hand", {}}, {"Tail", {}}}};
    float angle = 0;
    for (auto& [name, keys] : clip.tracks) {
        for (int frame = 0; frame < 3; ++frame, angle += 0.07F) {
            const vec3 size(1, name == "Hand" ? -1 : 1, 1);
            keys.push_back({0, size, {std::sin(angle), 0, 0, std::cos(angle)}, {angle / 4, 1, 0}});
        }
    }
    return clip;
}

class ClassicSource : public Classic {
protected:
    ClassicSource() {
        write("old/Arm.mesh", bytes_of(arm()));
        write("old/Arm.xml", material_xml);
        write("old/skin.tga", tga_image(9));
        write("old/Wave.clip", bytes_of(wave()));
    }
};

TEST_F(ClassicSource, EveryLayoutIsDetectedAndGivesTheSameModel) {
    Model still = arm();
    still.meshes = {triangle_on(1), triangle_on(2)};
    for (const std::string layout :
         {"flat", "parts", "named-mesh-parts", "named-parts", "named-parts-32", "flat-name-first"}) {
        if (layout == "parts") {
            Mesh& mesh = still.meshes[1];
            mesh.vertices.insert(mesh.vertices.end(), {mesh.vertices[0], mesh.vertices[1], mesh.vertices[2]});
            mesh.vertices[5].position.y = 3;
            mesh.indices = {0, 1, 2, 3, 4, 5};
            mesh.parts.push_back({"cloth", 3, 3, 3, 3});
        }
        if (layout == "flat-name-first") still.meshes.pop_back();
        write("old/Arm.mesh", bytes_of(still, layout));
        EXPECT_EQ(info("old/Arm.mesh")["layout"], layout);
        EXPECT_TRUE(same(exported({"old/Arm.mesh"}), draw(still))) << layout;
    }
}

TEST_F(ClassicSource, UnitsAndUpAxisComeFromTheFlags) {
    Picture wanted = draw(arm(), 0.3048F);
    for (vec3& point : wanted[0].points) point = {point.x, point.z, -point.y};
    EXPECT_TRUE(same(exported({"old/Arm.mesh", "--source-units", "ft", "--source-up", "z"}), wanted));
}

TEST_F(ClassicSource, ClipsPlayAsInTheEngines) {
    EXPECT_TRUE(same(exported({"old/Arm.mesh"}), draw(arm())));
    expect_plays(arm(), "old/Wave.clip", {"old/Arm.mesh", "--clip", "Wave"});
    write("Short.clip", bytes_of(wave(), false));
    expect_plays(arm(), "old/Wave.clip", {"old/Arm.mesh", "--clip", "Short.clip"});

    const nlohmann::json json = info("Short.clip");
    EXPECT_EQ(json["layout"], "no-duration");
    EXPECT_EQ(json["clips"][0]["frames"], 3);
    EXPECT_EQ(json["clips"][0]["duration"], 1);
    EXPECT_EQ(kiln({"info", "Short.clip", "--json", "--fps", "8"}).json()["clips"][0]["frames"], 9);
}

TEST_F(ClassicSource, TheyGoToNativeAndToClassicWithTheSamePoses) {
    EXPECT_THAT(run({"convert", "old/Wave.clip", "old/Arm.mesh", "-o", "native", "--source-units", "ft"}).err,
                AllOf(HasSubstr("joints-unmatched"), HasSubstr("Finger")));
    expect_plays(arm(), "old/Wave.clip", {"native/Arm.kmesh", "--clip", "Wave"}, 0.3048F);
    expect_plays(arm(), "old/Wave.clip", {"native/Arm.kmesh", "--clip", "old/Wave.clip", "--source-units", "ft"},
                 0.3048F);
    EXPECT_THAT(kiln({"export", "native/Arm.kmesh", "-o", "x.obj", "--clip", "old/Wave.clip"}),
                Exits(1, HasSubstr("--source-units")));

    run({"convert", "old/Arm.mesh", "old/Wave.clip", "-o", "out", "--format", "classic-parts"});
    const Model again = load_model(root / "out/Arm.mesh", true);
    expect_plays(again, "out/Wave.clip", {"native/Arm.kmesh", "--clip", "Wave"}, 0.3048F);
    expect_plays(again, "old/Wave.clip", {"native/Arm.kmesh", "--clip", "Wave"}, 0.3048F);
    EXPECT_THAT(kiln({"convert", "old/Arm.mesh", "-o", "old", "--format", "classic"}),
                Exits(1, HasSubstr("output-clash")));
}

TEST_F(ClassicSource, NativeFilesOfEverySpaceGoBackToClassic) {
    for (const char* space : {"d3d", "d3d-z-up", "opengl"}) {
        run({"convert", "old/Arm.mesh", "old/Wave.clip", "-o", space, "--source-units", "cm", "--scale", "100",
             "--space", space, "--root-motion", "extract"});
        const std::string folder = space;
        EXPECT_THAT(convert({folder + "/Arm.kmesh", folder + "/Wave@Wave.kclip", "--format", "classic"}), Exits(0, ""));
        const Model before = arm(), after = model("out/Arm.mesh");
        const Clip old = wave(), clip = load_clip(root / "out/Wave.clip");
        ASSERT_EQ(clip.frame_count, old.frame_count);
        EXPECT_TRUE(same(draw(after), draw(before)));
        for (std::uint32_t frame = 0; frame < old.frame_count; ++frame)
            EXPECT_TRUE(same(draw(after, 1, &clip, frame), draw(before, 1, &old, frame))) << space << frame;
        const Material material = load_materials(root / "out/Arm.xml").at(0);
        EXPECT_EQ(material.colors[1], glm::vec4(0.25, 0.5, 1, 1));
        EXPECT_TRUE(is_regular_file(root / "out" / material.files[0]));
    }
    EXPECT_THAT(convert({"d3d/Arm.kmesh"}), Exits(1, HasSubstr("cooked already")));
    remove(root / "d3d/Arm.kmesh");
    EXPECT_THAT(convert({"d3d/Wave@Wave.kclip", "--format", "classic"}), Exits(1, HasSubstr("no .kmesh beside it")));
}

TEST_F(ClassicSource, AMeshOnTheRootIsConvertedLikeAnyOther) {
    Model rooted = arm();
    rooted.meshes[0].bone = 0;
    write("old/Arm.mesh", bytes_of(rooted));
    run({"convert", "old/Arm.mesh", "-o", "out", "--format", "classic"});
    expect_plays(model("out/Arm.mesh"), "old/Wave.clip", {"old/Arm.mesh", "--clip", "Wave"});
}

TEST_F(ClassicSource, APivotThatTheMeshLacksKeepsItsMotion) {
    Clip split = wave();
    std::vector<Key> shifts = split.tracks[2].second;
    for (Key& key : shifts) key.rotation = {0, 0, 0, 1};
    for (Key& key : split.tracks[2].second) key.translation = {};
    split.tracks.insert(split.tracks.begin() + 2, {"Fore_$AssimpFbx$_Translation", shifts});
    write("Split.clip", bytes_of(split));
    expect_plays(arm(), "old/Wave.clip", {"old/Arm.mesh", "--clip", "Split.clip"});
}

TEST_F(ClassicSource, AClipNeedsAMeshForItsHierarchy) {
    run({"convert", "old/Wave.clip", "-o", "out"});
    EXPECT_THAT(output_names(), ElementsAre("Wave@Wave.kclip"));
    write("Wave.clip", bytes_of(wave()));
    EXPECT_THAT(convert({"Wave.clip"}), Exits(1, HasSubstr("--skeleton")));
    EXPECT_EQ(convert({"Wave.clip", "--skeleton", "old/Arm.mesh"}).status, 0);
    EXPECT_THAT(convert({"Wave.clip", "--skeleton", "art/hut.obj"}), Exits(1, HasSubstr("skeleton-mismatch")));
}

TEST_F(ClassicSource, MaterialsComeFromBesideTheMeshOrFromTheCoursesTextureFolder) {
    for (const auto& [mesh, textures, extension] :
         {std::tuple("old", "old", ".xml"), std::tuple("A/Resources/Models/x/y", "A/Resources/Textures/x/y", ".xml"),
          std::tuple("B/_Models/x", "B/_textures/x", ".material")}) {
        write(mesh + std::string("/Arm.mesh"), bytes_of(arm()));
        write(textures + std::string("/Arm") + extension, material_xml);
        write(textures + std::string("/skin.tga"), tga_image(9));
        EXPECT_THAT(convert({mesh + std::string("/Arm.mesh")}), Exits(0, ""));
        const nlohmann::json material = info("out/Arm.kmesh")["materials"][0];
        EXPECT_EQ(material["diffuse"], nlohmann::json({0.25, 0.5, 1}));
        EXPECT_EQ(material["shininess"], 20);
        EXPECT_EQ(read_file(root / "out" / material["textures"].value("diffuse", "")), tga_image(9));
    }
    remove(root / "old/Arm.xml");
    EXPECT_THAT(convert({"old/Arm.mesh"}), Exits(0, HasSubstr("Arm.material")));
}

TEST_F(ClassicSource, FilesThatAreCutShortAreRefused) {
    for (const auto& [name, bytes] : {std::pair("x.mesh", bytes_of(arm())), std::pair("x.clip", bytes_of(wave()))}) {
        for (std::size_t size = 1; size < bytes.size(); size += 37) {
            write(name, bytes.substr(0, size));
            EXPECT_THAT(kiln({"info", name}), Exits(1, HasSubstr("error[damaged]: at offset"))) << size;
        }
        write(name, bytes + "!");
        EXPECT_THAT(kiln({"info", name}), Exits(1, HasSubstr("1 bytes follow")));
        write(name, "version https://git-lfs.github.com/spec/v1\n");
        EXPECT_THAT(kiln({"info", name}), Exits(1, HasSubstr("git lfs pull")));
    }
}

TEST_F(ClassicSource, ReferencesAndNumbersAreChecked) {
    const std::vector<std::pair<std::string, std::function<void(Model&)>>> faults{
        {"does not come before it", [](Model& m) { m.bones[1].parent = 1; }},
        {"does not come before it", [](Model& m) { m.bones[1].parent = -2; }},
        {"not finite", [](Model& m) { m.bones[2].transform[3][0] = NAN; }},
        {"bone 6, of 6", [](Model& m) { m.meshes[0].bone = 6; }},
        {"vertex 3, of 3", [](Model& m) { m.meshes[0].indices[1] = 3; }},
        {"weight for bone 6", [](Model& m) { m.meshes[0].vertices[0].bones.x = 6; }},
        {"weight for bone nan", [](Model& m) { m.meshes[0].vertices[0].bones.x = NAN; }},
        {"more than its 3 indices", [](Model& m) { m.meshes[0].parts[0].first_index = UINT32_MAX; }},
        {"2 indices as triangles", [](Model& m) { m.meshes[0].parts[0].index_count = 2; }},
        {"positions", [](Model& m) { m.meshes[0].vertices[0].position.x = INFINITY; }},
    };
    for (const auto& [cause, spoil] : faults) {
        Model spoilt = arm();
        spoil(spoilt);
        write("x.mesh", bytes_of(spoilt, "parts"));
        EXPECT_THAT(kiln({"info", "x.mesh"}), Exits(1, HasSubstr(cause)));
    }
    Clip clip = wave();
    clip.frame_count = 4;
    write("x.clip", bytes_of(clip));
    EXPECT_THAT(kiln({"info", "x.clip"}), Exits(1, HasSubstr("3 keys for 4 frames")));
    clip.frame_rate = 0;
    write("x.clip", bytes_of(clip));
    EXPECT_THAT(kiln({"info", "x.clip"}), Exits(1, HasSubstr("at 0 a second")));
}

}  // namespace
}  // namespace kiln::test::engine
