// Interrupted fades, layers, blend spaces and sets of clips.
#include <random>

#include "characters.hpp"
#include "kiln/clip_set.hpp"
#include "kiln/ik.hpp"
#include "runtime/count_allocations.hpp"
#include "scene/values.hpp"
#include "support/files.hpp"
#include "write/write.hpp"

namespace kiln::test {
namespace {

class Mixing : public testing::Test {
protected:
    /// Moves every joint along X, to `offset + slope * phase`. Translations blend linearly, so they show the weights.
    offline::CookedClip ramp(float offset, float slope = 0, float duration = 1) const {
        return {clip_of(character.cooked, {0, 1, 2, 3}, duration,
                        [=](std::uint32_t, float time, Trs& t) { t.translation.x = offset + slope * time / duration; }),
                "clip"};
    }

    const Animation& add(const offline::CookedClip& clip) { return character.add(clip, 1e-6); }
    const Animation& still(float offset) { return add(ramp(offset)); }

    const Animation& additive(float offset) {
        offline::CookedClip clip = ramp(0);
        for (offline::SampledTrack& track : clip.tracks) track.frames.assign(clip.frame_count, {{offset, 0, 0}});
        std::vector<Trs>& reference = clip.additive.emplace().transforms;
        for (const offline::SceneNode& node : character.cooked.nodes) reference.push_back(node.rest);
        return add(clip);
    }

    offline::CookedClip travelling(float distance, float duration) const {
        offline::CookedClip clip = ramp(0, 0.01F, duration);
        for (std::size_t i = 0; i < clip.frame_count; ++i) {
            const float phase = static_cast<float>(clip.time_of(i)) / duration;
            clip.root_motion.push_back({{0, 0, distance * phase * phase}});
        }
        return clip;
    }

    float shown(std::size_t joint = 3, std::initializer_list<const Layer*> layers = {}) {
        EXPECT_TRUE(player.sample(pose, layers));
        return pose.transforms()[joint].translation.x;
    }

    Character character{chain(4)};
    const Model& model = character.model;
    Player player;
    Pose pose{model};
    std::mt19937 random{7};
};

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
    const std::string bytes = to_string(offline::write_model(character.cooked));
    const auto listing = open<Model>(bytes);

    Result<ClipSet> opened = ClipSet::open(listing, folder.path());
    ASSERT_TRUE(opened);
    const Animation* walk = opened->find("Walk");
    ClipSet clips = std::move(*opened);
    EXPECT_EQ(clips["Idle"].clip().duration(), 2);
    ASSERT_TRUE(clips.add_file(folder / "Other.kclip"));
    EXPECT_EQ(clips["Idle"].clip().duration(), 3);
    EXPECT_EQ(&clips["Walk"], walk);
    EXPECT_EQ(clips.find("Run"), nullptr);

    const Error missing = ClipSet::open(listing, folder.path(), {"Other.kclip", "Run.kclip"}).error();
    EXPECT_EQ(missing.code, ErrorCode::unreadable);
    EXPECT_EQ(missing.file, "Run.kclip");
    EXPECT_EQ(missing.subject, "");
    const auto read = [&](std::string_view path) { return std::as_bytes(std::span(files.find(path)->second)); };
    EXPECT_EQ(ClipSet::load(listing, read)->animations().size(), 2);
    files["Idle.kclip"].resize(100);
    EXPECT_EQ(ClipSet::load(listing, read).error().file, "Idle.kclip");
}

TEST_F(Mixing, ASetNamesTheFileAndTheJointThatDoNotFit) {
    const TempFolder folder;
    offline::Scene scene = chain(4);
    scene.nodes[3].parent = 1;
    Character other(std::move(scene));
    other.add(sway(other.cooked));
    write_file(folder / "Sway.kclip", other.clip_bytes.back());

    const Result<ClipSet> opened = ClipSet::open(model, folder.path(), {"Sway.kclip"});
    ASSERT_FALSE(opened);
    EXPECT_EQ(opened.error().file, "Sway.kclip");
    EXPECT_EQ(opened.error().subject, "J3");
    EXPECT_THAT(opened.error().message, testing::HasSubstr("another parent"));
}

// ---- Events.

/// Times are whole ticks, which floats hold exactly.
constexpr float tick = 1.0F / 32;

/// Plays a tick at a time, and notes each event that it lands on.
struct SlowClip {
    int length;
    std::vector<int> events;
    bool loops = true;
    int at = 0;
    int direction = 0;

    void step(int sign, std::vector<int>& reached) {
        const auto land = [&] {
            std::ranges::copy_if(events, std::back_inserter(reached), [&](int e) { return e == at; });
        };
        const int last = std::exchange(direction, sign);
        if (loops && sign < 0 && at == 0) {
            at = length;
            if (last <= 0) land();
        } else if (last == 0) {
            land();
        }
        if (at + sign < 0 || at + sign > length) return;
        at += sign;
        land();
        if (loops && at == length) {
            at = 0;
            land();
        }
    }
};

class Events : public Mixing {
protected:
    const Animation& with_events(int length, const std::vector<std::pair<std::string, int>>& events) {
        offline::CookedClip clip = ramp(0, 0, static_cast<float>(length) * tick);
        for (const auto& [name, at] : events) clip.events.push_back({name, static_cast<float>(at) * tick});
        return add(clip);
    }

    std::string names(float seconds) {
        std::string all;
        player.advance(seconds, [&](const PlayedEvent& event) { all += event.name; });
        return all;
    }
};

TEST_F(Events, MatchASlowModelAcrossLoopsFadesLargeStepsAndReversals) {
    const std::vector<SlowClip> models{{8, {0, 3, 3, 8}}, {16, {1, 15}}, {4, {4}}, {32, {0, 7, 20}}};
    std::deque<BlendSpace> spaces;
    for (const SlowClip& slow : models) {
        std::vector<std::pair<std::string, int>> events;
        events.reserve(slow.events.size());
        for (const int at : slow.events) events.emplace_back("event", at);
        const Animation& clip = with_events(slow.length, events);
        spaces.push_back(*BlendSpace::make({{clip, 0}, {clip, 1}}));
    }
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    std::vector<SlowClip> playing;  // The oldest first.
    int fade_left = 0, sign = 1;
    std::size_t total = 0;
    player.set_position(0.5F);
    for (int round = 0; round < 6000; ++round) {
        if (below(4) == 0) player.set_speed(static_cast<float>(sign = -sign));
        if (playing.empty() || (below(5) == 0 && playing.size() < 4)) {
            const std::size_t index = random() % models.size();
            fade_left = playing.empty() ? 0 : below(3) * 16;
            if (fade_left == 0) playing.clear();
            SlowClip& next = playing.emplace_back(models[index]);
            next.loops = below(3) != 0;
            next.at = !next.loops && sign < 0 ? next.length : 0;
            player.fade_to(below(2) == 0 ? Player::Cue(spaces[index]) : Player::Cue(character.animations[index]),
                           static_cast<float>(fade_left) * tick, next.loops ? Repeat::loop : Repeat::once);
        } else if (below(20) == 0) {
            SlowClip& current = playing.back();
            current.at = below(static_cast<unsigned>(current.length));
            current.direction = 0;
            player.seek(static_cast<float>(current.at) * tick);
        }
        const int ticks = 1 + below(below(10) == 0 ? 100 : 4);
        std::vector<int> expected, reported;
        for (SlowClip& slow : playing) {
            const int life = &slow == &playing.back() ? ticks : std::min(ticks, fade_left);
            for (int i = 0; i < life; ++i) slow.step(sign, expected);
            // A clip that is on its start as its fade ends is on its end as well.
            if (life < ticks && sign < 0 && slow.loops && slow.at == 0 && slow.events.back() == slow.length) {
                expected.push_back(slow.length);
            }
        }
        fade_left -= ticks;
        if (fade_left <= 0) playing.erase(playing.begin(), playing.end() - 1);
        EXPECT_EQ(names(0), "");
        player.advance(static_cast<float>(ticks) * tick,
                       [&](const PlayedEvent& event) { reported.push_back(static_cast<int>(event.time / tick)); });
        ASSERT_EQ(reported, expected) << "round " << round;
        total += reported.size();
    }
    EXPECT_GT(total, 5000);
}

TEST_F(Events, ComeOnceACycleAtStepsThatFloatsRound) {
    player.play(with_events(11, {{"a", 0}, {"b", 5}, {"c", 11}}));
    std::string all;
    for (int steps = 3; steps < 13; ++steps) {
        for (int i = 0; i < 2000; ++i) all += names(11 * tick / static_cast<float>(steps));
    }
    ASSERT_GT(all.size(), 9000);
    for (std::size_t i = 0; i < all.size(); ++i) ASSERT_EQ(all[i], "abc"[i % 3]) << i;
}

TEST_F(Events, ComeOnceACycleHoweverABlendSpacesPositionMoves) {
    const BlendSpace space = *BlendSpace::make(
        {{with_events(32, {{"L", 4}, {"R", 18}}), 0}, {with_events(16, {{"L", 5}, {"R", 14}}), 1}, {still(0), 9}});
    player.play(space);
    std::string all;
    std::size_t cycles = 0;
    while (cycles < 100) {
        player.set_position(static_cast<float>(random() % 100) / 99);
        const float before = player.time();
        all += names(0.03F);
        cycles += player.time() < before ? 1U : 0U;
    }
    ASSERT_EQ(all.size(), 200);
    for (std::size_t i = 0; i < all.size(); ++i) ASSERT_EQ(all[i], "LR"[i % 2]) << i;

    player.set_position(7);
    std::vector<float> weights;
    player.advance(player.duration(), [&](const PlayedEvent& event) { weights.push_back(event.weight); });
    EXPECT_THAT(weights, testing::ElementsAre(0.25F, 0.25F));
    player.set_position(9);
    EXPECT_EQ(names(5), "");
}

TEST_F(Events, ComeOnceFromEveryClipThatShowsWhenMoreStartThanAPlayerMixes) {
    std::map<const Animation*, int> reported, shown_at_event;
    std::vector<const Animation*> clips;
    for (std::uint32_t i = 0; i < 12; ++i) {
        // Each clip has a scale of its own, which shows the clip's weight.
        offline::CookedClip clip{clip_of(character.cooked, {0, 1, 2, 3}, 1, [=](std::uint32_t node, float, Trs& t) {
            t.scale[static_cast<int>(i % 3)] = node == i / 3 ? 2 : 1;
        })};
        clip.events.push_back({"hit", static_cast<float>(1 + i * 5 % 12) * tick});
        clips.push_back(&add(clip));
    }
    for (std::size_t step = 0; step < 40; ++step) {
        if (step % 2 == 0 && step < 24) player.fade_to(*clips[step / 2], 0.5F, Repeat::once);
        std::map<const Animation*, float> weights;
        player.advance(tick, [&](const PlayedEvent& event) {
            ++reported[event.animation];
            weights[event.animation] = event.weight;
        });
        player.sample(pose);
        for (std::size_t i = 0; i < clips.size(); ++i) {
            if (step + 1 != 2 * i + 1 + i * 5 % 12) continue;
            const float weight = offline::loaded(pose.transforms()[i / 3]).scale[static_cast<int>(i % 3)] - 1;
            EXPECT_NEAR(weights[clips[i]], weight, 1e-4) << i;
            if (weight > 1e-4F) ++shown_at_event[clips[i]];
        }
    }
    EXPECT_GE(shown_at_event.size(), 6);
    for (const auto& [clip, count] : shown_at_event) EXPECT_EQ(reported[clip], count);
    EXPECT_THAT(reported, testing::Each(testing::Pair(testing::_, 1)));
}

TEST_F(Events, AreAsLightAsAOneShotThatIsFadingOut) {
    Layer layer;
    layer.play_once(with_events(32, {{"in", 4}, {"full", 12}, {"out", 28}}), 0.25F, 0.5F);
    std::vector<float> weights;
    layer.advance(1, [&](const PlayedEvent& event) { weights.push_back(event.weight); });
    EXPECT_THAT(weights, testing::ElementsAre(0.5F, 1, 0.25F));
}

TEST_F(Events, TellTheirWeightAndMayStartAnotherClip) {
    const Animation &first = with_events(32, {{"old", 8}, {"late", 20}}),
                    &second = with_events(32, {{"new", 4}, {"next", 9}});
    player.play(first);
    player.fade_to(second, 0.5F);
    std::vector<PlayedEvent> events;
    player.advance(0.9F, [&](const PlayedEvent& event) {
        events.push_back(event);
        player.play(first);
    });
    using testing::FieldsAre;
    EXPECT_THAT(events, testing::ElementsAre(FieldsAre("old", &first, 0.25F, 0.5F, true),
                                             FieldsAre("new", &second, 0.125F, 0.25F, false),
                                             FieldsAre("next", &second, 9 * tick, 18 * tick, false)));
    EXPECT_EQ(player.time(), 0);
}

}  // namespace
}  // namespace kiln::test
