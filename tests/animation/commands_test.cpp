// The sample character through the command line.
#include <sstream>

#include "characters.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Robot : public testing::Test {
protected:
    Outcome kiln(const std::vector<std::string>& arguments, int status = 0) const {
        Outcome outcome = run_kiln(root.path(), arguments);
        EXPECT_EQ(outcome.status, status) << outcome;
        return outcome;
    }

    std::vector<std::string> cooked(const std::string& folder) const {
        std::vector<std::string> files = list_files(root / folder);
        std::erase_if(files, [](const std::string& file) { return file.find('/') != std::string::npos; });
        return files;
    }

    nlohmann::json info(const std::string& file) const { return kiln({"info", file, "--json"}).json(); }

    /// The box around what `kiln export` writes.
    offline::Box exported(const std::string& model, const std::string& clip, const std::string& time) const {
        kiln({"export", model, "-o", "posed.obj", "--clip", clip, "--time", time});
        std::istringstream text(read_file(root / "posed.obj"));
        offline::Box box;
        glm::vec3 point;
        for (std::string word; text >> word;) {
            if (word == "v" && text >> point.x >> point.y >> point.z) box.add(point);
        }
        return box;
    }

    static float distance(const offline::Box& a, const offline::Box& b) {
        return std::max(glm::distance(a.lower, b.lower), glm::distance(a.upper, b.upper));
    }

    TempFolder root;
    const std::string robot = in_repository("samples/robot/Robot.fbx");
    const std::string wave = in_repository("samples/robot/Wave.fbx");
};

TEST_F(Robot, CooksWithNoOptionsAndItsSeparateClipPlaysOnIt) {
    EXPECT_EQ(kiln({"convert", robot, wave, "-o", "out"}).err, "");
    EXPECT_THAT(cooked("out"),
                ElementsAre("Robot.kmesh", "Robot.xml", "Robot@Idle.kclip", "Robot@Walk.kclip", "Wave@Wave.kclip"));
    const nlohmann::json model = info("out/Robot.kmesh");
    EXPECT_EQ(model["clips"][1], (nlohmann::json{{"name", "Walk"}, {"path", "Robot@Walk.kclip"}}));
    EXPECT_EQ(model["morphs"][0]["name"], "Blink");
    const nlohmann::json clip = info("out/Wave@Wave.kclip");
    EXPECT_EQ(clip["take"], "Take 001");
    EXPECT_EQ(clip["frames"], 61);
    EXPECT_EQ(clip["duration"], 2);
    EXPECT_LE(clip["error"], 1e-4);
    EXPECT_EQ(info(wave)["clips"][0]["name"], "Wave");
    EXPECT_THAT(kiln({"info", robot}).out, HasSubstr("Walk: 1 s, 31 frames"));

    const offline::Box waving = exported("out/Robot.kmesh", "out/Wave@Wave.kclip", "1");
    EXPECT_GT(distance(waving, exported("out/Robot.kmesh", "Idle", "1")), 0.03);
    for (const std::string& way : {std::string("Wave"), wave}) {
        EXPECT_LT(distance(exported("out/Robot.kmesh", way, "1"), waving), 1e-3);
    }
    EXPECT_LT(distance(exported(robot, "Walk", "9"), exported("out/Robot.kmesh", "Walk", "1")), 1e-6)
        << "time is clamped";
    EXPECT_THAT(kiln({"export", "out/Robot.kmesh", "-o", "x.obj", "--clip", "Run"}, 1).err, HasSubstr("Idle, Walk"));
}

TEST_F(Robot, ASkeletonGivesOnlyClipsInItsOwnSpaceAndUnit) {
    kiln({"convert", robot, "-o", "model", "--space", "d3d-z-up", "--units", "cm"});
    EXPECT_EQ(kiln({"convert", wave, robot, "-o", "clips", "--skeleton", "model/Robot.kmesh"}).err, "");
    EXPECT_THAT(cooked("clips"), ElementsAre("Robot@Idle.kclip", "Robot@Walk.kclip", "Wave@Wave.kclip"));
    EXPECT_LT(distance(exported("model/Robot.kmesh", "clips/Wave@Wave.kclip", "0.7"), exported(robot, wave, "0.7")),
              1e-3);

    kiln({"convert", wave, "-o", "plain", "--skeleton", robot});
    EXPECT_THAT(cooked("plain"), ElementsAre("Wave@Wave.kclip"));
    EXPECT_THAT(kiln({"export", "model/Robot.kmesh", "-o", "x.obj", "--clip", "plain/Wave@Wave.kclip"}, 1).err,
                HasSubstr("does not fit"));
}

TEST_F(Robot, AWrongSkeletonIsNamedAndNothingIsWritten) {
    const std::string house = in_repository("samples/house/House.obj");
    kiln({"convert", robot, "-o", "model", "--scale", "100"});
    const auto refusal = [&](const std::string& source, const std::string& skeleton, const char* space = "d3d") {
        return kiln({"convert", source, "-o", "out", "--skeleton", skeleton, "--space", space}, 1).err;
    };
    EXPECT_THAT(refusal(wave, "model/Robot.kmesh", "gltf"), HasSubstr("--space"));
    EXPECT_THAT(refusal(wave, house), HasSubstr("skeleton-mismatch"));
    EXPECT_THAT(refusal(wave, "model/Robot@Idle.kclip"), HasSubstr("no mesh"));
    EXPECT_THAT(refusal(wave, "Lost.kmesh"), HasSubstr("Lost.kmesh: error[unreadable]"));
    EXPECT_THAT(refusal(house, robot), HasSubstr("no animation"));
    EXPECT_TRUE(cooked("out").empty());
}

TEST_F(Robot, ASkeletonNeedsNoMeshButABoneTextureDoes) {
    kiln({"convert", robot, "-o", "out", "--skeleton", wave});
    EXPECT_LT(distance(exported(robot, "out/Robot@Walk.kclip", "0.4"), exported(robot, robot + "@Walk", "0.4")), 1e-3);
    kiln({"convert", robot, "-o", "classic", "--skeleton", wave, "--format", "classic"});
    EXPECT_THAT(cooked("classic"), testing::Contains("Robot.clip"));
    EXPECT_THAT(kiln({"convert", robot, "-o", "bones", "--skeleton", wave, "--bone-texture"}, 1).err,
                HasSubstr("no mesh"));
}

TEST_F(Robot, InfoShowsHowTheJointsMatch) {
    const nlohmann::json match = kiln({"info", wave, "--skeleton", robot, "--json"}).json();
    EXPECT_EQ(match["match"], "exact");
    EXPECT_EQ(match["unused"], nlohmann::json::array());
    ASSERT_GT(match["joints"].size(), 5);
    const std::string joint = match["joints"][1]["name"], source = match["joints"][1]["sources"][0];
    EXPECT_THAT(kiln({"info", wave, "--skeleton", robot, "--joint-map", source + "=" + joint}).out,
                testing::ContainsRegex(joint + " +" + source + " +map"));
}

TEST_F(Robot, AClipFollowsTheSizeOfItsSkeleton) {
    kiln({"convert", robot, "-o", "model", "--scale", "100"});
    EXPECT_EQ(kiln({"convert", wave, "-o", "out", "--skeleton", "model/Robot.kmesh"}).err, "");
    const offline::Box own = exported(robot, wave, "0.7");
    EXPECT_LT(
        distance(exported("model/Robot.kmesh", "out/Wave@Wave.kclip", "0.7"), {own.lower * 100.0F, own.upper * 100.0F}),
        0.05);
}

TEST_F(Robot, RootMotionRateAndErrorFollowTheirFlags) {
    for (const char* mode : {"keep", "in-place", "extract"})
        kiln({"convert", robot, "-o", mode, "--root-motion", mode});
    const offline::Box kept = exported("keep/Robot.kmesh", "Walk", "1");
    EXPECT_NEAR(kept.upper.z - exported("in-place/Robot.kmesh", "Walk", "1").upper.z, 1.2, 1e-3);
    EXPECT_LT(distance(exported("extract/Robot.kmesh", "Walk", "1"), kept), 1e-3);
    EXPECT_EQ(info("extract/Robot@Walk.kclip")["root_motion"], true);

    kiln({"convert", robot, "-o", "out", "--fps", "12", "--clip-error", "5", "--only", "clips"});
    EXPECT_THAT(cooked("out"), ElementsAre("Robot@Idle.kclip", "Robot@Walk.kclip"));
    const nlohmann::json clip = info("out/Robot@Walk.kclip");
    EXPECT_EQ(clip["frames"], 13);
    EXPECT_GT(clip["error"], 1e-4);
    EXPECT_LE(clip["error"], 5e-3);
    for (const char* flag : {"--fps", "--influences", "--clip-error"})
        kiln({"convert", robot, "-o", "out", flag, "0"}, 2);
}

TEST_F(Robot, TheBoneTextureHoldsItsOwnClipsAndSeparateOnesHoweverTheyAreNamed) {
    kiln({"convert", robot, wave, "-o", "a", "--bone-texture"});
    kiln({"convert", wave, robot, "-o", "b", "--bone-texture", "--skeleton", robot});
    kiln({"convert", robot, "-o", "c"});
    kiln({"convert", wave, "-o", "c", "--bone-texture", "--skeleton", "c/Robot.kmesh"});
    for (const std::string folder : {"a", "b", "c"}) {
        const nlohmann::json bones = info(folder + "/Robot.kbones");
        EXPECT_EQ(bones["height"], 61 + 31 + 61 + 1);
        EXPECT_EQ(bones["clips"][2]["name"], "Wave");
        const std::string model = read_file(root / folder / "Robot.kmesh");
        EXPECT_TRUE(open<BoneTexture>(read_file(root / folder / "Robot.kbones")).fits(open<Model>(model)));
    }
    EXPECT_THAT(kiln({"convert", wave, "-o", "d", "--bone-texture"}, 1).err, HasSubstr("needs a model"));
}

TEST_F(Robot, TheBytesDoNotDependOnThreadsAndDamageIsNoticed) {
    for (const char* jobs : {"1", "4"}) kiln({"convert", robot, wave, "-o", jobs, "-j", jobs, "--bone-texture"});
    for (const std::string& name : cooked("1")) {
        std::string bytes = read_file(root / "1" / name);
        EXPECT_TRUE(bytes == read_file(root / "4" / name)) << name;
        bytes[bytes.size() / 2] ^= 1;
        write_file(root / name, bytes);
        kiln({"info", name}, 1);
    }
}

}  // namespace
}  // namespace kiln::test
