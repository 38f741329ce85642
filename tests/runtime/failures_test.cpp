// A failure that the caller tests is a value. A failure that the caller ignores stops the program.
#include <gmock/gmock.h>

#include "kiln/player.hpp"
#include "upgrade/cooked.hpp"

namespace kiln::test {
namespace {

class FailuresDeathTest : public testing::Test {
protected:
    const std::string arm_file = read_file(first_release("project/data/Arm.kmesh"));
    const std::string sign_file = read_file(first_release("project/data/Sign.kmesh"));
    const std::string clip_file = read_file(first_release("project/data/Arm@Bend.kclip"));
    const std::string bones_file = read_file(first_release("project/data/Arm.kbones"));
    const Model arm = open_view<Model>(arm_file);
    const Animation bend = value_of(Animation::bind(arm, open_view<Clip>(clip_file)));
    const BoneTexture bones = open_view<BoneTexture>(bones_file);
    Pose arm_pose{arm};
    Pose sign_pose{open_view<Model>(sign_file)};
    Player player;
};

template <class Call>
void expect_failure(ErrorCode code, const char* message, const Call& call) {
    SCOPED_TRACE(message);
    EXPECT_FALSE(call());
    EXPECT_EQ(call().error().code, code);
    EXPECT_DEATH(call(), std::string("kiln: a failure was ignored: .*") + message);
}

TEST_F(FailuresDeathTest, APoseOfAnotherModel) {
    player.play(bend);
    expect_failure(ErrorCode::mismatch, "another model", [&] { return bend.sample(1, sign_pose); });
    expect_failure(ErrorCode::mismatch, "another model", [&] { return player.sample(sign_pose); });
    expect_failure(ErrorCode::mismatch, "Pose::blend", [&] { return sign_pose.blend(arm_pose, 0.5F); });

    std::vector<PosedVertex> vertices(100);
    Instance foreign = arm.instances()[0];
    foreign.mesh = 1;
    expect_failure(ErrorCode::mismatch, "Pose::deform", [&] { return sign_pose.deform(foreign, vertices); });
}

TEST_F(FailuresDeathTest, AShortSpanIsLeftUnwritten) {
    std::vector<PosedVertex> vertices(arm.meshes()[arm.instances()[0].mesh].vertex_count - 1, {.position = {7, 7, 7}});
    expect_failure(ErrorCode::no_room, "Pose::deform", [&] { return arm_pose.deform(arm.instances()[0], vertices); });
    EXPECT_EQ(vertices[0].position.x, 7);

    std::vector<Matrix> matrices(arm.joints().size() - 1, {.x = {7, 7, 7, 7}});
    expect_failure(ErrorCode::no_room, "BoneTexture::mix", [&] { return bones.mix({}, matrices); });
    expect_failure(ErrorCode::no_room, "to_model_space", [&] { return arm.to_model_space(arm.rest_pose(), matrices); });
    EXPECT_EQ(matrices[0].x.x, 7);

    const Mesh flag = arm.meshes()[arm.meshes()[0].targets.empty() ? 1 : 0];
    std::vector<float> one{7};
    expect_failure(ErrorCode::no_room, "for each target", [&] { return flag.target_weights(one, {}); });
    expect_failure(ErrorCode::no_room, "for each morph", [&] { return flag.target_weights({}, one); });
    EXPECT_EQ(one[0], 7);
}

TEST_F(FailuresDeathTest, SuccessAndAnIdlePlayerNeedNoTest) {
    player.sample(arm_pose);
    EXPECT_FALSE(player.sample(arm_pose));
    player.play(bend);
    player.seek(1);
    player.sample(arm_pose);
    EXPECT_NEAR(arm_pose.morph_weights()[0], 1, 1e-3);
}

TEST_F(FailuresDeathTest, AMovedStatusMustStillBeTested) {
    const auto moved = [&] {
        Status first = bend.sample(0, sign_pose);
        Status second = std::move(first);
        return second;
    };
    expect_failure(ErrorCode::mismatch, "another model", moved);
    const auto overwritten = [&] {
        Status status = bend.sample(0, sign_pose);
        status = bend.sample(0, arm_pose);
    };
    EXPECT_DEATH(overwritten(), "a failure was ignored");
}

TEST_F(FailuresDeathTest, DereferencingAnErrorPrintsItsMessage) {
    const Result<Model> model = Model::open(bytes_of(clip_file));
    EXPECT_DEATH(static_cast<void>(*model), "dereferenced: a cooked file of another kind");
    EXPECT_DEATH(model->nodes(), "dereferenced: a cooked file of another kind");
    const Result<int> named = Error{.message = "no fit", .subject = "Hips", .file = "Run.kclip"};
    EXPECT_DEATH(static_cast<void>(*named), "dereferenced: Run.kclip: Hips: no fit");
}

TEST_F(FailuresDeathTest, AnIndexOutOfRangeStopsTheProgram) {
    const Mesh mesh = arm.meshes()[0];
    EXPECT_DEATH(arm.nodes()[arm.nodes().size()], "out of range");
    EXPECT_DEATH(mesh.index(mesh.index_count), "Mesh::index");
    EXPECT_DEATH(mesh.read(mesh.layout[0], mesh.vertex_count), "Mesh::read");
    EXPECT_DEATH(arm_pose.mirrored({.joint = 100}), "Pose::mirrored");
}

}  // namespace
}  // namespace kiln::test
