#include "support.hpp"

namespace kiln::test {
namespace {

const std::string triangle_stl =
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid "
    "a\n";

class AssimpIn : public Exchange {
protected:
    AssimpIn() { write("a.stl", triangle_stl); }

    /// Runs a copy of kiln whose kiln-assimp is the given shell script, or is missing if the script is empty.
    Outcome with_reader(const std::string& script, const std::string& more = "") const {
        if (!script.empty()) {
            write("bin/kiln-assimp", "#!/bin/sh\n" + script + "\n");
            permissions(root / "bin/kiln-assimp", std::filesystem::perms::owner_all);
        }
        create_directories(root / "bin");
        copy_file(KILN_PROGRAM, root / "bin/kiln", std::filesystem::copy_options::skip_existing);
        return kiln({}, "exec bin/kiln convert a.stl art/hut.obj -o out " + more);
    }
};

TEST_F(AssimpIn, LightsCamerasAndMetadataAreKept) {
    const auto node_with = [&](const std::string& file, const char* member) {
        const Json report = kiln({"info", "/usr/share/assimp/models/" + file, "--nodes", "--json"}).json();
        for (const Json& node : report["hierarchy"]) {
            if (node.contains(member) && !node[member].empty()) return node[member];
        }
        return Json();
    };
    // kiln reads the .dae itself.
    const Json own = node_with("Collada/duck.dae", "camera"), assimps = node_with("Collada/duck.zae", "camera");
    for (const char* value : {"yfov", "aspect", "near_plane", "far_plane"})
        EXPECT_NEAR(assimps.at(value).get<double>(), own.at(value).get<double>(), 1e-4) << value;
    EXPECT_EQ(assimps.at("direction"), own.at("direction"));
    EXPECT_EQ(node_with("Collada/duck.zae", "light"), node_with("Collada/duck.dae", "light"));
    EXPECT_EQ(node_with("3DS/CameraRollAnim.3ds", "camera"), Json());

    write("a.amf",
          "<amf><metadata type='team'>red</metadata><object id='0'><mesh><vertices>"
          "<vertex><coordinates><x>0</x><y>0</y><z>0</z></coordinates></vertex>"
          "<vertex><coordinates><x>1</x><y>0</y><z>0</z></coordinates></vertex>"
          "<vertex><coordinates><x>0</x><y>1</y><z>0</z></coordinates></vertex></vertices>"
          "<volume><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume></mesh></object></amf>");
    EXPECT_THAT(kiln({"info", "a.amf", "--nodes"}).out, testing::ContainsRegex("team.*red"));
}

TEST_F(AssimpIn, AFormatWithoutUnitsFollowsTheOptions) {
    EXPECT_THAT(corners("a.stl"), are({{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}));
    EXPECT_THAT(corners("a.stl", {"--source-units", "cm", "--source-up", "z"}),
                are({{0, 0, 0}, {0.01F, 0, 0}, {0, 0, -0.02F}}, 1e-6F));
}

TEST_F(AssimpIn, AnUnknownExtensionIsDetectedFromTheContent) {
    write("scan.data", triangle_stl);
    EXPECT_THAT(cooked({"scan.data"}), testing::Contains(testing::Key("scan.kmesh")));
}

TEST_F(AssimpIn, ACompanionFileIsAnInputEvenWhileItIsMissing) {
    write("a.smd",
          "version 1\nnodes\n0 \"root\" -1\nend\nskeleton\ntime 0\n0 0 0 0 0 0 0\nend\ntriangles\nskin\n"
          "0 0 0 0 0 0 1 0 0\n0 1 0 0 0 0 1 1 0\n0 0 1 0 0 0 1 0 1\nend\n");
    const auto status = [&] { return kiln({"convert", "a.smd", "-o", "out", "--json"}).json()["assets"][0]["status"]; };
    EXPECT_EQ(status(), "cooked");
    EXPECT_EQ(status(), "up-to-date");
    write("a_animation.txt", "walk a.smd\n");
    EXPECT_EQ(status(), "cooked");
    EXPECT_EQ(status(), "up-to-date");
    write("a_animation.txt", "jump a.smd\n");
    EXPECT_EQ(status(), "cooked");
}

TEST_F(AssimpIn, AProjectTakesRarerFormatsOnlyByARule) {
    write("game/a.stl", triangle_stl);
    write("game/b.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    const auto sources = [&] { return kiln({"build", "game", "-o", "out", "--json"}).json()["assets"].size(); };
    write("game/kiln.toml", "[[asset]]\nfiles = [\"*\"]\n");
    EXPECT_EQ(sources(), 1U);
    write("game/kiln.toml", "[[asset]]\nfiles = [\"*.off\"]\n");
    EXPECT_EQ(sources(), 2U);
}

TEST_F(AssimpIn, ACrashFailsOneFile) {
    write("a.stl", triangle_stl + std::string(1 << 20, '\n'));  // More than a pipe holds.
    EXPECT_THAT(with_reader("kill -SEGV $$"),
                Exits(1, StartsWith("a.stl: error[reader-failed]: Assimp crashed on it, with signal 11")));
    EXPECT_THAT(output_names(), testing::Contains("hut.kmesh"));
}

TEST_F(AssimpIn, AReaderThatHangsIsStopped) {
    EXPECT_THAT(with_reader("exec sleep 1000", "--assimp-limits 0.002"),
                Exits(1, HasSubstr("Assimp had not read it after 0.12 seconds")));
}

TEST_F(AssimpIn, MalformedMessagesAreRefused) {
    for (const char* answer : {R"(\377\377\377\377\377\377\377\377)", R"(\4\0\0\0\0\0\0\0abcd)",
                               R"(\14\0\0\0\0\0\0\0\21\0\141\153\377\377\377\377\377\377\377\17)"}) {
        EXPECT_THAT(with_reader(std::string("printf '") + answer + "'; exec cat >/dev/null 3>&1"),
                    Exits(1, HasSubstr("kiln-assimp does not work")));
    }
}

TEST_F(AssimpIn, WithoutTheReaderOnlyItsFormatsFail) {
    EXPECT_THAT(with_reader(""), Exits(1, HasSubstr("this format needs Assimp")));
    EXPECT_THAT(output_names(), testing::Contains("hut.kmesh"));
}

#ifndef KILN_SANITIZE  // A sanitizer build has no memory limit.
TEST_F(AssimpIn, MemoryIsLimited) {
    write("a.off", "OFF\n1000000000 1 0\n0 0 0\n");
    EXPECT_THAT(convert({"a.off"}), Exits(1, HasSubstr("error[too-large]: Assimp wants more than 2048 MB")));
}
#endif

}  // namespace
}  // namespace kiln::test
