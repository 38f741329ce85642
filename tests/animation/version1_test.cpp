// Files of format version 1 must open and pose in every later release. Never write them anew.
//
// The model is an arm of two joints, 1 m apart along Y, with a triangle skinned to each and a rigid one on the second.
// In the clip's one second the arm travels 2 m along X, which is extracted, the elbow turns 90 degrees about Z, and the
// morph, which moves a corner of the rigid triangle 1 m along Z, goes from 0 to 1.
#include "characters.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using testing::UnorderedElementsAre;

MATCHER_P3(IsAt, x, y, z, "") {
    return glm::distance(to_glm(arg.position), glm::vec3(x, y, z)) < 2e-4F;
}

std::string stored(const char* name) {
    std::string bytes = read_file(in_repository("tests/animation/version1") / name);
    EXPECT_TRUE(verify(std::as_bytes(std::span(bytes))));
    return bytes;
}

TEST(Version1, OpensAndPoses) {
    const std::string model_bytes = stored("arm.kmesh"), clip_bytes = stored("arm.kclip"),
                      bones_bytes = stored("arm.kbones");
    const auto model = open<Model>(model_bytes);
    const Material material = model.materials()[model.instances()[0].materials[0]];
    EXPECT_EQ(material.name, "강철");
    EXPECT_EQ(material.diffuse.y, 0.5F);
    EXPECT_EQ(material.textures[0].path, "textures/steel.png");

    const Result<Animation> animation = Animation::bind(model, open<Clip>(clip_bytes));
    ASSERT_TRUE(animation);
    EXPECT_NEAR(animation->clip().root_motion(0, 0.5F).translation.x, 1, 1e-4);
    const Pose pose = posed(model, *animation, 1);
    std::vector<PosedVertex> skinned(6), rigid(3);
    pose.deform(model.instances()[0], skinned);
    pose.deform(model.instances()[1], rigid);
    EXPECT_THAT(skinned, UnorderedElementsAre(IsAt(0.5, 1, 0), IsAt(0, 1.9, 0), IsAt(0, 1.1, 0.3), IsAt(0, 2.5, 0),
                                              IsAt(-0.9, 2, 0), IsAt(-0.1, 2, 0.3)));
    EXPECT_THAT(rigid, UnorderedElementsAre(IsAt(0, 2, 0), IsAt(0, 3, 1), IsAt(-1, 2, 0)));

    const auto bones = open<BoneTexture>(bones_bytes);
    ASSERT_TRUE(bones.fits(model));
    std::vector<Matrix> palette(model.joints().size());
    bones.mix({.current = bones.frames(0, 1)}, palette);
    EXPECT_LT(gap(palette, pose.palette()), 1e-5);
}

}  // namespace
}  // namespace kiln::test
