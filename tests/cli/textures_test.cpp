// --textures dds, and what a bump map is taken to hold.
#include "project.hpp"
#include "texture/container.hpp"
#include "texture/gpu_texture.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;
using testing::Not;

class Textures : public Project {
protected:
    Outcome update(Arguments more = {}) const {
        more.insert(more.begin(), {"convert", "art/hut.obj", "-o", "out", "--textures", "dds"});
        return kiln(more);
    }

    nlohmann::json maps() const { return info()["materials"][0]["textures"]; }
    std::string path_of(const std::string& role) const { return maps().at(role); }
    std::string image(const std::string& role) const { return read_file(root / "out" / path_of(role)); }
    std::string_view codec_of(const std::string& role) const {
        return offline::parse_texture(image(role)).value().codec->name;
    }
    int red_of(const std::string& role) const { return offline::decode_image(image(role)).value().rgba[0][0]; }
    std::string xml() const { return read_file(root / "out/hut.xml"); }

    void edit_xml(std::string_view from, std::string_view to) const {
        std::string text = xml();
        write("out/hut.xml", text.replace(text.find(from), from.size(), to));
    }
};

TEST_F(Textures, EachUseOfAnImageGetsItsFormat) {
    write("art/hut.mtl", "newmtl wall\nmap_Kd brick.tga\nnorm brick.tga\nmap_Pr brick.tga\nmap_Pm brick.tga\n");
    write("art/brick.tga", read_file(in_repository("samples/house/textures/Brick_normal.png")));
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_EQ(codec_of("diffuse"), "bc7");
    EXPECT_EQ(codec_of("normal"), "bc5");
    EXPECT_EQ(codec_of("roughness"), "bc4");
    EXPECT_EQ(path_of("roughness"), path_of("metallic"));
    EXPECT_THAT(list_files(root / "out/textures"), testing::Each(MatchesRegex("brick-[0-9a-f]{8}\\.dds")));
    EXPECT_EQ(list_files(root / "out/textures").size(), 3);
    EXPECT_THAT(xml(), HasSubstr("<DiffuseFile>" + path_of("diffuse")));
}

TEST_F(Textures, TheShipPresetMakesThemUnlessToldOtherwise) {
    cooked({"art/hut.obj", "--preset", "ship"});
    EXPECT_THAT(path_of("diffuse"), EndsWith(".dds"));
    cooked({"art/hut.obj", "--textures", "copy", "--preset", "ship"});
    EXPECT_THAT(path_of("diffuse"), EndsWith(".tga"));
}

TEST_F(Textures, ClassicOutputRefusesThem) {
    EXPECT_THAT(update({"--format", "classic"}), Exits(testing::Ne(0), HasSubstr("--textures")));
}

TEST_F(Textures, ADdsSourceStaysAndWhatCannotBeDecodedIsCopied) {
    const offline::Buffer<char> dds = offline::write_dds({offline::find_codec("bc2"), {{4, 4, std::string(16, 'x')}}});
    write("art/hut.mtl", "newmtl wall\nmap_Kd own.dds\nmap_Ks scan.tif\n");
    write("art/own.dds", {dds.begin(), dds.end()});
    write("art/scan.tif", std::string("II*\0", 4) + std::string(40, 'x'));
    EXPECT_THAT(update(), Exits(0, AllOf(HasSubstr("warning[texture-invalid]"), HasSubstr(".tif cannot be decoded"))));
    EXPECT_EQ(image("diffuse"), read_file(root / "art/own.dds"));
    EXPECT_EQ(image("specular"), read_file(root / "art/scan.tif"));
}

TEST_F(Textures, AnImageIsEncodedOnlyWhenItMustBe) {
    const auto encoded = [&](Arguments more = {}) {
        more.push_back("--explain");
        const std::string said = update(more).out;
        int count = 0;
        for (std::size_t at = 0; (at = said.find("  encoded textures/", at)) != std::string::npos; ++at) ++count;
        return count;
    };
    write("art/hut.mtl", hut_mtl + "map_Ks shine.tga\n");
    write("art/shine.tga", tga_image(2));
    EXPECT_EQ(encoded(), 2);
    write("art/hut.obj", hut_obj + "f 1/1 2/2 4/3\n");
    EXPECT_EQ(encoded(), 0);
    write("art/shine.tga", tga_image(200));
    EXPECT_EQ(encoded(), 1);
    EXPECT_EQ(encoded({"--name", "second"}), 0);
    std::string damaged = image("diffuse");
    damaged.back() ^= 1;
    write("out/" + path_of("diffuse"), damaged);
    EXPECT_EQ(encoded(), 1);

    const Files incremental = outputs();
    EXPECT_EQ(encoded({"--force"}), 2);
    EXPECT_EQ(outputs(), incremental);
    EXPECT_EQ(list_files(root / "out/textures").size(), 2);
}

TEST_F(Textures, AnImageTypedIntoTheXmlIsEncodedAndKept) {
    update();
    write("out/mine.tga", tga_image(255));
    edit_xml("<SpecularFile>", "<SpecularFile>mine.tga");
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_THAT(path_of("specular"), MatchesRegex("textures/mine-[0-9a-f]{8}\\.dds"));
    EXPECT_EQ(red_of("specular"), 255);
    EXPECT_THAT(xml(), HasSubstr("<SpecularFile>mine.tga<"));

    write("out/mine.tga", tga_image(0));
    update();
    EXPECT_EQ(red_of("specular"), 0);
    fs::remove(root / "out/hut.xml");
    update();
    EXPECT_EQ(read_file(root / "out/mine.tga"), tga_image(0));
}

TEST_F(Textures, OneOfOurFilesTypedIntoAnotherRoleIsMadeAgainFromItsSource) {
    update();
    const std::string color = path_of("diffuse");
    edit_xml("<DiffuseFile>" + color, "<DiffuseFile>");
    edit_xml("<NormalFile>", "<NormalFile>" + color);
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_EQ(info("out/" + path_of("normal"))["srgb"], false);
    EXPECT_TRUE(fs::exists(root / "out" / color));
}

TEST_F(Textures, TheXmlSaysWhatABumpMapHoldsAndOverridesIt) {
    write("art/hut.mtl", "newmtl wall\nmap_bump brick.tga\n");
    write("art/brick.tga", tga_image(120, 140, 250));
    EXPECT_THAT(update(), Exits(0, HasSubstr("cooked as a normal map")));
    EXPECT_EQ(codec_of("normal"), "rg8");
    const Files guessed = outputs();

    edit_xml("<BumpHolds>normals<", "<BumpHolds>height<");
    for (int round = 0; round < 3; ++round) {
        ASSERT_THAT(update({"--force"}), Exits(0, IsEmpty()));
        EXPECT_EQ(maps().size(), 1);
        EXPECT_EQ(codec_of("bump"), "r8");
        EXPECT_THAT(xml(), AllOf(HasSubstr("<NormalFile></"), HasSubstr(path_of("bump")), HasSubstr(">height<")));
        if (round == 0) fs::remove_all(root / "out/.kiln");
    }
    edit_xml("<BumpHolds>height<", "<BumpHolds>normals<");
    update();
    EXPECT_EQ(outputs(), guessed);

    edit_xml("<BumpHolds>normals<", "<BumpHolds>normal<");
    EXPECT_THAT(update(), Exits(1, HasSubstr("did you mean \"normals\"?")));
}

TEST_F(Textures, TheOverrideFileCanSayThatAGreyBumpMapHoldsNormals) {
    write("art/hut.mtl", "newmtl wall\nmap_bump brick.tga\n");
    write("art/brick.tga", tga_image(200, 200, 200));
    update();
    EXPECT_THAT(xml(), HasSubstr("<BumpHolds>height<"));
    write("art/hut.materials.xml",
          "<Materials><Material><Name>wall</Name><BumpHolds>normals</BumpHolds></Material></Materials>");
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_EQ(codec_of("normal"), "rg8");
    EXPECT_THAT(xml(), AllOf(HasSubstr("<BumpHolds>normals<"), Not(HasSubstr("Role=\"bump\""))));
}

TEST_F(Textures, TheFirstRowIsWhereVStarts) {
    offline::Pixels pixels{4, 8, offline::Buffer<offline::Texel>(32, {0, 0, 0, 255})};
    std::fill_n(pixels.rgba.begin(), 4, offline::Texel{255, 255, 255, 255});  // The top row is white.
    const std::string png = encode_png(pixels);
    write("art/a.png", png);
    const offline::Buffer<char> authored = offline::cook_texture({{png}}, {.codec = "bc3"}, 0).file;
    write("art/a.dds", {authored.data(), authored.size()});
    for (const std::string source : {"a.png", "a.dds"}) {
        write("art/hut.mtl", "newmtl wall\nmap_Kd " + source);
        for (const std::string space : {"d3d", "opengl"}) {
            ASSERT_THAT(update({"--space", space}), Exits(0, IsEmpty()));
            const std::string file = image("diffuse");
            const offline::EncodedTexture dds = offline::parse_texture(file).value();
            const offline::Pixels stored = decode_level(*dds.codec, dds.levels[0]);
            EXPECT_EQ(stored.rgba[space == "d3d" ? 0 : 28][0], 255) << source << " " << space;
            EXPECT_EQ(dds.codec->name, source == "a.png" ? "rgba8" : "bc3");
            EXPECT_EQ(red_of("diffuse"), 255) << "kiln reads its own files upright";
        }
    }
}

TEST_F(Textures, AMapOfOneNumberMovesToLinearRed) {
    write("art/hut.mtl", "newmtl wall\nmap_Pr brick.tga\n");
    write("art/brick.tga", tga_image(10, 188, 30));
    write("art/hut.materials.xml", R"(<Materials><Material><Name>wall</Name>
        <Map Role="roughness" Channel="green" ColorSpace="srgb"/></Material></Materials>)");
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_EQ(red_of("roughness"), 128);
    EXPECT_THAT(xml(), AllOf(HasSubstr(R"(Channel="red")"), HasSubstr(R"(ColorSpace="linear")")));
    edit_xml(R"(Channel="red")", R"(Channel="blue")");
    ASSERT_THAT(update(), Exits(0, IsEmpty()));
    EXPECT_EQ(red_of("roughness"), 3);
}

}  // namespace
}  // namespace kiln::test
