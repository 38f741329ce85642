// A name inside a source stays a name, wherever it is written.
#include <pugixml.hpp>

#include "cli/project.hpp"
#include "import/fbx/support.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

class OddName : public Project, public testing::WithParamInterface<std::string> {
protected:
    /// It is the name of a node, a mesh, a material, two takes and two images, one of which is embedded.
    static std::string source(const std::string& name) {
        const std::string stand_in(name.size(), '~');
        const std::string paths = "RelativeFilename: \"" + stand_in + "\" FileName: \"" + stand_in + "\"\n";
        offline::fbx::File file;
        file.model(1, stand_in).geometry(2, 1).object("Material", 3, stand_in, "").link(3, 1);
        file.object("Texture", 4, stand_in, "", paths).link(4, 3, "DiffuseColor");
        file.object("Video", 5, stand_in, "Clip", paths + "Content: \"" + std::string(21, '^') + "\"").link(5, 4);
        file.object("Texture", 6, stand_in, "", paths).link(6, 3, "SpecularColor");
        for (const int id : {10, 20}) {
            file.stack(id, stand_in, 0, 1);
            file.animate(id + 2, id + 1, 1, "Lcl Translation", {offline::fbx::keys({{0, 0}, {1, 1}})});
        }
        std::string bytes = as_binary(file, {.deflated = false});
        for (std::size_t at = 0; (at = bytes.find(stand_in, at)) != std::string::npos;)
            bytes.replace(at, name.size(), name);
        return bytes.replace(bytes.find(std::string(21, '^')), 21, tga_image(7));
    }

    static bool is_plain(const std::string& text) {
        return std::ranges::none_of(text, [](char c) { return c != '\n' && (c & 0xFF) < ' '; }) &&
               offline::is_utf8(text);
    }
};

TEST_P(OddName, WritesOnlyInTheOutputFolderAndStaysText) {
    write("art/a.fbx", source(GetParam()));
    write("secret/key.tga", tga_image(9));
    write("art/notes.txt", "private");
    fs::create_symlink(root / "secret/key.tga", root / "art/linked.tga");
    const Files before = read_files(root.path().parent_path());

    for (const std::string format : {"classic", "classic-parts", "native"}) {
        const Outcome outcome = convert({"art/a.fbx", "--format", format, "--json", "--depfile", "out/a.d"});
        ASSERT_EQ(outcome.status, 0) << outcome;
        EXPECT_TRUE(is_plain(outcome.err)) << outcome.err;
        EXPECT_EQ(outcome.json()["assets"].size(), 1);
        for (const auto& [name, bytes] : outputs()) {
            EXPECT_TRUE(bytes != tga_image(9) && bytes != "private") << name;
            EXPECT_EQ(name.find_first_of("<>:\"\\|?*\n"), std::string::npos) << name;
            EXPECT_TRUE(name.find('/') == std::string::npos || name.starts_with("textures/")) << name;
            if (!name.ends_with(".xml") && !name.ends_with(".material")) continue;
            pugi::xml_document xml;
            ASSERT_TRUE(xml.load_string(bytes.c_str())) << bytes;
            EXPECT_EQ(xml.select_nodes("//Material").size(), 1) << bytes;
        }
        EXPECT_THAT(read_file(root / "out/a.d"), testing::Not(HasSubstr("\nevil")));
    }
    EXPECT_TRUE(is_plain(kiln({"info", "out/a.kmesh"}).out));
    EXPECT_EQ(info("out/a.kmesh")["materials"].size(), 1);
    ASSERT_THAT(kiln({"export", "out/a.kmesh", "-o", "out/a.obj"}), Exits(0, ""));
    EXPECT_EQ(info("out/a.obj")["triangles"], 1);

    remove_all(root / "out");
    EXPECT_EQ(read_files(root.path().parent_path()), before);
}

INSTANTIATE_TEST_SUITE_P(Names, OddName,
                         testing::Values("../../escape", "..\\..\\escape.tga", "../art/a.fbx", "../secret/key.tga",
                                         "linked.tga", "notes.txt", "C:\\NUL.png", "ends in a backslash\\",
                                         "</Name></Material><Material>&", "\", \"assets\": [", "x\nf 1 2 3\nevil: all",
                                         "\x1B]0;title\a\x1B[2J", "\xFF\xFE not UTF-8", std::string("nul\0byte", 8)));

}  // namespace
}  // namespace kiln::test
