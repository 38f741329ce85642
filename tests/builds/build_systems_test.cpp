// --depfile and kiln_add_assets(), with the real Make, CMake and Ninja.
#include <cstdlib>

#include "builds.hpp"
#include "paths.hpp"

namespace kiln::test {
namespace {

class BuildSystems : public Builds {
protected:
    /// These tools compare times, so the clock is let tick before and after.
    std::string run(const std::string& command, bool succeeds = true) const {
        write("streams/log", "");
        const std::string line = "cd '" + root.path().string() + "' && unset MAKEFLAGS && sleep 0.03 && " + command +
                                 " >streams/log 2>&1 && sleep 0.03";
        EXPECT_EQ(std::system(line.c_str()) == 0, succeeds) << read("streams/log");
        return read("streams/log");
    }

    void configure() const {
        write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.21)
project(game NONE)
add_executable(kiln::kiln IMPORTED)
set_target_properties(kiln::kiln PROPERTIES IMPORTED_LOCATION ")" KILN_PROGRAM R"(")
include(")" KILN_SOURCE_DIR R"(/cmake/kiln_add_assets.cmake")
kiln_add_assets(assets SOURCE art OUTPUT ../out OPTIONS --explain)
)");
        run("'" CMAKE_PROGRAM "' -G Ninja -B build");
    }

    void expect_one_run(const std::string& summary) const {
        EXPECT_THAT(run("ninja -C build"), HasSubstr(summary));
        EXPECT_THAT(run("ninja -C build -d explain"), HasSubstr("no work to do"));
    }
};

TEST_F(BuildSystems, NinjaCooksWhenAndOnlyWhenSomethingChanged) {
    configure();
    expect_one_run("1 cooked");
    write("art/brick.tga", tga_image(2));
    expect_one_run("brick.tga changed");
    write("art/old town/2 성.obj", hut_obj);
    expect_one_run("1 cooked, 1 up to date");
    write("art/old town/hut.mtl", "newmtl wall\n");
    expect_one_run("1 cooked, 1 up to date");
    write("art/kiln.toml", "scale = 2");
    expect_one_run("2 cooked");
    erase("out/hut.kmesh");
    expect_one_run("is gone");
    erase("art/old town");
    expect_one_run("removed");
    EXPECT_EQ(outputs(), clean());

    replace("out/hut.xml", "<Opacity>1<", "<Opacity>0.5<");
    expect_one_run("1 cooked");
    EXPECT_EQ(material()["opacity"], 0.5);
}

TEST_F(BuildSystems, ANameThatCMakeCannotPassOnIsNeverStale) {
    write("art/$1 #2.obj", triangle_obj);
    configure();
    EXPECT_THAT(run("ninja -C build"), HasSubstr("2 cooked"));
    write("art/$1 #2.obj", triangle_obj + "f 3 2 1\n");
    EXPECT_THAT(run("ninja -C build"), HasSubstr("1 cooked"));
}

TEST_F(BuildSystems, NinjaFailsUntilTheSourceIsMended) {
    configure();
    expect_one_run("1 cooked");
    write("art/bad.obj", "f 1 2 3\n");
    for (int again = 0; again < 2; ++again) EXPECT_THAT(run("ninja -C build", false), HasSubstr("bad.obj:1: error"));
    write("art/bad.obj", triangle_obj);
    expect_one_run("1 cooked");
}

TEST_F(BuildSystems, MakeFollowsOneSourcesDepfile) {
    write("out/keep", "");
    write("textures/keep", "");
    write("Makefile",
          "out/hut.kmesh:\n\t@'" KILN_PROGRAM "' convert art/hut.obj -o out --depfile out/hut.d\n-include out/hut.d\n");
    EXPECT_THAT(run("make"), HasSubstr("cooked art/hut.obj"));
    run("make -q");
    write("art/hut.mtl", hut_mtl);
    EXPECT_THAT(run("make"), HasSubstr("up to date art/hut.obj"));
    run("make -q");
    erase("art/brick.tga");
    EXPECT_THAT(run("make"), HasSubstr("texture-missing"));
    write("textures/brick.tga", tga_image(2));
    EXPECT_THAT(run("make"), AllOf(HasSubstr("cooked art/hut.obj"), Not(HasSubstr("warning"))));
}

TEST_F(BuildSystems, ANameThatMakeCannotSpellIsStillFollowed) {
    write("art/a;b=c:\nd.obj", triangle_obj);
    write("Makefile", "art.d:\n\t@'" KILN_PROGRAM "' build art -o out --depfile art.d\ninclude $(wildcard rules)\n");
    run("make");
    write("rules", read("art.d"));
    write("art/a;b=c:\nd.obj", triangle_obj + "f 3 2 1\n");
    EXPECT_THAT(run("make"), HasSubstr("1 cooked, 1 up to date"));
}

}  // namespace
}  // namespace kiln::test
