// [[clip]], from kiln.toml to the cooked files. The robot idles for 2 s, and walks 1.2 m in 1 s.
#include <array>
#include <sstream>

#include "builds.hpp"

namespace kiln::test {
namespace {

class ClipRules : public Builds {
protected:
    ClipRules() {
        erase("art/hut.obj");
        add_sample("robot/Robot.fbx", "art/Robot.fbx");
    }

    /// Cooks the clips alone, which is quicker.
    Outcome with(const std::string& rules) const {
        write("art/kiln.toml", "only = ['clips']\n" + rules);
        return kiln({"build", "art", "-o", "out"});
    }

    nlohmann::json clip(const std::string& name) const { return info("out/" + name + ".kclip"); }
};

TEST_F(ClipRules, RenameSplitTrimLoopAndMark) {
    const Outcome outcome = with(R"(
[[clip]]
match = "idle"
split = { In = [0, 1], Out = ["30f", "end"], Spare = [0, 0] }
error = 5
[[clip]]
match = "Spare"
skip = true
[[clip]]
match = "Out"
trim = [0.25, 0.75]
loop = true
events = { sigh = ["end", 0.1], blink = "6f" }
[[clip]]
match = "Walk"
name = "March/Fast"
[[clip]]
match = "March*"
root-motion = "extract"
foot-plants = { step = "rightfoot" }
)");
    ASSERT_EQ(outcome.status, 0) << outcome;
    ASSERT_THAT(output_names(), ElementsAre("Robot@In.kclip", StartsWith("Robot@March"), "Robot@Out.kclip"));
    const nlohmann::json in = clip("Robot@In"), out = clip("Robot@Out"), march = info("out/" + output_names()[1]);
    EXPECT_EQ(in["frames"], 31);
    EXPECT_EQ(in["loops"], false);
    EXPECT_GT(in["error"], 1e-4);
    EXPECT_EQ(out["duration"], 0.5);
    EXPECT_EQ(out["loops"], true);
    EXPECT_EQ(out["events"].dump(),
              R"([{"name":"sigh","time":0.1},{"name":"blink","time":0.2},{"name":"sigh","time":0.5}])");

    EXPECT_EQ(march["name"], "March/Fast");
    EXPECT_LE(march["error"], 1e-4);
    EXPECT_EQ(march["root_joint"], "Hips");
    EXPECT_NEAR(march["distance"].get<double>(), 1.2, 1e-3);
    EXPECT_NEAR(march["speed"].get<double>(), 1.2, 1e-3);
    EXPECT_EQ(march["turn"], 0);
    ASSERT_EQ(march["events"].size(), 1U);
    EXPECT_NEAR(march["events"][0]["time"].get<double>(), 0.5, 0.04);
    EXPECT_THAT(
        kiln({"info", "out/" + output_names()[1]}).out,
        AllOf(HasSubstr("root motion from Hips: 1.200 m at 1.200 m/s, turns 0.0 degrees"), HasSubstr(" s: step")));
}

TEST_F(ClipRules, InfoGivesTheTravelInEveryMode) {
    for (const auto& [mode, words] :
         {std::pair("keep", "travels in its pose"), {"in-place", "in place, with motion dropped from Hips"}}) {
        ASSERT_EQ(with(std::string("root-motion = '") + mode + "'").status, 0);
        EXPECT_NEAR(clip("Robot@Walk")["speed"].get<double>(), 1.2, 1e-3);
        EXPECT_EQ(clip("Robot@Idle")["speed"], 0);
        EXPECT_THAT(kiln({"info", "out/Robot@Walk.kclip"}).out,
                    HasSubstr(std::string(words) + ": 1.200 m at 1.200 m/s, turns 0.0 degrees"));
    }
}

TEST_F(ClipRules, SwappingTheRulesOfAClipsTwoNamesCooksItAgain) {
    const std::string old_name = "[[clip]]\nmatch = 'Walk'\nname = 'March'\nloop = true\n";
    const std::string new_name = "[[clip]]\nmatch = 'March'\nloop = false\n";
    ASSERT_EQ(with(old_name + new_name).status, 0);
    EXPECT_EQ(clip("Robot@March")["loops"], false);
    ASSERT_EQ(with(new_name + old_name).status, 0);
    EXPECT_EQ(clip("Robot@March")["loops"], true);
}

TEST_F(ClipRules, ABoneTextureSaysThatItLeavesOutAnAdditiveClip) {
    write("art/kiln.toml", "bone-texture = true\n[[clip]]\nmatch = 'Walk'\nadditive = true\n");
    EXPECT_THAT(kiln({"build", "art", "-o", "out"}),
                Exits(0, HasSubstr("leaves out clip \"Walk\", which is additive")));
}

TEST_F(ClipRules, ABaseMayBeLeftOutOrBeInAnotherSource) {
    add_sample("robot/Wave.fbx", "art/Wave.fbx");
    add_sample("robot/Wave.fbx", "art/.base/Pose.fbx");
    const std::string rules = R"(
[[clip]]
match = "Idle"
skip = true
[[clip]]
match = "Walk"
additive = { clip = "Idle", time = 0 }
[[clip]]
files = "Wave.fbx"
additive = { file = ".base/Pose.fbx" }
)";
    ASSERT_EQ(with(rules).status, 0);
    EXPECT_EQ(clip("Robot@Walk")["additive"], true);
    EXPECT_THAT(clip("Wave@Wave")["tracks"], IsEmpty()) << "it differs from itself in nothing";
    const std::string same = read("out/Wave@Wave.kclip");

    add_sample("robot/Robot.fbx", "art/.base/Pose.fbx");
    EXPECT_THAT(with(rules).err, HasSubstr(".base/Pose.fbx has several clips"));
    EXPECT_EQ(read("out/Wave@Wave.kclip"), same);
}

TEST_F(ClipRules, AnAdditiveClipIsExportedOnTopOfTheRestPose) {
    write("art/kiln.toml", "[[clip]]\nmatch = 'Walk'\nadditive = true\n");
    rebuilt();
    const auto first_vertex = [&](const Arguments& more) {
        Arguments arguments{"export", "out/Robot.kmesh", "-o", "posed.obj"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        EXPECT_EQ(kiln(arguments).status, 0);
        const std::string text = read("posed.obj");
        std::array<double, 3> point{};
        std::istringstream(text.substr(text.find("\nv ") + 3, 100)) >> point[0] >> point[1] >> point[2];
        return point;
    };
    const std::array<double, 3> rest = first_vertex({});
    EXPECT_THAT(first_vertex({"--clip", "Walk"}), testing::Pointwise(testing::DoubleNear(2e-4), rest));
    EXPECT_NEAR(first_vertex({"--clip", "Walk", "--time", "1"})[2], rest[2] + 1.2, 1e-3);
}

TEST_F(ClipRules, ABoneTextureFollowsTheRulesOfEverySourceInIt) {
    add_sample("robot/Wave.fbx", "art/Wave.fbx");
    const auto baked = [&](const std::string& idle, const std::string& wave) {
        write("art/kiln.toml",
              "[[asset]]\nfiles = 'Wave.fbx'\nskeleton = 'Robot.fbx'\nbone-texture = true\n"
              "[[clip]]\nfiles = 'Robot.fbx'\nmatch = 'Idle'\nname = '" +
                  idle +
                  "'\n"
                  "[[clip]]\nmatch = 'Walk'\nadditive = true\n[[clip]]\nmatch = 'Wave'\nname = '" +
                  wave + "'\n");
        rebuilt();
        const nlohmann::json texture = info("out/Robot.kbones");
        Names names;
        for (const nlohmann::json& one : texture["clips"]) names.push_back(one["name"]);
        return names;
    };
    EXPECT_THAT(baked("Rest", "Hello"), ElementsAre("Rest", "Hello"));
    EXPECT_THAT(baked("Wait", "Hello"), ElementsAre("Wait", "Hello"));
    EXPECT_FALSE(has("out/Robot@Rest.kclip"));
}

TEST_F(ClipRules, ClassicClipsAreEditedButHoldOnlyWholePoses) {
    const std::string classic = "format = 'classic'\n[[clip]]\nmatch = 'Walk'\n";
    const Outcome outcome = with(classic + "split = { A = [0, 0.5], B = [0.5, 1] }\nevents = { hit = 0 }");
    EXPECT_THAT(outcome, Exits(0, HasSubstr("classic clips have no events")));
    EXPECT_THAT(output_names(), ElementsAre("Robot.clip", "Robot@A.clip", "Robot@B.clip"));
    EXPECT_THAT(with(classic + "root-motion = 'extract'"), Exits(1, HasSubstr("\"Walk\" has extracted root motion")));
}

TEST_F(ClipRules, ARuleThatDoesNotFitItsClipSaysWhere) {
    erase("art/Robot.fbx");
    add_sample("robot/Wave.fbx", "art/Wave.fbx");
    const std::pair<const char*, const char*> mistakes[] = {
        {"trim = [0, 99]", "trim: for clip \"Wave\" of art/Wave.fbx, 99 s is past the end"},
        {"trim = [1, 0.5]", "the range ends at 0.5 s, before it starts at 1 s"},
        {"trim = 1", "trim: a range must be two times"},
        {"events = { hit = '999f' }", "frame 999 is past the end"},
        {"events = { hit = -1 }", "a time must be seconds from 0"},
        {"root-joint = 'Hisp'", "did you mean \"Hips\"?"},
        {"root-yaw = true", "must be one of \"keep\", \"in-place\", \"extract\""},
        {"additive = { clip = 'Wav' }", "the source has no clip \"Wav\""},
        {"additive = { file = 'Gone.fbx' }", "Gone.fbx: "},
        {"split = { a = [0, 1], A = [0, 1] }", "two clips of art/Wave.fbx would be called"},
    };
    for (const auto& [rule, message] : mistakes) {
        EXPECT_THAT(with(std::string("[[clip]]\n") + rule),
                    Exits(1, AllOf(HasSubstr("kiln.toml:3: error"), HasSubstr(message))));
    }
}

}  // namespace
}  // namespace kiln::test
