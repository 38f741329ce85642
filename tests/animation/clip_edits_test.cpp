// Root motion, loops, cuts, additive clips and foot plants, on a figure whose hips and feet go where a test says.
#include <gmock/gmock.h>

#include "characters.hpp"

namespace kiln::test {
namespace {

using offline::CookedClip;
using offline::RootMotion;
using testing::ElementsAre;
using testing::FloatNear;
using testing::IsEmpty;

/// In model space.
struct Stance {
    glm::vec3 hips{0, 1, 0};
    float yaw = 0, pitch = 0;
    glm::vec3 left{0.2F, 0.1F, 0}, right{-0.2F, 0.1F, 0};
    glm::vec3 root{0};

    Stance& shift(const glm::vec3& step) {
        for (glm::vec3* point : {&hips, &left, &right}) *point += step;
        return *this;
    }
    Stance& spin(float degrees) {
        yaw += degrees;
        for (glm::vec3* point : {&hips, &left, &right}) *point = turn(degrees, {0, 1, 0}) * *point;
        return *this;
    }
};

float swing_of(float cycles) {
    return std::sin(2 * glm::pi<float>() * cycles);
}

/// A stride of 1.5 m a second. The left foot comes down at 0.2 s and the right at 0.7 s, each for 0.6 s.
Stance walking(float time) {
    const auto foot = [&](float x, float lands) {
        const float cycles = std::floor(time - lands), swing = std::max(0.0F, (time - lands - cycles - 0.6F) / 0.4F);
        return glm::vec3(x, 0.1F + 0.15F * swing_of(swing / 2), 1.5F * (cycles + lands + 0.3F + swing));
    };
    return {{0.05F * swing_of(time), 1 + 0.03F * swing_of(2 * time), 1.5F * time + 0.04F * swing_of(2 * time)},
            12 * swing_of(time),
            0,
            foot(0.2F, 0.2F),
            foot(-0.2F, 0.7F)};
}

class Figure : public testing::Test {
protected:
    enum JointIndex : std::uint32_t { root, hips, spine, head, left_thigh, left_foot = 6, right_thigh, right_foot = 9 };

    Figure() {
        const Trs rise{.translation = {0, 0.3F, 0.05F}}, drop{.translation = {0, -0.45F, 0}};
        scene.nodes = {{"Root"},
                       {"Hips", root, {.translation = {0, 1, 0}}},
                       {"Spine", hips, rise},
                       {"Head", spine, rise},
                       {"ThighL", hips, {.translation = {0.2F, 0, 0}}},
                       {"ShinL", left_thigh, drop},
                       {"FootL", left_thigh + 1, drop},
                       {"ThighR", hips, {.translation = {-0.2F, 0, 0}}},
                       {"ShinR", right_thigh, drop},
                       {"FootR", right_thigh + 1, drop}};
    }

    CookedClip acting(double duration, const std::function<Stance(float)>& act) const {
        return {clip_of(
            scene, {root, hips, left_foot, right_foot}, duration, [&](std::uint32_t node, float time, Trs& local) {
                const Stance stance = act(time);
                const glm::quat facing = turn(stance.yaw, {0, 1, 0}) * turn(stance.pitch, {1, 0, 0});
                if (node == root) local.translation = stance.root;
                if (node == hips) local = {stance.hips - stance.root, facing};
                if (node < left_foot) return;
                local.translation =
                    glm::conjugate(facing) * ((node == left_foot ? stance.left : stance.right) - stance.hips) -
                    glm::vec3(node == left_foot ? 0.2F : -0.2F, -0.45F, 0);
            })};
    }

    offline::Body body() const { return {scene.nodes, Space::opengl}; }

    glm::vec3 place(const offline::RawClip& clip, std::uint32_t node, std::size_t frame) const {
        return matrices_at(scene.nodes, clip, frame)[node][3];
    }

    /// Checks that the motion and the remaining pose give back the source.
    CookedClip extracted(const CookedClip& source,
                         const offline::RootMotionOptions& options = RootMotion::extract) const {
        CookedClip clip = source;
        extract_root_motion(clip, body(), options);
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            const Trs motion = clip.root_motion.empty() ? Trs() : clip.root_motion[frame];
            for (const std::uint32_t node : {head, left_foot, right_foot}) {
                const glm::vec3 played = motion.translation + motion.rotation * place(clip, node, frame);
                EXPECT_LT(glm::distance(played, place(source, node, frame)), 1e-5) << node << " on frame " << frame;
            }
        }
        return clip;
    }

    std::vector<std::vector<float>> plants(const CookedClip& clip) const {
        const offline::Body figure = body();
        return find_foot_plants(clip, figure, figure.feet);
    }

    Scene scene;
};

TEST_F(Figure, WhatIsNoTravelIsLeftAloneByBothModes) {
    const std::map<std::string, std::function<Stance(float)>> acts{
        {"lunge",
         [](float t) {
             return Stance{{0, 1, 0.4F * swing_of(t / 2)}, 50 * swing_of(t / 2)};
         }},
        {"whole spin", [](float t) { return Stance().spin(360 * t); }},
        {"twist over planted feet", [](float t) { return Stance{.yaw = 70 * t}; }},
        {"sit down",
         [](float t) {
             return Stance{{0, 1 - 0.4F * t, -0.5F * t}};
         }},
        {"fall over",
         [](float t) {
             return Stance{{0, 1 - 0.9F * t, 0.8F * t}, 30 * t, 90 * t}.shift({0, 0, 0.1F * t});
         }},
        {"treadmill",
         [](float t) {
             return walking(t).shift({0, 0, -1.5F * t});
         }},
        {"walk there and back",
         [](float t) {
             return Stance().shift({2 * swing_of(t / 2), 0, 0});
         }},
    };
    for (const auto& [name, act] : acts) {
        for (const RootMotion mode : {RootMotion::extract, RootMotion::in_place}) {
            const CookedClip clip = extracted(acting(1, act), mode);
            EXPECT_THAT(clip.root_motion, IsEmpty()) << name;
            EXPECT_EQ(clip.root_joint, "") << name;
        }
    }
}

TEST_F(Figure, AWalkGoesStraightAtOneSpeedWhateverItsFeetAreCalled) {
    for (const char* name : {"Foot", "Bone"}) {
        scene.nodes[left_foot].name = scene.nodes[right_foot].name = name;
        const CookedClip clip = extracted(acting(2, walking));
        EXPECT_EQ(clip.root_joint, "Hips");
        for (std::size_t frame = 0; frame <= 60; ++frame) {
            EXPECT_LT(glm::distance(clip.root_motion.at(frame).translation,
                                    glm::vec3(0, 0, 0.05 * static_cast<double>(frame))),
                      1e-5);
            EXPECT_EQ(clip.root_motion[frame].rotation, Trs().rotation);
        }
    }
}

TEST_F(Figure, AShortStepCountsThoughItEndsInAnotherStance) {
    const CookedClip clip = extracted(acting(1, [](float t) {
        return Stance{.hips = {0, 1 - 0.05F * t, 0.25F * t},
                      .pitch = 30 * t,
                      .left = {0.2F, 0.1F, 0.6F * glm::smoothstep(0.0F, 0.5F, t)},
                      .right = {-0.2F, 0.1F, 0.18F * glm::smoothstep(0.5F, 1.0F, t)}};
    }));
    EXPECT_LT(glm::distance(clip.root_motion.at(30).translation, glm::vec3(0, 0, 0.25F)), 1e-5);
}

TEST_F(Figure, AWalkHasItsSpeedOverTheGroundAndOnTheSpot) {
    const offline::ClipTravel ahead = measure_travel(acting(2, walking), body());
    EXPECT_NEAR(ahead.distance, 3, 1e-4);
    EXPECT_NEAR(ahead.speed, 1.5, 1e-4);
    const offline::ClipTravel on_spot = measure_travel(acting(2,
                                                              [](float t) {
                                                                  return walking(t).shift({0, 0, -1.5F * t});
                                                              }),
                                                       body());
    EXPECT_EQ(on_spot.distance, 0);
    EXPECT_NEAR(on_spot.speed, 1.5, 1e-3);
    const CookedClip lunge = acting(1, [](float t) { return Stance().shift({0, 0, std::min(t, 1.5F - 1.5F * t)}); });
    EXPECT_EQ(measure_travel(lunge, body()).speed, 0) << "its feet slide there and back";
    EXPECT_NEAR(measure_travel(acting(1, [](float t) { return Stance().spin(90 * t); }), body()).turn,
                glm::half_pi<float>(), 1e-4);
}

TEST_F(Figure, TheTravelOfHoursOfOneTrackIsNotMeasured) {
    CookedClip clip{{.duration = 5000, .frame_count = 150001}};
    clip.tracks.push_back({root, std::vector<Trs>(clip.frame_count)});
    clip.tracks[0].frames.back().translation.z = 1;
    EXPECT_EQ(measure_travel(clip, body()).distance, 0);
}

TEST_F(Figure, InPlaceAFootStaysPlantedWhileTheGameMovesAtTheClipsSpeed) {
    CookedClip clip = acting(1, walking);
    extract_root_motion(clip, body(), RootMotion::in_place);
    for (std::size_t frame = 7; frame < 24; ++frame) {
        const glm::vec3 moved(0, 0, 1.5 * clip.time_of(frame));
        EXPECT_LT(glm::distance(place(clip, left_foot, frame) + moved, walking(0.5F).left), 1e-5) << frame;
    }
}

TEST_F(Figure, NothingTravelsWhileItStandsBeforeAndAfterALeap) {
    const CookedClip clip = extracted(acting(3, [](float t) {
        return Stance{{0.1F * swing_of(t), 1, 0}}.shift({0, 0, 2 * glm::smoothstep(1.0F, 2.0F, t)});
    }));
    EXPECT_LT(glm::length(clip.root_motion.at(29).translation), 1e-5);
    EXPECT_LT(glm::distance(clip.root_motion.at(61).translation, glm::vec3(0, 0, 2)), 1e-5);
}

TEST_F(Figure, TheMotionFollowsAWalkRoundACorner) {
    const CookedClip clip = extracted(acting(4, [](float t) {
        return Stance{.yaw = 12 * swing_of(t)}.shift({3, 0, 0}).spin(45 * t);
    }));
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        EXPECT_LT(glm::distance(place(clip, hips, frame), glm::vec3(3, 1, 0)), 0.1) << frame;
    }
    EXPECT_LT(glm::length(clip.root_motion.at(45).rotation - turn(67.5F, {0, 1, 0})), 1e-5);
}

TEST_F(Figure, ARootThatCarriesTheTravelIsFollowedExactly) {
    const CookedClip clip = extracted(acting(1, [](float t) {
        return Stance{.hips = {0.3F * t, 1, 0}, .yaw = 20 * t, .root = {t * t, 0, 0}}.shift({t * t, 0, 0});
    }));
    EXPECT_EQ(clip.root_joint, "Root");
    EXPECT_LT(glm::distance(clip.root_motion.at(15).translation, glm::vec3(0.25F, 0, 0)), 1e-6);
    EXPECT_EQ(clip.root_motion.back().rotation, Trs().rotation);
}

TEST_F(Figure, HipsThatTravelOverATremblingRootLoseTheTravelThemselves) {
    const CookedClip clip = extracted(acting(1, [](float t) {
        Stance stance = walking(t);
        stance.root.x = 0.01F * swing_of(t);
        return stance;
    }));
    EXPECT_EQ(clip.root_joint, "Hips");
    EXPECT_LT(glm::length(place(clip, root, 30)), 1e-6);
}

TEST_F(Figure, TravelYawAndHeightAreChosenApartAndANamedJointIsFollowedExactly) {
    const CookedClip source = acting(1, [](float t) {
        return Stance().spin(90 * t).shift({2 * t, swing_of(t / 2), 0});
    });
    offline::RootMotionOptions options;
    options.height = RootMotion::extract;
    EXPECT_LT(glm::distance(extracted(source, options).root_motion.at(15).translation, glm::vec3(0, 1, 0)), 1e-5);
    options = RootMotion::extract;
    options.travel = RootMotion::keep;
    const Trs turned = extracted(source, options).root_motion.at(30);
    EXPECT_LT(glm::length(turned.translation) + glm::length(turned.rotation - turn(90, {0, 1, 0})), 1e-5);

    options = RootMotion::extract;
    options.joint = hips;
    EXPECT_NEAR(extracted(acting(1, walking), options).root_motion.at(5).translation.x, walking(5.0F / 30).hips.x,
                1e-5);
}

TEST_F(Figure, ALoopEndsInItsFirstPoseAndStillTravels) {
    CookedClip clip = acting(1, [](float t) {
        Stance stance = walking(t);
        stance.hips.y += 0.05F * t;
        stance.pitch = 8 * t;
        return stance;
    });
    clip.weight_tracks.push_back({0, std::vector(31, 0.0F)});
    clip.weight_tracks[0].frames.back() = 0.3F;
    close_loop(clip, body());
    EXPECT_TRUE(clip.loops);
    for (const std::uint32_t node : {hips, head, left_foot}) {
        EXPECT_LT(glm::distance(place(clip, node, 30), place(clip, node, 0) + glm::vec3(0, 0, 1.5F)), 1e-5);
    }
    EXPECT_LT(glm::distance(place(clip, hips, 12), walking(0.4F).hips), 1e-5) << "the drift is gone throughout";
    EXPECT_EQ(clip.weight_tracks[0].frames.back(), 0);
}

TEST_F(Figure, ALoopThatClimbsKeepsClimbing) {
    CookedClip clip = acting(1, [](float t) { return walking(t).shift({0, 0.6F * t, 0}); });
    close_loop(clip, body());
    EXPECT_LT(glm::distance(place(clip, head, 30), place(clip, head, 0) + glm::vec3(0, 0.6F, 1.5F)), 1e-5);
}

TEST_F(Figure, FeetArePlantedAtTheSameTimesOverTheGroundAndOnTheSpot) {
    const auto about = [](float time) { return FloatNear(time, 0.034F); };
    for (const float belt : {0.0F, 1.5F}) {
        EXPECT_THAT(plants(acting(2,
                                  [&](float t) {
                                      return walking(t).shift({0, 0, -belt * t});
                                  })),
                    ElementsAre(ElementsAre(about(0.2F), about(1.2F)), ElementsAre(about(0.7F), about(1.7F))));
    }
    EXPECT_THAT(plants(acting(1, [](float t) { return walking(t + 0.2F); })),
                ElementsAre(ElementsAre(0), ElementsAre(about(0.5F))));
    EXPECT_THAT(plants(acting(1, [](float t) { return Stance{.yaw = 40 * swing_of(t)}; })),
                ElementsAre(IsEmpty(), IsEmpty()));
}

TEST(ClipCuts, APartPlaysAsThatStretchOfTheWhole) {
    Character character(chain(3));
    const offline::RawClip source = sway(character.cooked);
    const Animation& whole = character.add(source, 1e-6);
    for (const auto& [from, to] :
         {std::pair(0.2F, 0.7F), {0.2F, 0.71F}, {0.21F, 0.95F}, {0.45F, 0.45F}, {1.0F, 1.0F}}) {
        const Animation& part = character.add(cut_clip(source, from, to), 1e-6);
        EXPECT_NEAR(part.clip().duration(), to - from, 1e-6);
        for (const float share : {0.0F, 0.03F, 0.5F, 0.99F, 1.0F}) {
            const float time = share * (to - from);
            EXPECT_LT(gap(posed(character.model, part, time).matrices(),
                          posed(character.model, whole, from + time).matrices()),
                      1e-4)
                << from << " + " << time;
        }
    }
    EXPECT_THAT(cut_clip(source, 0.333, 0.667).times, IsEmpty()) << "rounded times mean frames";
}

TEST(ClipCuts, StepsStayStepsAndOneAtACutBelongsToTheLaterPart) {
    offline::RawClip source{.duration = 9, .frame_count = 4, .times = {0, offline::just_before(8), 8, 9}};
    source.weight_tracks.push_back({0, {0, 0, 1, 1}});
    source.visibility_tracks.push_back({0, true, {2, 8}});
    EXPECT_THAT(cut_clip(source, 0, 8).weight_tracks[0].frames, ElementsAre(0, 0));
    EXPECT_THAT(cut_clip(source, 8, 9).weight_tracks[0].frames, ElementsAre(1, 1));
    const offline::RawClip across = cut_clip(source, 7.5, 9);
    EXPECT_THAT(across.times, ElementsAre(0, offline::just_before(0.5F), 0.5F, 1.5F));
    EXPECT_FALSE(across.visibility_tracks[0].starts_visible);
    EXPECT_THAT(across.visibility_tracks[0].toggles, ElementsAre(0.5F));
}

TEST(AdditiveClips, AddedToItsBaseAClipGivesBackItsSource) {
    Character character(chain(3));
    const offline::RawClip source = clip_of(character.cooked, {1}, 1, [](std::uint32_t, float time, Trs& local) {
        local = {{time, 0.25F, 0}, turn(50 * time, {1, 2, 3}), glm::vec3(1 + time)};
    });
    const offline::RawClip base = sway(character.cooked, 2);
    CookedClip difference{source, "difference"};
    make_additive(difference, base, character.cooked);
    const Animation &under = character.add(base, 1e-6), &over = character.add(difference, 1e-6);
    for (const std::size_t frame : {0U, 10U, 30U}) {
        const auto time = static_cast<float>(source.time_of(frame));
        std::vector<Transform> locals(character.cooked.nodes.size());
        ASSERT_TRUE(under.sample(2 * time, PoseSpans{.transforms = locals}));
        ASSERT_TRUE(over.add(time, PoseSpans{.transforms = locals}));
        const Matrix tip = to_matrix(locals[0]) * to_matrix(locals[1]) * to_matrix(locals[2]);
        EXPECT_LT(gap(tip, matrices_at(character.cooked.nodes, source, frame)[2], 1), 1e-4);
    }
}

}  // namespace
}  // namespace kiln::test
