// Interrupted fades, layers, blend spaces and sets of clips.
#include <random>

#include "characters.hpp"
#include "kiln/assets.hpp"
#include "kiln/ik.hpp"
#include "mixing.hpp"
#include "runtime/count_allocations.hpp"
#include "scene/values.hpp"
#include "support/files.hpp"
#include "write/write.hpp"

namespace kiln::test {
namespace {

TEST_F(Mixing, AnInterruptedFadeGoesOnFromTheMixture) {
    player.play(still(0));
    player.fade_to(still(0.1F), 1);
    player.advance(0.4F);
    player.fade_to(still(-0.1F), 2);
    EXPECT_NEAR(shown(), 0.04, 1e-5);
    player.advance(0.5F);
    EXPECT_NEAR(shown(), 0.75 * 0.04 - 0.25 * 0.1, 1e-5);
}

TEST_F(Mixing, NoNumberOfInterruptionsMakesAJumpOrDelaysTheEnd) {
    for (const float offset : {0.0F, 0.1F, 0.03F, 0.08F, 0.01F}) still(offset);
    const std::string bytes =
        to_string(offline::write_bones(model, std::vector(character.animations.begin(), character.animations.end())));
    const auto bones = open<BoneTexture>(bytes);
    const JointMask half(model, 0.5F);
    Player baked, base;
    Layer layer(half);
    base.play(character.animations[0]);
    const auto values = [&] {
        std::vector<Matrix> palette(model.joints().size());
        bones.mix(baked.state(bones), palette);
        const float played = shown();
        base.sample(pose, {&layer});
        return glm::vec3(played, palette[0].x.w, pose.transforms()[0].translation.x);
    };
    const auto largest = [](glm::vec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); };
    const auto start = [&](std::size_t clip, float seconds) {
        player.fade_to(character.animations[clip], seconds);
        layer.fade_to(character.animations[clip], seconds);
        baked.fade_to(bones.clips()[clip], seconds);
    };
    const auto advance = [&](float seconds) {
        for (Player* one : {&player, &baked}) one->advance(seconds);
        layer.advance(seconds);
    };
    start(0, 0);
    for (int i = 0; i < 600; ++i) {
        const glm::vec3 before = values();
        if (random() % 12 == 0) start(random() % 5, 1);
        ASSERT_LT(largest(values() - before), 1e-6) << i;
        advance(0.02F);
        ASSERT_LT(largest(values() - before), 2.01 * 0.02 * 0.1) << "at most twice a plain fade's speed, " << i;
    }
    start(1, 1);
    advance(1);
    EXPECT_LT(largest(values() - glm::vec3(0.1F, 0.1F, 0.05F)), 1e-5);
}

TEST_F(Mixing, ALayerReplacesOnlyWhatItsMaskCovers) {
    JointMask mask = *JointMask::below(model, "J1");
    ASSERT_TRUE(mask.set_below("rig:J2", 0.5F));
    EXPECT_THAT(std::vector(mask.weights().begin(), mask.weights().end()), testing::ElementsAre(0, 1, 0.5, 0.5, 0));
    EXPECT_EQ(JointMask::below(model, "tail").error().subject, "tail");
    player.play(still(0.02F));
    Layer layer(mask);
    EXPECT_FALSE(layer.active());
    layer.fade_to(still(0.1F), 1);
    layer.advance(0.25F);
    EXPECT_NEAR(shown(0, {&layer}), 0.02, 1e-5);
    EXPECT_NEAR(shown(1, {&layer}), 0.04, 1e-5);
    EXPECT_NEAR(shown(2, {&layer}), 0.03, 1e-5);

    layer.advance(1);
    layer.fade_to(still(-0.1F), 1);
    layer.advance(0.25F);
    layer.set_weight(0.8F);
    EXPECT_NEAR(shown(1, {&layer}), 0.2 * 0.02 + 0.8 * 0.05, 1e-5);
    EXPECT_NEAR(shown(2, {&layer}), 0.6 * 0.02 + 0.4 * 0.05, 1e-5);
    layer.stop(0.5F);
    EXPECT_TRUE(layer.active());
    layer.advance(0.5F);
    EXPECT_FALSE(layer.active());
    EXPECT_NEAR(shown(1, {&layer}), 0.02, 1e-5);
}

TEST_F(Mixing, AOneShotFadesInAndOutByItself) {
    player.play(still(0));
    const Animation& clip = still(0.1F);
    for (const float speed : {1.0F, -1.0F}) {
        Layer layer;
        layer.set_speed(speed);
        layer.play_once(clip, 0.25F, 0.5F);
        for (const double expected : {0.05, 0.1, 0.1, 0.1, 0.075, 0.05, 0.025, 0.0}) {
            EXPECT_TRUE(layer.active());
            layer.advance(0.125F);
            EXPECT_NEAR(shown(3, {&layer}), expected, 1e-5);
        }
        EXPECT_TRUE(layer.finished() && !layer.active());
    }
}

TEST_F(Mixing, AdditiveClipsAddToWhatIsBeneathThem) {
    Layer flinch, cover;
    player.play(still(0.02F));
    flinch.play(additive(0.04F));
    flinch.set_weight(0.5F);
    cover.play(still(0.1F));
    EXPECT_NEAR(shown(3, {&flinch}), 0.04, 1e-5);
    EXPECT_NEAR(shown(3, {&cover, &flinch}), 0.12, 1e-5);
    EXPECT_NEAR(shown(3, {&flinch, &cover}), 0.1, 1e-5);
    player.play(additive(0.03F));
    EXPECT_NEAR(shown(), 0.03, 1e-5);
    EXPECT_NEAR(pose.transforms()[3].translation.y, 0.25, 1e-5) << "the rest pose is beneath a player";
}

TEST_F(Mixing, AnAdditiveClipOnItsOwnIsAddedToTheRestPose) {
    const Animation &whole = still(0.1F), &delta = additive(0.04F);
    const auto expect_joint = [&](double x) {
        EXPECT_NEAR(pose.transforms()[3].translation.x, x, 1e-5);
        EXPECT_NEAR(pose.transforms()[3].translation.y, 0.25, 1e-5);
    };
    for (const float weight : {0.0F, 0.25F, 1.0F}) {
        whole.sample(0, pose);
        delta.sample(0, pose, weight);
        expect_joint(0.1 * (1 - weight) + 0.04 * weight);
    }

    Character other(chain(3));
    Pose foreign(other.model);
    foreign.transforms()[0].translation.x = 5;
    EXPECT_FALSE(delta.sample(0, foreign));
    EXPECT_EQ(foreign.transforms()[0].translation.x, 5);

    player.play(other.add(sway(other.cooked)));
    player.fade_to(delta, 1);
    player.sample(pose);
    expect_joint(0.04);

    const std::array<Animation::Weighted, 2> both{{{&whole, 0, 1}, {&delta, 0, 1}}};
    EXPECT_FALSE(Animation::mix(both, pose.spans()));
    expect_joint(0.04);
}

TEST_F(Mixing, AnyTimePastTheEndFinishesAClipThatPlaysOnce) {
    const Animation& clip = still(0);
    player.play(clip, Repeat::once);
    player.advance(1e20F);
    EXPECT_TRUE(player.finished());
    player.seek(-HUGE_VALF);
    EXPECT_EQ(player.time(), 0);
    player.seek(HUGE_VALF);
    EXPECT_TRUE(player.finished());
}

TEST_F(Mixing, WhatBelongsToAnotherModelIsRefused) {
    Character other(chain(3));
    const Animation& foreign = other.add(sway(other.cooked));
    const JointMask mask(other.model);
    Layer masked(mask), playing;
    playing.play(foreign);
    player.play(still(0.1F));
    EXPECT_FALSE(player.sample(pose, {&masked}));
    EXPECT_FALSE(player.sample(pose, {&playing}));
    EXPECT_FALSE(playing.apply(pose));
    EXPECT_EQ(pose.transforms()[0].translation.x, 0);

    const Animation& own = character.animations[0];
    EXPECT_FALSE(BlendSpace::make({{own, 0}, {foreign, 1}}));
    EXPECT_FALSE(BlendSpace::make({{own, 0}, {additive(0), 1}}));
    EXPECT_FALSE(BlendSpace::make({{own, 1}, {own, 1}}));
    EXPECT_FALSE(BlendSpace::make({{own, NAN}}));
    EXPECT_FALSE(BlendSpace::make(std::span<const BlendSpace::Point>()));
    EXPECT_EQ(BlendSpace::make({{own, 0}}, "step").error().subject, "step");

    player.play(foreign);
    player.fade_to(own, 1);
    EXPECT_NEAR(shown(), 0.1, 1e-5) << "a fade from another model's clip is a cut";
}

TEST_F(Mixing, ALineOfClipsPlaysInStep) {
    const BlendSpace space =
        *BlendSpace::make({{add(ramp(0.2F, 0.1F, 2)), 5}, {still(-0.1F), 0}, {add(ramp(0, 0.1F)), 1}});
    player.set_position(2);
    player.play(space);
    EXPECT_FLOAT_EQ(player.duration(), 1.25F);
    player.advance(1.25F * 3.4F);
    EXPECT_NEAR(player.time(), 0.5, 1e-5);
    EXPECT_NEAR(shown(), 0.25 * 0.2 + 0.04, 1e-5);
    player.set_position(50);
    EXPECT_NEAR(shown(), 0.24, 1e-5);
    player.fade_to(character.animations[1], 1);
    player.set_position(0);
    player.advance(0.5F);
    EXPECT_NEAR(shown(), (0.2 + 0.065 - 0.1) / 2, 1e-5) << "the space that fades out keeps its position";
}

TEST_F(Mixing, TheWeightsInAPlaneGiveBackThePositionAndChangeSmoothly) {
    const Animation& clip = still(0);
    std::uniform_real_distribution<float> unit(-1, 1);
    std::vector<std::vector<BlendSpace::Point>> layouts(3);
    for (int i = 0; i < 9; ++i) {
        const int row = i / 3;
        const float angle = glm::radians(45.0F * static_cast<float>(i)), radius = i == 8 ? 0 : 1.6F;
        layouts[0].emplace_back(clip, i % 3 - 1, 180 * (row - 1));
        layouts[1].emplace_back(clip, radius * std::cos(angle), 180 * radius * std::sin(angle));
    }
    layouts[2] = layouts[0];
    for (int i = 0; i < 12; ++i) layouts[2].emplace_back(clip, unit(random), 180 * unit(random));
    for (const auto& points : layouts) {
        const BlendSpace space = *BlendSpace::make(points);
        const auto weights = [&](float x, float y) {
            std::vector<float> all(points.size());
            const BlendSpace::Mix mix = space.mix({x, 180 * y});
            for (std::size_t i = 0; i < 3; ++i) all[mix.points[i]] += mix.weights[i];
            return all;
        };
        for (std::size_t i = 0; i < points.size(); ++i) {
            EXPECT_NEAR(weights(points[i].position.x, points[i].position.y / 180)[i], 1, 1e-4);
        }
        for (int round = 0; round < 400; ++round) {
            const glm::vec2 at{2 * unit(random), 2 * unit(random)};
            const std::vector<float> here = weights(at.x, at.y), beside = weights(at.x + 1e-4F, at.y + 1e-4F);
            glm::vec3 sum(0);
            for (std::size_t i = 0; i < points.size(); ++i) {
                ASSERT_GE(here[i], 0);
                ASSERT_NEAR(here[i], beside[i], 0.02);
                sum += here[i] * glm::vec3(points[i].position.x, points[i].position.y / 180, 1);
            }
            const glm::vec2 inside = glm::clamp(at, -1.0F, 1.0F);
            ASSERT_NEAR(sum.z, 1, 1e-5);
            if (inside == at || &points != &layouts[1]) {
                ASSERT_THAT(glm::vec2(sum), IsNear(inside));
            }
        }
        EXPECT_NEAR(space.duration(space.mix({NAN, HUGE_VALF})), 1, 1e-5);
    }
}

TEST_F(Mixing, ASyncEventAlignsTheCyclesAndRootMotionIsTheirMean) {
    offline::CookedClip walk = travelling(1, 2), run = travelling(3, 1);
    walk.events = {{"step", 0.2F}};
    run.events = {{"step", 0.7F}};
    const BlendSpace space = *BlendSpace::make({{add(walk), 0}, {add(run), 1}}, "step");
    player.set_position(0.5F);
    player.play(space);
    EXPECT_NEAR(shown(), 0.01 * (0.1 + 0.7) / 2, 1e-5);
    EXPECT_NEAR(player.advance(0.6F).translation.z, ((0.25 - 0.01) + 3 * (1 - 0.49 + 0.01)) / 2, 1e-3);
    EXPECT_NEAR(shown(), 0.01 * (0.5 + 0.1) / 2, 1e-5);
    for (const int steps : {1, 7, 200, -1, -31}) {
        float distance = 0;
        for (int i = 0; i < std::abs(steps); ++i)
            distance += player.advance(4.5F / static_cast<float>(steps)).translation.z;
        EXPECT_NEAR(distance, steps > 0 ? 6 : -6, 1e-3) << steps;
    }
}

TEST_F(Mixing, RootMotionInInterruptedFadesDoesNotDependOnTheFrameRate) {
    for (const float speed : {1.0F, 2.0F, 3.0F, 4.0F, 5.0F}) {
        offline::CookedClip clip = travelling(0, 1);
        for (std::size_t i = 0; i < clip.frame_count; ++i) {
            clip.root_motion[i].translation.z = speed * static_cast<float>(clip.time_of(i));
        }
        add(clip);
    }
    const auto distance = [&](int steps) {
        float sum = 0;
        player.play(character.animations[4]);
        for (std::size_t i = 0; i < 8; ++i) {
            player.fade_to(character.animations[i % 5], 1);
            const float step = (i == 7 ? 2 : 0.4F) / static_cast<float>(steps);
            for (int k = 0; k < steps; ++k) sum += player.advance(step).translation.z;
        }
        return sum;
    };
    EXPECT_NEAR(distance(1), distance(100), 1e-3);
}

TEST_F(Mixing, AWholeFrameAllocatesNothing) {
    offline::CookedClip stepping = travelling(1, 1);
    stepping.events = {{"step", 0.5F}};
    const Animation &a = add(stepping), &b = still(0.1F), &delta = additive(0.01F);
    const BlendSpace space = *BlendSpace::make({{a, 0, 0}, {b, 1, 0}, {b, 0, 1}});
    const JointMask mask = *JointMask::below(model, "J2");
    const AimIk aim = *AimIk::bind(model, {"J2", "J3"});
    const TwoBoneIk limb = *TwoBoneIk::bind(model, "J0", "J1", "J3");
    int events = 0;
    const std::size_t before = allocation_count();
    Layer attack(mask), flinch;
    player.set_position(0.2F, 0.3F);
    for (int i = 0; i < 8; ++i) {
        player.fade_to(space, 2);
        attack.play_once(b, 1, 0.1F);
        flinch.fade_to(delta, 1);
        player.advance(0.6F, [&](const PlayedEvent&) { ++events; });
        attack.advance(0.6F);
        flinch.advance(0.6F);
        player.sample(pose, {&attack, &flinch});
        aim.solve(pose, {.target = {1, 1, 1}});
        limb.solve(pose, {.target = {0.3F, 0.5F, 0}});
    }
    EXPECT_EQ(allocation_count(), before);
    EXPECT_GE(events, 8);
}

TEST_F(Mixing, ASetOpensAModelsClipsAndFindsThemByName) {
    const TempFolder folder;
    std::map<std::string, std::string, std::less<>> files;
    for (const auto& [name, file] :
         {std::pair{"Walk", "걷기.kclip"}, {"Idle", "Idle.kclip"}, {"Idle", "Other.kclip"}}) {
        offline::CookedClip& clip =
            character.cooked.clips.emplace_back(ramp(0, 0.1F, static_cast<float>(files.size() + 1)));
        clip.name = name;
        clip.file = file;
        add(clip);
        files[file] = character.clip_bytes.back();
        write_file(folder / std::u8string(clip.file.begin(), clip.file.end()), files[file]);
    }
    character.cooked.clips.pop_back();
    write_file(folder / "Hero.kmesh", to_string(offline::write_model(character.cooked)));
    Assets assets;
    ASSERT_TRUE(assets.mount(folder.path()));
    const ModelAsset listing = *assets.model("Hero.kmesh");

    Result<ClipSet> opened = assets.clips(listing);
    ASSERT_TRUE(opened);
    const Animation* walk = opened->find("Walk");
    ClipSet clips = std::move(*opened);
    EXPECT_EQ(clips["Idle"].clip().duration(), 2);
    ASSERT_TRUE(assets.add_clip(clips, listing, "Other.kclip"));
    EXPECT_EQ(clips["Idle"].clip().duration(), 3);
    EXPECT_EQ(&clips["Walk"], walk);
    EXPECT_EQ(clips.find("Run"), nullptr);

    const Error missing = assets.clips(listing, {"Other.kclip", "Run.kclip"}).error();
    EXPECT_EQ(missing.code, ErrorCode::unreadable);
    EXPECT_EQ(missing.file, "Run.kclip");
    EXPECT_EQ(missing.subject, "");
    write_file(folder / "Idle.kclip", files["Idle.kclip"].substr(0, 100));
    EXPECT_EQ(assets.clips(listing).error().file, "Idle.kclip");
}

TEST_F(Mixing, ASetNamesTheFileAndTheJointThatDoNotFit) {
    const TempFolder folder;
    offline::Scene scene = chain(4);
    scene.nodes[3].parent = 1;
    Character other(std::move(scene));
    other.add(sway(other.cooked));
    write_file(folder / "Sway.kclip", other.clip_bytes.back());

    Assets assets;
    ASSERT_TRUE(assets.mount(folder.path()));
    const Result<ClipSet> opened = assets.clips({{}, model}, {"Sway.kclip"});
    ASSERT_FALSE(opened);
    EXPECT_EQ(opened.error().file, "Sway.kclip");
    EXPECT_EQ(opened.error().subject, "J3");
    EXPECT_THAT(opened.error().message, testing::HasSubstr("another parent"));
}

}  // namespace
}  // namespace kiln::test
