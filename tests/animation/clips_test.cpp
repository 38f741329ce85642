// Compression, root motion and names.
#include "characters.hpp"

namespace kiln::test {
namespace {

using offline::RootMotion;
using testing::ElementsAre;
using testing::IsEmpty;

float time_of(const offline::RawClip& clip, std::size_t frame) {
    return static_cast<float>(clip.time_of(frame));
}

/// The farthest that any vertex is, on any frame, from where the uncompressed clip has it.
double vertex_error(const Character& character, const offline::RawClip& clip, const Animation& animation) {
    const offline::CookedMesh& mesh = character.cooked.meshes[0];
    double worst = 0;
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        const std::vector<glm::dmat4> exact = matrices_at(character.cooked.nodes, clip, frame);
        const auto vertices = character.vertices(posed(character.model, animation, time_of(clip, frame)));
        const Matrix world = to_matrix(animation.clip().root_motion(0, time_of(clip, frame)));
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const offline::SkinJoint& joint = character.cooked.joints[mesh.weights[i][0].joint];
            const glm::dvec3 wanted =
                exact[joint.node] * glm::dmat4(joint.inverse_bind) * glm::dvec4(mesh.positions[i], 1);
            worst = std::max(worst,
                             glm::distance(wanted, glm::dvec3(to_glm(transform_point(world, vertices[i].position)))));
        }
    }
    return worst;
}

TEST(Compression, HoldsEveryVertexToTheStatedErrorWithFewerBitsForALooserOne) {
    Character character(chain(12));
    const offline::RawClip clip = sway(character.cooked, 3);
    std::size_t size = SIZE_MAX;
    for (const double tolerance : {3e-5, 1e-4, 1e-3, 1e-2}) {
        const Animation& animation = character.add(clip, tolerance);
        EXPECT_LE(animation.clip().error(), tolerance);
        EXPECT_LE(vertex_error(character, clip, animation), animation.clip().error() + 2e-6);
        EXPECT_LT(character.clip_bytes.back().size(), std::exchange(size, character.clip_bytes.back().size()));
    }
}

TEST(Compression, TheDefaultErrorIsATenthOfAMillimetreOrLessForASmallModel) {
    EXPECT_NEAR(default_tolerance(Character(chain(12)).rig), 1e-4, 1e-9);
    EXPECT_NEAR(default_tolerance(Character(chain(1, 0.1F)).rig), 0.09e-4, 1e-9);
}

TEST(Compression, MeasuresThroughAScaledParentAndKeepsTinyLocalMotion) {
    Scene scene = chain(3, 0.001F);
    scene.nodes[0].rest.scale = glm::vec3(200);
    Character character(std::move(scene));
    const offline::RawClip clip = clip_of(character.cooked, {1, 2}, 1, [](std::uint32_t, float time, Trs& transform) {
        transform.translation.x = 2e-5F * std::sin(9 * time);
        transform.scale.y = 1 + time;
    });
    EXPECT_LE(vertex_error(character, clip, character.add(clip)), default_tolerance(character.rig) + 1e-6);
}

TEST(Compression, ASpinOfSeveralTurnsStaysOnCourseBetweenFramesWhateverItsSigns) {
    Character character(chain(1));
    offline::RawClip clip = clip_of(character.cooked, {0}, 1, [](std::uint32_t, float time, Trs& transform) {
        transform.rotation = turn(990 * time, {0, 1, 0});
    });
    for (std::size_t i = 0; i < clip.frame_count; i += 3) clip.tracks[0].frames[i].rotation *= -1.0F;
    const Animation& animation = character.add(clip);
    for (int half = 0; half <= 60; ++half) {
        const float time = static_cast<float>(half) / 60;
        const Matrix matrix = posed(character.model, animation, time).matrices()[0];
        EXPECT_NEAR(matrix.x.x, std::cos(glm::radians(990 * time)), 1e-3) << time;
        EXPECT_NEAR(matrix.x.z, std::sin(glm::radians(990 * time)), 1e-3) << time;
    }
}

TEST(Compression, BoundsHoldEveryVertexAtAnyTimeAndAreNotMuchLarger) {
    Character character(chain(4));
    const offline::RawClip clip =
        clip_of(character.cooked, {0, 2}, 1, [](std::uint32_t node, float time, Trs& transform) {
            transform.rotation = turn((node == 0 ? 1300.0F : 90.0F) * time, {0, 0, 1});
        });
    const Animation& animation = character.add(clip);
    offline::Box reached;
    for (int step = 0; step <= 600; ++step) {
        for (const PosedVertex& vertex : character.vertices(posed(character.model, animation, float(step) / 600))) {
            reached.add(to_glm(vertex.position));
        }
    }
    const Bounds bounds = animation.clip().bounds();
    for (const glm::vec3 margin : {reached.lower - to_glm(bounds.lower), to_glm(bounds.upper) - reached.upper}) {
        EXPECT_GE(std::min({margin.x, margin.y, margin.z}), 0);
        EXPECT_LT(std::max({margin.x, margin.y, margin.z}), 0.15);
    }
}

TEST(Compression, AnErrorFinerThanTheWeightsCanBeStoredGivesTheBestThereIs) {
    Scene scene = chain(1);
    scene.morphs.push_back({"swell", 1, 0});
    scene.meshes[0].targets.push_back({0, 1, {}});
    scene.meshes[0].targets[0].deltas.push_back({0, {50, 0, 0}});
    Character character(std::move(scene));
    offline::RawClip clip = sway(character.cooked);
    clip.weight_tracks.push_back({0});
    for (std::size_t i = 0; i < clip.frame_count; ++i) clip.weight_tracks[0].frames.push_back(std::sin(float(i)));
    EXPECT_LT(character.add(clip, 1e-8).clip().error(), 2e-5);
}

TEST(Clip, AScaleFromZeroThatChildrenUndoIsReported) {
    const auto warnings = [](float start, bool undone) {
        Scene scene = chain(2);
        scene.clips.push_back(clip_of(scene, {0, 1}, 1, [&](std::uint32_t node, float time, Trs& transform) {
            transform.scale.x = node == 0 ? start + time : undone ? 1 / (start + time) : 1;
        }));
        offline::Warnings found;
        check_scales(scene, found);
        return found.list().size();
    };
    EXPECT_EQ(warnings(1e-6F, true), 1);
    EXPECT_EQ(warnings(0.5F, true), 0);
    EXPECT_EQ(warnings(0, false), 0);
}

TEST(Clip, ALengthOfNoWholeFramesEndsWithAShortStepAndTimeIsClamped) {
    EXPECT_EQ(offline::count_frames(76.0 / 30 + 1e-9, 30, 1, ""), 77);
    EXPECT_THROW(offline::count_frames(1e9, 30, 1, ""), offline::Failure);
    Character character(chain(1));
    const Animation& animation = character.add(
        clip_of(character.cooked, {0}, 0.11, [](std::uint32_t, float time, Trs& t) { t.translation.x = time; }));
    EXPECT_EQ(animation.clip().frame_count(), 5);
    for (const auto& [time, x] :
         {std::pair(0.105F, 0.105F), {0.11F, 0.11F}, {5.0F, 0.11F}, {-1.0F, 0.0F}, {NAN, 0.0F}}) {
        EXPECT_NEAR(posed(character.model, animation, time).transforms()[0].translation.x, x, 3e-5) << time;
    }
}

/// Hips under a turned armature walk a curve, bobbing, leaning and turning all the way round.
Scene walker() {
    Scene scene = chain(3);
    scene.clips.push_back(clip_of(scene, {0, 1}, 2, [](std::uint32_t node, float time, Trs& transform) {
        transform.rotation = turn(node == 0 ? 200 * time : 0, {0, 1, 0}) * turn(20 * std::sin(7 * time), {1, 0, 0});
        if (node == 0) transform.translation += glm::vec3(1 + time * time, 0.1F * std::sin(9 * time), 3 * time);
    }));
    add_armature(scene, {.rotation = turn(-90, {1, 0, 0}), .scale = glm::vec3(0.01F)});
    return scene;
}

TEST(RootMotion, WhatIsExtractedAndWhatRemainsGiveBackTheSource) {
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf}) {
        Character character(walker(), space);
        const offline::RawClip& source = character.cooked.clips[0];
        offline::CookedClip clip{source};
        extract_root_motion(clip, offline::Body(character.cooked.nodes, space), RootMotion::extract);
        const Animation& animation = character.add(clip);
        ASSERT_TRUE(animation.clip().has_root_motion());
        EXPECT_LE(vertex_error(character, source, animation), default_tolerance(character.rig) + 5e-6);

        const int up = space == Space::d3d_z_up ? 2 : 1;
        const auto hips = [&](std::size_t frame) {
            return posed(character.model, animation, time_of(clip, frame)).matrices()[1];
        };
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            glm::vec3 drift = to_glm(transform_point(hips(frame), {})) - to_glm(transform_point(hips(0), {}));
            EXPECT_NEAR(std::exchange(drift[up], 0.0F), 0.1F * std::sin(9 * time_of(clip, frame)), 2e-4)
                << "height stays";
            EXPECT_LT(glm::length(drift), 2e-4);
            EXPECT_NEAR(hips(frame).x.x, 0.01, 1e-5) << "it faces one way";
        }
    }
}

TEST(RootMotion, InPlaceDropsTheTravelAndKeepsTheTurning) {
    Character character(walker());
    const offline::RawClip& source = character.cooked.clips[0];
    offline::CookedClip clip{source};
    extract_root_motion(clip, offline::Body(character.cooked.nodes, Space::opengl), RootMotion::in_place);
    const Animation& animation = character.add(clip);
    EXPECT_FALSE(animation.clip().has_root_motion());
    glm::dmat4 expected = matrices_at(character.cooked.nodes, source, 45)[1];
    expected[3].x = 1;
    expected[3].z = 0;
    EXPECT_LT(gap(posed(character.model, animation, 1.5F).matrices()[1], expected, 1), 2e-4);
}

/// A root on the ground, hips, a spine with a jaw, and two legs.
Scene biped() {
    const Trs up{.translation = {0, 0.5F, 0.1F}};
    Scene scene;
    scene.nodes = {{"Root"},         {"Hips", 0, {.translation = {0, 1, 0}}},
                   {"Spine", 1, up}, {"Head", 2, up},
                   {"Jaw", 3, up},   {"LegL", 1, up},
                   {"FootL", 5, up}, {"LegR", 1, up},
                   {"FootR", 7, up}};
    return scene;
}

std::vector<Trs> extracted(const std::vector<std::uint32_t>& nodes,
                           const std::function<void(std::uint32_t, float, Trs&)>& move) {
    Scene scene = biped();
    scene.clips.push_back(clip_of(scene, nodes, 1, move));
    offline::CookedScene cooked = clips_only(scene);
    extract_root_motion(cooked.clips[0], offline::Body(cooked, nullptr), RootMotion::extract);
    return cooked.clips[0].root_motion;
}

TEST(RootMotion, ALimbThatMovesOnAStillBodyIsNone) {
    const auto twist = [](std::uint32_t, float time, Trs& t) { t.rotation = turn(60 * time, {0, 1, 0}); };
    EXPECT_THAT(extracted({2, 3}, twist), IsEmpty());
    EXPECT_THAT(extracted({5}, [](std::uint32_t, float time, Trs& t) { t.translation.z += time / 50; }), IsEmpty());
    EXPECT_EQ(extracted({1, 2}, twist).size(), 31);

    // Only the skin tells a turret on its hull from hips on a root.
    Character tank(chain(3));
    tank.cooked.clips.push_back({clip_of(tank.cooked, {1}, 1, twist)});
    extract_root_motion(tank.cooked.clips[0], offline::Body(tank.cooked, nullptr), RootMotion::extract);
    EXPECT_THAT(tank.cooked.clips[0].root_motion, IsEmpty());
    tank.cooked.joints.clear();
    extract_root_motion(tank.cooked.clips[0], offline::Body(tank.cooked, &tank.rig), RootMotion::extract);
    EXPECT_THAT(tank.cooked.clips[0].root_motion, IsEmpty());
}

TEST(RootMotion, HipsThatSwayOverATurningRootStayInThePose) {
    const std::vector<Trs> motion = extracted({0, 1}, [](std::uint32_t node, float time, Trs& t) {
        t.rotation = turn(node == 0 ? 90 * time : 15 * std::sin(8 * time), {0, 1, 0});
        if (node == 1) t.translation.x = 0.05F * std::sin(8 * time);
    });
    EXPECT_LT(glm::length(motion.at(15).translation), 1e-6);
    EXPECT_LT(glm::length(motion.at(15).rotation - turn(45, {0, 1, 0})), 1e-5);
}

TEST(RootMotion, ARootThatOnlyRisesLeavesTheTravelToTheHips) {
    const std::vector<Trs> motion = extracted({0, 1}, [](std::uint32_t node, float time, Trs& t) {
        t.translation += node == 0 ? glm::vec3(0, time, 0) : glm::vec3(0, 0, 2 * time);
    });
    EXPECT_LT(glm::distance(motion.at(30).translation, glm::vec3(0, 0, 2)), 1e-6);
}

TEST(ClipNames, AGenericTakeGivesWayToTheFileAndNoTwoShareAFile) {
    const auto names = [](const std::vector<std::string>& takes, const char* stem) {
        Scene scene;
        for (const std::string& take : takes) scene.clips.push_back({.take = take});

        std::vector<std::string> result;
        for (const offline::CookedClip& clip : name_clips(scene.clips, stem))
            result.push_back(clip.name + " in " + clip.file);
        return result;
    };
    for (const char* take : {"mixamo.com", "Take 001", "", "Armature|mixamo.com|Layer0", "Unreal Take"}) {
        EXPECT_THAT(names({take}, "Run"), ElementsAre("Run in Run@Run.kclip"));
    }
    EXPECT_THAT(names({"Take 001"}, "Hero@Run"), ElementsAre("Run in Hero@Run@Run.kclip"));
    EXPECT_THAT(names({"Take 001", "Take 002"}, "A"),
                ElementsAre("Take 001 in A@Take 001.kclip", "Take 002 in A@Take 002.kclip"));
    EXPECT_THAT(names({"Rig|Walk", "a|Act", "b|Act"}, "A"),
                ElementsAre("Walk in A@Walk.kclip", "a|Act in A@a_Act.kclip", "b|Act in A@b_Act.kclip"));
    EXPECT_THAT(names({"Run", "run", "../x"}, "A"),
                ElementsAre("Run in A@Run.kclip", "run_2 in A@run_2.kclip", "../x in A@_.._x.kclip"));
}

}  // namespace
}  // namespace kiln::test
