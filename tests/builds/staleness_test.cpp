// What makes an asset stale, and what does not.
#include "builds.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using Staleness = Builds;

TEST_F(Staleness, ASecondRunCooksNothingAndListsTheSameOutputs) {
    const Arguments command{"convert", "art/hut.obj", "-o", "out", "--json"};
    const nlohmann::json first = kiln(command).json()["assets"][0];
    const fs::file_time_type written = last_write_time(root / "out/hut.kmesh");
    const nlohmann::json second = kiln(command).json()["assets"][0];
    EXPECT_EQ(first["status"], "cooked");
    EXPECT_EQ(second["status"], "up-to-date");
    EXPECT_EQ(second["outputs"], first["outputs"]);
    EXPECT_EQ(last_write_time(root / "out/hut.kmesh"), written);
    EXPECT_EQ(why({"--force"}), "--force was given");
}

TEST_F(Staleness, ATouchOrACopyCooksNothing) {
    why();
    for (const char* file : {"art/hut.obj", "art/hut.mtl", "art/brick.tga", "out/hut.kmesh", "out/hut.xml"}) {
        const std::string bytes = read(file);
        erase(file);
        write(file, bytes);
        EXPECT_EQ(why(), "up-to-date") << file;
    }
    write("art/notes.txt", "nothing to do with it");
    EXPECT_EQ(why(), "up-to-date");
}

TEST_F(Staleness, AnEditThatKeepsSizeAndTimeIsNoticed) {
    const std::string edits[][3] = {{"art/hut.obj", "2.25", "2.75"},
                                    {"art/hut.mtl", "0.25", "0.75"},
                                    {"art/brick.tga", tga_image(1), tga_image(2)}};
    for (const auto& [file, old, text] : edits) {
        // Long enough for the file's metadata to be trusted.
        kiln({"convert", "art/hut.obj", "-o", "out"}, "sleep 0.05");
        const fs::file_time_type time = last_write_time(root / file);
        replace(file, old, text);
        last_write_time(root / file, time);
        EXPECT_EQ(why(), file + " changed");
        EXPECT_EQ(outputs(), clean());
    }
}

TEST_F(Staleness, AnOlderFilePutBackIsNoticed) {
    write("backup", triangle_obj);
    last_write_time(root / "backup", fs::file_time_type::clock::now() - std::chrono::hours(1000));
    why();
    rename(root / "backup", root / "art/hut.obj");
    EXPECT_EQ(why(), "art/hut.obj changed");
    EXPECT_EQ(outputs(), clean());
}

TEST_F(Staleness, AFileThatAppearsWhereItWasLookedForCounts) {
    erase("art/brick.tga");
    erase("art/hut.mtl");
    why();
    write("art/HUT.MTL", hut_mtl);
    EXPECT_NE(why(), "up-to-date");
    // Each is a better fit than the one before.
    unsigned char red = 0;
    for (const char* file : {"textures/old/Brick.tga", "art/a/b/Brick.tga", "art/a/brick.tga", "art/brick.tga"}) {
        write(file, tga_image(++red));
        EXPECT_NE(why(), "up-to-date") << file;
        EXPECT_EQ(read("out/" + material()["textures"]["diffuse"].get<std::string>()), tga_image(red));
        EXPECT_EQ(outputs(), clean());
    }
}

TEST_F(Staleness, ALinkThatLeadsElsewhereCounts) {
    write("one.obj", triangle_obj);
    write("two.obj", hut_obj);
    for (const char* target : {"../one.obj", "../two.obj"}) {
        erase("art/hut.obj");
        fs::create_symlink(target, root / "art/hut.obj");
        EXPECT_NE(why(), "up-to-date");
        EXPECT_EQ(outputs(), clean());
    }
}

TEST_F(Staleness, OptionsCountIfTheyShapeTheOutputs) {
    why();
    EXPECT_EQ(why({"-j", "1", "--strict", "--timings"}), "up-to-date");
    EXPECT_EQ(why({"--scale", "2"}), "the option scale changed");
    EXPECT_EQ(why({"--scale", "2.0"}), "up-to-date");
    EXPECT_EQ(why({"--scale", "2", "--space", "gltf"}), "the option space changed");
}

TEST_F(Staleness, ALostOrDamagedOutputIsMadeAgain) {
    why();
    const Files right = outputs();
    for (const auto& [name, bytes] : right) {
        erase("out/" + name);
        EXPECT_EQ(why(), "the output out/" + name + " is gone");
        if (name.ends_with(".xml")) continue;
        write("out/" + name, std::string(bytes.size(), 'x'));
        EXPECT_EQ(why(), "the output out/" + name + " changed");
    }
    EXPECT_EQ(outputs(), right);
}

TEST_F(Staleness, ADamagedRecordIsNoRecord) {
    why();
    const Files right = outputs();
    for (const std::size_t keep : {0U, 20U, 100U}) {
        for (const auto& [name, bytes] : read_files(root / "out/.kiln")) {
            write("out/.kiln/" + name, bytes.substr(0, keep));
        }
        EXPECT_EQ(why(), "it has no record in this folder");
        EXPECT_EQ(outputs(), right);
    }
}

TEST_F(Staleness, WarningsAreRepeatedAndStillFailStrict) {
    erase("art/brick.tga");
    const Outcome first = kiln({"convert", "art/hut.obj", "-o", "out"});
    const Outcome second = kiln({"convert", "art/hut.obj", "-o", "out"});
    EXPECT_THAT(first, Exits(0, HasSubstr("texture-missing")));
    EXPECT_THAT(second, Exits(0, first.err));
    EXPECT_THAT(second.out, StartsWith("up to date"));
    EXPECT_THAT(kiln({"convert", "art/hut.obj", "-o", "out", "--strict"}), Exits(1, HasSubstr("error[strict]")));
}

TEST_F(Staleness, AFailureIsRepeatedAndLeavesTheOutputs) {
    why();
    const Files before = outputs();
    write("art/hut.obj", "f 1 2 3\n");
    for (int run = 0; run < 2; ++run) EXPECT_THAT(with_status(build(), "failed"), ElementsAre("art/hut.obj"));
    EXPECT_EQ(outputs(), before);
}

TEST_F(Staleness, AProjectCanBeMovedOrBuiltFromElsewhere) {
    rebuilt();
    EXPECT_THAT(run_kiln(root / "art", {"build", "-o", "../out"}).out, StartsWith("0 cooked, 1 up to date, 0 failed"));
    create_directory(root / "moved");
    rename(root / "art", root / "moved/art");
    rename(root / "out", root / "moved/out");
    EXPECT_THAT(kiln({"build", "moved/art", "-o", "moved/out"}).out, StartsWith("0 cooked, 1 up to date, 0 failed"));
}

}  // namespace
}  // namespace kiln::test
