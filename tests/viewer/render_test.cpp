#include <fmt/core.h>

#include "pictures.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

const std::string robot = in_repository("samples/robot/Robot.fbx");
const std::string tank = in_repository("samples/tank/Tank.fbx");
const std::string house = in_repository("samples/house/House.obj");
const Words spaces{"d3d", "d3d-z-up", "gltf", "opengl"};
const Words small{"--size", "160x120"};
const Words head_on{"--size", "64x64", "--camera", "0,0", "--no-ground"};

/// Two metres wide, facing +Z. Its materials reflect nothing unless they say so, so a pixel is just what they emit.
class Square : public testing::Test {
protected:
    void make(const std::string& material, const std::string& normal = "0 0 1", const std::string& more = "") const {
        write_file(folder / "a.mtl",
                   "newmtl wall\nKd 0 0 0\nKs 0 0 0\nKe 0 0 0.5\nnewmtl m\nKd 0 0 0\nKs 0 0 0\n" + material);
        write_file(folder / "a.obj", fmt::format("mtllib a.mtl\nv -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\n"
                                                 "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn {}\n"
                                                 "usemtl m\nf 1/1/1 2/2/1 3/3/1 4/4/1\n{}",
                                                 normal, more));
    }
    void override_with(const std::string& elements) const {
        write_file(folder / "a.materials.xml",
                   "<Materials><Material><Name>m</Name>" + elements + "</Material></Materials>");
    }
    void paint(const std::string& name, std::array<unsigned char, 4> color) const {
        write_file(folder / name, tga_of(4, {16, color}));
    }
    /// Red at the upper left, then green; under them blue, then grey.
    void paint_quarters() const {
        const std::array<std::array<unsigned char, 4>, 4> colors{
            {{200, 0, 0, 255}, {0, 200, 0, 255}, {0, 0, 200, 255}, {128, 128, 128, 255}}};
        std::vector<std::array<unsigned char, 4>> pixels(256);
        for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = colors[i / 128 * 2 + i % 16 / 8];
        write_file(folder / "quarters.tga", tga_of(16, pixels));
    }
    Image seen(const Words& options = {}) const { return render(folder, "a.obj", head_on + options); }

    static constexpr const char* wall_behind = "v -1 0 -1\nv 1 0 -1\nv 1 2 -1\nv -1 2 -1\nusemtl wall\nf 5 6 7 8\n";
    TempFolder folder;
};

TEST_F(Square, AnImageIsUprightAndKeepsItsColoursInEverySpace) {
    paint_quarters();
    make("Ke 1 1 1\nmap_Ke quarters.tga\n");
    for (const std::string& space : spaces) {
        const Image image = seen({"--space", space});
        EXPECT_THAT(image.at(16, 16), is_color(200, 0, 0)) << space;
        EXPECT_THAT(image.at(48, 16), is_color(0, 200, 0)) << space;
        EXPECT_THAT(image.at(16, 48), is_color(0, 0, 200)) << space;
        EXPECT_THAT(image.at(48, 48), is_color(128, 128, 128)) << space;
    }
}

TEST_F(Square, AMapsTransformMovesIt) {
    paint_quarters();
    make("Ke 1 1 1\nmap_Ke -o 0.5 0.25 -s 0.5 0.25 quarters.tga\n");
    for (const char* space : {"d3d", "opengl"}) EXPECT_THAT(seen({"--space", space}).middle(), is_color(128, 128, 128));
}

// The sRGB values of 0.2 and 0.5 are 124 and 188.
TEST_F(Square, ValuesAreLinearAndEdgesAreSmoothed) {
    make("Ke 0.2 0.5 0\n");
    const Image image = render(folder, "a.obj", {"--size", "64x64", "--camera", "30,20", "--no-ground"});
    EXPECT_THAT(image.middle(), is_color(124, 188, 0));
    EXPECT_GT(image.share([](const Rgb& p) { return p[1] > 80 && p[1] < 175; }), 0.015);
}

// A quarter of 0.5 and three quarters of it are 99 and 165.
TEST_F(Square, OpacityBlendsLinearLightFromAValueOrAMap) {
    paint("grey.tga", {64, 64, 64, 255});
    paint("clear.tga", {255, 255, 255, 64});
    for (const char* opacity : {"d 0.25", "map_d grey.tga", "map_d clear.tga"}) {
        make(fmt::format("Ke 0.5 0 0\n{}\n", opacity), "0 0 1", wall_behind);
        EXPECT_THAT(seen().middle(), is_color(99, 0, 165)) << opacity;
    }
}

TEST_F(Square, LayersCombineByTheirBlendModes) {
    paint("under.tga", {188, 188, 0, 255});
    paint("over.tga", {188, 0, 124, 255});
    make("Ke 0.5 0.5 0.5\nmap_Ke under.tga\n");
    const auto with = [&](const char* attributes) {
        override_with(fmt::format(R"(<Map Role="emissive"/><Map Role="emissive" File="over.tga" {}/>)", attributes));
        return seen().middle();
    };
    EXPECT_THAT(with(R"(Blend="modulate")"), is_color(99, 0, 0));
    EXPECT_THAT(with(R"(Blend="additive")"), is_color(188, 137, 89));
    EXPECT_THAT(with(R"(Blend="normal" Strength="0.5")"), is_color(137, 99, 63));
}

TEST_F(Square, ANormalMapLightsItAsTheSameVertexNormalWould) {
    make("Kd 0.5 0.5 0.5\n");
    const Rgb flat = seen().middle();
    make("Kd 0.5 0.5 0.5\n", "-0.36 0.48 0.8");
    const Rgb tilted = seen().middle();
    ASSERT_GT(tilted[0], flat[0] + 15);
    paint("up.tga", {82, 189, 230, 255});
    paint("down.tga", {82, 66, 230, 255});
    make("Kd 0.5 0.5 0.5\nnorm up.tga\n");
    for (const std::string& space : spaces)
        EXPECT_THAT(seen({"--space", space}).middle(), is_color(tilted[0], tilted[1], tilted[2])) << space;
    make("Kd 0.5 0.5 0.5\nnorm down.tga\n");
    EXPECT_THAT(seen({"--green-down"}).middle(), is_color(tilted[0], tilted[1], tilted[2]));
}

TEST_F(Square, ASpecularMapMasksTheHighlight) {
    paint("black.tga", {0, 0, 0, 255});
    const auto as_classic = [this](const std::string& material) {
        make("Ks 0.5 0.5 0.5\nNs 2\n" + material);
        EXPECT_EQ(run_kiln(folder.path(), {"convert", "a.obj", "-o", "out", "--format", "classic"}).status, 0);
        return render(folder, "out/a.mesh", head_on + Words{"--show", "phong"}).middle();
    };
    EXPECT_GT(as_classic("")[0], 100);
    EXPECT_THAT(as_classic("map_Ks black.tga\n"), is_color(0, 0, 0));
}

TEST_F(Square, FaultViewsShowTheStoredValues) {
    paint("flat.tga", {128, 128, 255, 255});
    make("norm flat.tga\n");
    EXPECT_THAT(seen({"--show", "normals"}).middle(), is_color(128, 128, 0));
    EXPECT_THAT(seen({"--show", "normals", "--space", "d3d-z-up"}).middle(), is_color(128, 255, 128));
    EXPECT_THAT(seen({"--show", "tangents"}).middle(), is_color(255, 128, 128));
    EXPECT_THAT(seen({"--show", "uv"}).at(46, 17), is_color(192, 63, 0));
    EXPECT_THAT(seen({"--show", "uv", "--space", "opengl"}).at(46, 17), is_color(192, 192, 0));
    const Rgb absent = seen({"--show", "uv", "--set", "1"}).middle();
    EXPECT_THAT(absent, is_color(115, 115, 115, 15));
    EXPECT_LT(difference(seen({"--show", "checker"}), seen({"--show", "checker", "--space", "opengl"})), 0.01);

    const Words behind{"--size", "64x64", "--camera", "180,0", "--no-ground"};
    EXPECT_THAT(render(folder, "a.obj", behind + Words{"--show", "backfaces"}).middle(), is_color(255, 51, 51));
    const Image culled = render(folder, "a.obj", behind);
    EXPECT_EQ(culled.middle(), culled.at(0, 0));

    write_file(folder / "a.obj", "v -1 0 0 1 0 1\nv 1 0 0 1 0 1\nv 0 3 0 1 0 1\nf 1 2 3\n");
    EXPECT_THAT(seen({"--show", "colors"}).middle(), is_color(255, 0, 255));
}

TEST_F(Square, ACookedModelShowsItsXmlsEditsAndSurvivesALostImage) {
    paint("glow.tga", {255, 255, 0, 255});
    make("Ke 0.2 0.2 0.2\nmap_Ke glow.tga\n");
    ASSERT_EQ(run_kiln(folder.path(), {"convert", "a.obj", "-o", "out"}).status, 0);
    std::string xml = read_file(folder / "out/a.xml");
    write_file(folder / "out/a.xml", xml.replace(xml.find("Emissive R=\"0.2"), 15, "Emissive R=\"0.5"));
    EXPECT_THAT(render(folder, "out/a.kmesh", head_on).middle(), is_color(188, 124, 0));

    std::filesystem::remove_all(folder / "out/textures");
    EXPECT_THAT(render(folder, "out/a.kmesh", head_on).middle(), is_color(188, 124, 124));
    EXPECT_THAT(run_kiln(folder.path(), Words{"render", "out/a.kmesh", "-o", "a.png"} + small).err,
                testing::ContainsRegex("glow-.*warning"));
}

class Render : public testing::Test {
protected:
    Image seen(const std::string& file, const Words& options = {}) const {
        return render(folder, file, small + options);
    }
    Outcome run(const Words& arguments, const std::string& setup = ":") const {
        return run_kiln(folder.path(), arguments, setup);
    }

    TempFolder folder;
};

TEST_F(Render, SpacesUnitsAndFormatsAllGiveOnePicture) {
    const Words pose{"--clip", "Walk", "--time", "0.3", "--no-ground"};  // The ground's axes are the space's own.
    const Image expected = seen(robot, pose);
    EXPECT_GT(difference(expected, seen(robot, {"--no-ground"})), 0.02);
    for (const std::string& space : spaces) {
        ASSERT_EQ(run({"convert", robot, "-o", space, "--space", space, "--units", "cm"}).status, 0);
        EXPECT_LT(difference(expected, seen(space + "/Robot.kmesh", pose)), 0.001) << space;
    }
    ASSERT_EQ(run({"convert", robot, "-o", "classic", "--format", "classic", "--units", "m"}).status, 0);
    const Words shape = pose + Words{"--show", "normals", "--aim", "0,1,0,4"};
    EXPECT_LT(difference(seen(robot, shape), seen("classic/Robot.mesh", shape)), 0.002);
}

TEST_F(Render, APoseIsTheOneThatExportWrites) {
    const Words pose{"--clip", in_repository("samples/robot/Wave.fbx"), "--time", "0.77"};
    ASSERT_EQ(run(Words{"export", robot, "-o", "posed.obj"} + pose).status, 0);
    const Words fixed{"--show", "normals", "--aim", "0,1,0,4"};
    EXPECT_LT(difference(seen(robot, pose + fixed), seen("posed.obj", fixed)), 0.001);
}

TEST_F(Render, AnAdditiveClipIsShownOnTopOfTheRestPose) {
    std::filesystem::create_directory(folder.path() / "art");
    std::filesystem::copy_file(robot, folder.path() / "art/Robot.fbx");
    write_file(folder.path() / "art/kiln.toml", "[[clip]]\nadditive = true\n");
    ASSERT_EQ(run({"build", "art", "-o", "out"}).status, 0);
    const Words fixed{"--show", "normals", "--aim", "0,1,0,4", "--no-ground"};
    const Image rest = seen("out/Robot.kmesh", fixed);
    EXPECT_LT(difference(rest, seen("out/Robot.kmesh", fixed + Words{"--clip", "Walk", "--time", "0"})), 0.001);
    EXPECT_GT(difference(rest, seen("out/Robot.kmesh", fixed + Words{"--clip", "Walk", "--time", "0.5"})), 0.01);
}

TEST_F(Render, MirroredInstancesShowTheirOutsides) {
    for (const char* space : {"d3d", "gltf"}) {
        for (const char* camera : {"80,5", "-80,5"}) {
            const Image image =
                seen(tank, {"--show", "backfaces", "--no-ground", "--space", space, "--camera", camera});
            EXPECT_LT(image.share([](const Rgb& p) { return p[0] > p[2]; }), 0.001) << space << " " << camera;
            EXPECT_GT(image.share([](const Rgb& p) { return p[2] > 110; }), 0.15);
        }
    }
}

TEST_F(Render, AJointsWeightsAreRedWhereItHasAll) {
    const Image image = seen(robot, {"--show", "weights", "--node", "Head", "--no-ground"});
    const auto red = [](const Rgb& p) { return p[0] > 130 && p[2] < 50; };
    EXPECT_GT(image.part(0, 0, 160, 50).share(red), 0.02);
    EXPECT_EQ(image.part(0, 60, 160, 60).share(red), 0);
}

TEST_F(Render, EachOverlayAndBlendShapeAddsToThePicture) {
    const Words close{"--aim", "0,1.5,0,1.5"};
    const Image plain = seen(robot, close);
    EXPECT_GT(difference(plain, seen(robot, close + Words{"--morph", "Blink=1"})), 0.001);
    for (const char* overlay : {"wireframe", "vectors", "skeleton", "bounds"})
        EXPECT_GT(difference(plain, seen(robot, close + Words{"--show", overlay})), 0.001) << overlay;
}

TEST_F(Render, TheSourceOfAClipPlaysToTheLeftOfTheModel) {
    const auto orange = [](const Rgb& p) { return p[0] > p[1] + 20 && p[1] > p[2] + 40; };
    const Words both{"--clip", robot + "@Walk", "--no-ground", "--camera", "0,0", "--aim", "-0.65,1,0,5"};
    const Image plain = seen(robot, both), first = seen(robot, both + Words{"--show", "source"});
    const Image later = seen(robot, both + Words{"--show", "source", "--time", "0.25"});
    EXPECT_EQ(plain.part(0, 0, 80, 120).share(orange), 0);
    EXPECT_GT(first.part(0, 0, 80, 120).share(orange), 0.005);
    EXPECT_LT(difference(plain.part(80, 0, 80, 120), first.part(80, 0, 80, 120)), 0.003);
    EXPECT_GT(difference(first.part(0, 0, 80, 120), later.part(0, 0, 80, 120)), 0.002);
}

TEST_F(Render, ASheetHasAPictureForEachMoment) {
    const Image sheet = render(folder, robot, {"--size", "598x200", "--clip", "Walk", "--sheet", "5", "--no-ground"});
    const auto cell = [&](int i) { return sheet.part(120 * i, 30, 118, 170); };
    EXPECT_LT(difference(cell(0), cell(4)), 0.002);  // The clip loops.
    for (int i = 1; i < 4; ++i) EXPECT_GT(difference(cell(0), cell(i)), 0.02) << i;
}

TEST_F(Render, ACrowdDrawsEachSectionOnceForItsSteadyMembersAndOnceForTheFading) {
    const nlohmann::json info = run({"info", robot, "--json"}).json();
    const Outcome outcome = run(Words{"render", robot, "-o", "a.png", "--crowd", "60", "--timings"} + small);
    std::size_t sections = 0;
    for (const nlohmann::json& instance : info["instances"]) sections += instance["materials"].size();
    EXPECT_THAT(outcome.out, HasSubstr(fmt::format("draw calls: {}\ntriangles: {}\n", 2 * sections,
                                                   60 * info["triangles"].get<int>())));
    EXPECT_GT(difference(seen(robot, {"--crowd", "20"}), seen(robot, {"--crowd", "20", "--time", "0.5"})), 0.01);
}

TEST_F(Render, FailuresNameTheCauseAndWriteNothing) {
    write_file(folder / "cut.fbx", read_file(tank).substr(0, 5000));
    const std::vector<std::tuple<Words, int, std::string>> cases{
        {{"cut.fbx"}, 1, "error[damaged]"},
        {{"absent.obj"}, 1, "error[unreadable]"},
        {{in_repository("samples/robot/Wave.fbx")}, 1, "has no mesh"},
        {{robot, "--clip", "Dance"}, 1, "Idle, Walk"},
        {{robot, "--clip", robot + "@Dance"}, 1, "Idle, Walk"},
        {{robot, "--clip", "Walk", "--show", "source"}, 1, "a source file"},
        {{robot, "--node", "Tail"}, 1, "no node called \"Tail\""},
        {{robot, "--morph", "Smile=1"}, 1, "it has: Blink"},
        {{robot, "--size", "0x9"}, 2, "--size"},
        {{robot, "--camera", "nan,0"}, 2, "--camera"},
        {{robot, "--exposure", "nan"}, 2, "--exposure"},
        {{robot, "--time", "1"}, 2, "requires --clip"},
        {{robot, "--show", "weights"}, 2, "requires --node"},
        {{robot, "--show", "uv,normals"}, 2, "only one"},
        {{robot, "--sheet", "4"}, 2, "--clip"},
    };
    for (const auto& [arguments, status, text] : cases) {
        const Outcome outcome = run(Words{"render", "-o", "a.png"} + arguments);
        EXPECT_EQ(outcome.status, status) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(text));
    }
    const Outcome outcome = run({"render", robot, "-o", "a.png"}, "export __EGL_VENDOR_LIBRARY_FILENAMES=none.json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no EGL driver"));
    EXPECT_THAT(list_files(folder.path()), testing::ElementsAre("cut.fbx"));
}

TEST_F(Render, APictureNeverReplacesTheModelsOwnImage) {
    std::filesystem::copy(in_repository("samples/house"), folder.path(), std::filesystem::copy_options::recursive);
    const std::string before = read_file(folder / "textures/Brick.png");
    EXPECT_THAT(run({"render", "House.obj", "-o", "textures/Brick.png"}).err, HasSubstr("error[output-clash]"));
    EXPECT_EQ(read_file(folder / "textures/Brick.png"), before);
}

TEST_F(Render, WithNoDisplayViewPointsToRender) {
    const Outcome outcome = run({"view", house}, "unset DISPLAY WAYLAND_DISPLAY");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("no display"), HasSubstr("kiln render")));
}

}  // namespace
}  // namespace kiln::test
