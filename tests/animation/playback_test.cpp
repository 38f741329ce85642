// The player, the bone texture, and what damage to their files can do.
#include <cstring>

#include "characters.hpp"
#include "runtime/count_allocations.hpp"
#include "write/write.hpp"

namespace kiln::test {
namespace {

/// Has a skin, a rigid part that turns, and a blend shape.
Scene robot() {
    Scene scene = chain(40, 0.05F);
    scene.nodes.push_back({"turret", 2, {.translation = {0.2F, 0, 0}}});
    add_mesh(scene, 41, {{0, 0, 0}, {0.1F, 0, 0}, {0, 0.1F, 0}}).targets.push_back({0, 1, {{1, {0, 0, 0.1F}}}});
    scene.morphs.push_back({"open", 41, 0});
    return scene;
}

class Playing : public testing::Test {
protected:
    /// Walks a quarter circle a second, with the motion extracted.
    offline::CookedClip curve() const {
        offline::CookedClip clip{clip_of(character.cooked, {0}, 1,
                                         [](std::uint32_t, float time, Trs& transform) {
                                             transform.rotation = turn(90 * time, {0, 1, 0});
                                             transform.translation +=
                                                 glm::vec3(1, 0, 0) + transform.rotation * glm::vec3(-1, 0, 0);
                                         }),
                                 "curve"};
        clip.weight_tracks.push_back({0, std::vector(clip.frame_count, 1.0F)});
        extract_root_motion(clip, offline::Body(character.cooked.nodes, Space::opengl), offline::RootMotion::extract);
        return clip;
    }

    std::string baked() const {
        return to_string(
            offline::write_bones(model, std::vector(character.animations.begin(), character.animations.end())));
    }

    Character character{robot()};
    const Model& model = character.model;
    const Animation& idle = character.add(sway(character.cooked, 2));
    const Animation& walk = character.add(curve());
    Player player;
    Pose pose{model};
};

TEST_F(Playing, NoTimeIsLostOverManySmallStepsAndLoops) {
    EXPECT_FALSE(player.sample(pose));
    player.play(idle);
    player.set_speed(1.5F);
    for (int i = 0; i < 100000; ++i) player.advance(0.007F);
    EXPECT_NEAR(player.time(), std::fmod(100000 * double{0.007F} * 1.5, 2), 1e-6);
    EXPECT_FALSE(player.finished());
    ASSERT_TRUE(player.sample(pose));
    EXPECT_EQ(gap(pose.palette(), posed(model, idle, player.time()).palette()), 0);
}

TEST_F(Playing, OnceStopsAtEitherEnd) {
    player.play(idle, Repeat::once);
    player.advance(1.9F);
    EXPECT_FALSE(player.finished());
    player.advance(1);
    EXPECT_TRUE(player.finished());
    EXPECT_EQ(player.time(), 2);
    player.set_speed(-1);
    player.advance(0.5F);
    EXPECT_EQ(player.time(), 1.5F);
    player.advance(NAN);
    player.advance(9);
    EXPECT_TRUE(player.finished());
    player.play(idle);
    player.advance(0.25F);
    EXPECT_EQ(player.time(), 1.75F);
    player.seek(4.5F);
    EXPECT_EQ(player.time(), 0.5F);
}

TEST_F(Playing, AFadeBlendsLocalPosesWhileBothClipsRun) {
    player.fade_to(idle, 5);
    EXPECT_EQ(player.fade(), 0) << "there is nothing to fade from";
    player.advance(0.5F);
    player.fade_to(walk, 0.4F);
    player.advance(0.1F);
    EXPECT_NEAR(player.fade(), 0.25, 1e-6);
    player.sample(pose);
    const Pose from = posed(model, idle, 0.6F);
    const Pose to = posed(model, walk, 0.1F);
    for (std::size_t i = 0; i < pose.transforms().size(); ++i) {
        const auto rotation = [i](const Pose& p) { return std::bit_cast<glm::vec4>(p.transforms()[i].rotation); };
        const glm::vec4 near_side = rotation(to) * glm::sign(glm::dot(rotation(from), rotation(to)));
        EXPECT_NEAR(std::abs(glm::dot(rotation(pose), glm::normalize(glm::mix(rotation(from), near_side, 0.25F)))), 1,
                    1e-6);
    }
    EXPECT_NEAR(pose.morph_weights()[0], 0.25, 1e-6);
    Pose mixed = from;
    ASSERT_TRUE(mixed.blend(to, 0.25F));
    mixed.update();
    EXPECT_LT(gap(mixed.palette(), pose.palette()), 2e-5);

    player.advance(0.5F);
    EXPECT_EQ(player.fade(), 0);
    EXPECT_NEAR(player.time(), 0.6, 1e-6);
}

TEST_F(Playing, RootMotionAddsUpAcrossLoopsAtAnyStep) {
    for (const int steps : {1, 2, 7, 300}) {
        player.play(walk);
        Matrix world;
        for (int i = 0; i < steps; ++i) world = world * to_matrix(player.advance(3.0F / static_cast<float>(steps)));
        EXPECT_LT(glm::distance(to_glm(transform_point(world, {})), glm::vec3(1, 0, -1)), 2e-3) << steps;
        player.set_speed(-1);
        world = world * to_matrix(player.advance(3));
        player.set_speed(1);
        EXPECT_LT(gap(world, glm::dmat4(1), 1), 2e-3) << steps;
    }
}

TEST_F(Playing, NothingAllocatesOnceItIsSetUp) {
    const std::string bytes = baked();
    std::vector<PosedVertex> vertices(1000);
    std::vector<Matrix> palette(model.joints().size());
    const std::size_t before = allocation_count();
    const auto texture = BoneTexture::open(std::as_bytes(std::span(bytes)));
    const auto clip = Clip::open(std::as_bytes(std::span(character.clip_bytes[0])));
    player.play(idle);
    player.fade_to(walk, 2);
    player.advance(1.3F);
    const bool sampled = player.sample(pose) && pose.matrix("turret");
    for (const Instance& instance : model.instances()) pose.deform(instance, vertices);
    texture->mix(player.state(*texture), palette);
    EXPECT_EQ(allocation_count(), before);
    EXPECT_TRUE(sampled && clip);
}

TEST_F(Playing, BoneTextureRowsAreTheSamplersPalettes) {
    const std::string bytes = baked();
    const auto texture = open<BoneTexture>(bytes);
    EXPECT_TRUE(texture.fits(model));
    EXPECT_FALSE(texture.fits(Character(chain(41)).model));
    EXPECT_EQ(texture.width(), 3 * 41);
    EXPECT_EQ(texture.height(), 61 + 31 + 1);
    EXPECT_EQ(texture.layers(), 1);
    ASSERT_EQ(texture.texels().size(), 16 * texture.width() * texture.height());
    const auto* rows = reinterpret_cast<const Matrix*>(texture.texels().data());
    for (const BakedClip& clip : texture.clips()) {
        for (std::uint32_t frame = 0; frame < clip.frame_count; ++frame) {
            const Pose expected = posed(model, character.animations[clip.index], static_cast<float>(frame / 30.0));
            ASSERT_EQ(gap({rows + (clip.first_row + frame) * 41, 41}, expected.palette()), 0);
        }
    }
}

TEST_F(Playing, TheShadersRecordAndItsMixOfFourRows) {
    const std::string bytes = baked();
    const auto texture = open<BoneTexture>(bytes);
    EXPECT_FALSE(texture.find_clip("run"));
    player.play(texture.clips()[0]);
    player.advance(0.5F);
    player.fade_to(texture.find_clip("curve").value_or(BakedClip{}), 0.1F);
    player.advance(0.025F);
    const BoneState state = player.state(texture);
    using testing::FieldsAre, testing::FloatNear;
    EXPECT_THAT(state.current, FieldsAre(0, 15, 16, FloatNear(0.75F, 1e-4F)));
    EXPECT_THAT(state.next, FieldsAre(1, 61, 62, FloatNear(0.75F, 1e-4F)));
    EXPECT_NEAR(state.fade, 0.25, 1e-6);

    std::vector<Matrix> palette(41);
    texture.mix({state.current, state.next, 0}, palette);
    const auto at = [&](float frame) { return posed(model, idle, frame / 30).palette()[40].y.w; };
    EXPECT_NEAR(palette[40].y.w, 0.25 * at(15) + 0.75 * at(16), 1e-5);
}

TEST(BoneTexture, AFadeGivesThePoseThatBlendingLocalTransformsGives) {
    Scene scene = chain(5);
    scene.nodes.push_back({"sword", 3, {.translation = {0.2F, 0, 0}}});
    scene.nodes.push_back({"hinge", 1, {.translation = {0, 0, 0.2F}}});
    scene.nodes.push_back({"door", 7, {.translation = {0.3F, 0.1F, 0}}});
    for (const std::uint32_t node : {6U, 8U}) add_mesh(scene, node, {{0, 0, 0}, {0.1F, 0, 0}, {0, 0.1F, 0}});
    std::ranges::reverse(scene.instances[0].skin);
    Character character(std::move(scene));
    for (const float degrees : {0.0F, 90.0F, -170.0F}) {
        character.add(clip_of(character.cooked, {0, 1, 2, 3, 4, 6, 7}, 1, [=](std::uint32_t node, float, Trs& t) {
            t.rotation = turn(degrees, {1, static_cast<float>(node % 3), 0.3F});
            t.translation.z = degrees / 1000;
            if (node == 2) t.scale = glm::vec3(-1, 1, 1) * (1 + degrees / 500);
        }));
    }
    const std::vector animations(character.animations.begin(), character.animations.end());
    const std::string bytes = to_string(offline::write_bones(character.model, animations));
    const auto texture = open<BoneTexture>(bytes);
    std::vector<Matrix> palette(character.model.joints().size());
    for (std::uint32_t clip = 0; clip < 3; ++clip) {
        for (const float fade : {0.01F, 0.5F, 0.8F, 1.0F}) {
            Pose pose = posed(character.model, animations[clip], 0);
            animations[(clip + 1) % 3].sample(0, pose, fade);
            pose.update();
            texture.mix({texture.frames(clip, 0), texture.frames((clip + 1) % 3, 0), fade}, palette);
            EXPECT_LT(gap(palette, pose.palette()), 2e-5) << clip << " at " << fade;
        }
    }
}

TEST(BoneTexture, AFadeFromAScaleOfZeroStaysBetweenItsEnds) {
    Character character(chain(3));
    for (const float scale : {0.0F, 1.0F}) {
        character.add(clip_of(character.cooked, {1}, 1, [=](std::uint32_t, float, Trs& t) { t.scale *= scale; }));
    }
    const std::vector animations(character.animations.begin(), character.animations.end());
    const std::string bytes = to_string(offline::write_bones(character.model, animations));
    const auto texture = open<BoneTexture>(bytes);
    std::vector<Matrix> palette(3);
    texture.mix({texture.frames(0, 0), texture.frames(1, 0), 0.5F}, palette);
    EXPECT_THAT(to_glm(transform_point(palette[2], {0, 1, 0})), IsNear(glm::vec3(0, 0.75F, 0)));
}

TEST(BoneTexture, LongClipSetsGoOnInFurtherLayers) {
    Character character(chain(1));
    const Animation& animation = character.add(
        clip_of(character.cooked, {0}, 600, [](std::uint32_t, float time, Trs& t) { t.translation.x = time / 600; }));
    const std::string bytes = to_string(offline::write_bones(character.model, {&animation, 1}));
    const auto texture = open<BoneTexture>(bytes);
    EXPECT_EQ(texture.layers(), 2);
    EXPECT_EQ(texture.height(), 9001);
    Matrix matrix;
    texture.mix({.current = texture.frames(0, 450)}, {&matrix, 1});
    EXPECT_NEAR(matrix.x.w, 0.75, 1e-4);
}

/// Calls use(view) on every version of the file with one byte or word changed that still opens. The sanitizers and
/// the library's assertions are what would catch a stray read.
template <class View, class Use>
void expect_damage_is_contained(const std::string& file, const Use& use) {
    const auto bytes = std::as_bytes(std::span(file));
    for (std::size_t size = 0; size < bytes.size(); ++size) ASSERT_FALSE(View::open(bytes.first(size)));
    std::size_t opened = 0, refused = 0;
    for (std::size_t at = 0; at < file.size(); at += 4) {
        std::uint32_t word = 0;
        std::memcpy(&word, &file[at], 4);
        for (const std::uint32_t value :
             {word ^ 1, word ^ 32, word + 0x100, word ^ 0x10000, word - 1, ~word, word ^ 0x7F800000U}) {
            std::vector<std::byte> changed(bytes.begin(), bytes.end());
            std::memcpy(&changed[at], &value, 4);
            ASSERT_FALSE(verify(changed));
            const Result<View> view = View::open(changed);
            if (view) use(*view);
            ++(view ? opened : refused);
        }
    }
    EXPECT_GT(opened, 0);
    EXPECT_GT(refused, 0);
}

TEST(Damage, ToASkinnedModelAClipOrABoneTextureIsRefusedOrHarmless) {
    Scene scene = chain(2);
    scene.morphs.push_back({"m", 2, 0.5F});
    scene.meshes[0].targets.push_back({0, 1, {{1, {0, 0, 0.1F}}}});
    Character character(std::move(scene));
    offline::CookedClip source{sway(character.cooked, 0.1)};
    source.weight_tracks.push_back({0, {0, 1, 0.5F, 0}});
    source.root_motion = source.tracks[0].frames;
    const Animation& good = character.add(source);

    const auto play = [](const Model& model, const Clip& clip) {
        Pose pose(model);
        Player player;
        const Result<Animation> animation = Animation::bind(model, clip);
        if (animation) {
            player.play(*animation);
            player.fade_to(*animation, 1, Repeat::once);
            player.advance(0.3F);
            EXPECT_TRUE(player.sample(pose));
        }
        for (const Instance& instance : model.instances()) {
            std::vector<PosedVertex> vertices(model.meshes()[instance.mesh].vertex_count);
            EXPECT_TRUE(pose.deform(instance, vertices));
        }
    };
    expect_damage_is_contained<Model>(character.bytes, [&](const Model& model) { play(model, good.clip()); });
    expect_damage_is_contained<Clip>(character.clip_bytes[0], [&](const Clip& clip) { play(character.model, clip); });
    expect_damage_is_contained<BoneTexture>(to_string(offline::write_bones(character.model, {&good, 1})),
                                            [](const BoneTexture& texture) {
                                                const BoneFrames frames = texture.frames(5, 1e9F);
                                                ASSERT_LT(frames.next_row, texture.height() * texture.layers());
                                                std::vector<Matrix> palette(texture.width() / 3);
                                                EXPECT_TRUE(texture.mix({frames, frames, 0.5F}, palette));
                                            });
}

}  // namespace
}  // namespace kiln::test
