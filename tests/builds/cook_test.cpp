// kiln::cook, as a game calls it.
#include "kiln/cook.hpp"

#include <future>

#include "builds.hpp"

namespace kiln::test {
namespace {

using LoadOrCook = Builds;

TEST_F(LoadOrCook, CooksOnlyWhatIsStaleAndKeepsEarlierResultsAlive) {
    const CookResult first = cook(root / "art/hut.obj");
    ASSERT_TRUE(first && first.model) << first.messages;
    EXPECT_TRUE(first.cooked);
    EXPECT_TRUE(equivalent(first.folder, root / "art/cooked"));
    EXPECT_EQ(outputs("art/cooked"), clean());
    EXPECT_FALSE(cook(root / "art/hut.obj").cooked);

    write("art/hut.obj", triangle_obj);
    const CookResult second = cook(root / "art/hut.obj");
    ASSERT_TRUE(second.cooked && second.model);
    EXPECT_EQ(second.model->meshes()[0].index_count, 3U);
    EXPECT_EQ(first.model->meshes()[0].index_count, 6U);
}

TEST_F(LoadOrCook, SharesAProjectsSettingsAndOutputsWithTheCommand) {
    add_sample("robot/Robot.fbx", "art/robot/Robot.fbx");
    add_sample("robot/Wave.fbx", "art/robot/Wave.fbx");
    write("art/kiln.toml",
          "output = '../out'\nunits = 'cm'\n[[asset]]\nfiles = 'Wave.fbx'\nskeleton = 'robot/Robot.fbx'");
    const CookResult wave = cook(root / "art/robot/Wave.fbx");
    EXPECT_TRUE(wave && !wave.model && wave.clips.size() == 1) << wave.messages;
    EXPECT_THAT(rebuilt(), ElementsAre("art/hut.obj", "art/robot/Robot.fbx"));

    const CookResult robot = cook(root / "art/robot/Robot.fbx");
    EXPECT_TRUE(robot && !robot.cooked) << robot.messages;
    EXPECT_EQ(robot.clips.size(), info("out/robot/Robot.kmesh")["clips"].size());
    EXPECT_THAT(robot.messages, HasSubstr("warning[texture-missing]"));
}

TEST_F(LoadOrCook, TakesSettings) {
    const std::vector<CookSetting> settings{{"space", "opengl"}, {"only", "mesh"}, {"only", "materials"}};
    EXPECT_TRUE(cook(root / "art/hut.obj", root / "game", settings));
    EXPECT_EQ(outputs("game"), cooked({"art/hut.obj", "--space", "opengl"}));
}

TEST_F(LoadOrCook, ReportsFaults) {
    const auto fault = [&](const std::string& source, const std::vector<CookSetting>& settings = {}) {
        const CookResult result = cook(root / source, root / "out", settings);
        EXPECT_FALSE(result || result.model || result.cooked);
        return result.messages;
    };
    EXPECT_THAT(fault("art/hut.obj", {{"spce", "gltf"}}), HasSubstr("did you mean \"space\"?"));
    EXPECT_THAT(fault("art/hut.obj", {{"scale", "big"}}), HasSubstr("scale: must be a positive number"));
    EXPECT_THAT(fault("nowhere/hut.obj"), HasSubstr("error[unreadable]"));
    write("art/hut.obj", "f 1 2 3\n");
    EXPECT_THAT(fault("art/hut.obj"), HasSubstr("hut.obj:1: error"));
    EXPECT_FALSE(has("out"));
}

TEST_F(LoadOrCook, ThreadsTakeTurns) {
    std::vector<std::future<CookResult>> calls(4);
    for (auto& call : calls) call = std::async(std::launch::async, [this] { return cook(root / "art/hut.obj"); });
    int cooks = 0;
    for (auto& call : calls) {
        const CookResult result = call.get();
        EXPECT_TRUE(result.model) << result.messages;
        cooks += result.cooked ? 1 : 0;
    }
    EXPECT_EQ(cooks, 1);
}

}  // namespace
}  // namespace kiln::test
