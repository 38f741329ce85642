// Compression, binding to another file's skeleton, root motion and names.
#include "characters.hpp"
#include "write/write.hpp"

namespace kiln::test {
namespace {

using offline::Code;
using offline::RootMotion;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

float time_of(const offline::Clip& clip, std::size_t frame) {
    return static_cast<float>(clip.time_of(frame));
}

/// The farthest that any vertex is, on any frame, from where the uncompressed clip has it.
double vertex_error(const Character& character, const offline::Clip& clip, const Animation& animation) {
    const offline::Mesh& mesh = character.cooked.meshes[0];
    double worst = 0;
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        const std::vector<glm::dmat4> exact = matrices_at(character.cooked.nodes, clip, frame);
        const auto vertices = character.vertices(posed(character.model, animation, time_of(clip, frame)));
        const Matrix world = to_matrix(animation.clip().root_motion(0, time_of(clip, frame)));
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const offline::Joint& joint = character.cooked.joints[mesh.weights[i][0].joint];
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
    const offline::Clip clip = sway(character.cooked, 3);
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
    const offline::Clip clip = clip_of(character.cooked, {1, 2}, 1, [](std::uint32_t, float time, Trs& transform) {
        transform.translation.x = 2e-5F * std::sin(9 * time);
        transform.scale.y = 1 + time;
    });
    EXPECT_LE(vertex_error(character, clip, character.add(clip)), default_tolerance(character.rig) + 1e-6);
}

TEST(Compression, ASpinOfSeveralTurnsStaysOnCourseBetweenFramesWhateverItsSigns) {
    Character character(chain(1));
    offline::Clip clip = clip_of(character.cooked, {0}, 1, [](std::uint32_t, float time, Trs& transform) {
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
    const offline::Clip clip = clip_of(character.cooked, {0, 2}, 1, [](std::uint32_t node, float time, Trs& transform) {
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

/// A clip's own file: the joints of a chain, and no mesh.
Scene clip_file(Scene scene) {
    scene.clips.push_back(sway(scene));
    scene.instances.clear();
    scene.meshes.clear();
    return scene;
}

/// Puts a node above the first, with all lengths below it divided by its scale.
void add_armature(Scene& scene, const Trs& armature) {
    const glm::quat back = glm::conjugate(armature.rotation);
    const auto restate = [&](std::uint32_t node, Trs& transform) {
        transform.translation /= armature.scale.x;
        if (node == 0) transform = {back * transform.translation, back * transform.rotation};
    };
    for (std::uint32_t i = 0; i < scene.nodes.size(); ++i) {
        restate(i, scene.nodes[i].rest);
        scene.nodes[i].parent += 1;
    }
    scene.nodes.insert(scene.nodes.begin(), {"Armature", none, armature});
    for (offline::Instance& instance : scene.instances) {
        ++instance.node;
        for (offline::Joint& joint : instance.skin) {
            ++joint.node;
            joint.inverse_bind = glm::scale(glm::mat4(1), 1.0F / armature.scale) * joint.inverse_bind;
        }
    }
    for (offline::Clip& clip : scene.clips) {
        for (offline::Track& track : clip.tracks) {
            for (Trs& frame : track.frames) restate(track.node, frame);
            ++track.node;
        }
    }
}

class Binding : public testing::Test {
protected:
    /// How far the model is from the plain chain playing its own clip.
    double distance_when_bound(Character& character, Scene file) {
        bind_clips(file, character.rig, warnings);
        const auto ours = character.vertices(posed(character.model, character.add(file.clips[0]), 0.7F));
        const auto theirs = plain.vertices(posed(plain.model, plain.add(sway(plain.cooked)), 0.7F));
        double worst = 0;
        for (std::size_t i = 0; i < ours.size(); ++i) {
            worst = std::max<double>(worst, glm::distance(to_glm(ours[i].position), to_glm(theirs[i].position)));
        }
        return worst;
    }

    offline::Diagnostic refusal(Scene file) {
        try {
            bind_clips(file, plain.rig, warnings);
        } catch (const offline::Failure& failure) {
            return failure.diagnostic();
        }
        return {};
    }

    /// Cooks the file's clip with its own joints, and has the runtime bind it.
    Result<Animation> bind_by_name(const Scene& file, const Model& model) {
        const offline::Rig rig = bare_rig(file);
        bytes = to_string(write_clip(file.clips[0], compress(file.clips[0], rig, default_tolerance(rig)), rig));
        return Animation::bind(model, open<Clip>(bytes));
    }

    Character plain{chain(6, 0.25F, "mixamorig:")};
    offline::Warnings warnings;
    std::string bytes;
};

TEST_F(Binding, NamespacesDoNotMatterOfflineOrAtRunTime) {
    for (const char* prefix : {"mixamorig:", "mixamorig1:", "mixamorig_", "mixamorig7_", "mixamorig", "a:b:", ""}) {
        EXPECT_LT(distance_when_bound(plain, clip_file(chain(6, 0.25F, prefix))), 2e-4) << prefix;
        const Result<Animation> animation = bind_by_name(clip_file(chain(6, 0.25F, prefix)), plain.model);
        ASSERT_TRUE(animation) << prefix;
        EXPECT_EQ(animation->unmatched(), 0);
        EXPECT_LT(gap(posed(plain.model, *animation, 0.7F).matrices(),
                      posed(plain.model, plain.animations[1], 0.7F).matrices()),
                  5e-3);
    }
    EXPECT_THAT(warnings.list(), IsEmpty());
}

TEST_F(Binding, AnExactNameWinsAndAnAmbiguousOneIsLeftOut) {
    Scene scene;
    scene.nodes = {{"a:Hips"}, {"b:Hips"}, {"a:Hand"}, {"b:Hand"}, {"Foot"}, {"Foot"}};
    add_mesh(scene, 0, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    const Character twins(std::move(scene));
    Scene file;
    file.nodes = {{"b:Hips"}, {"Hand"}, {"Foot"}, {"Foot"}};
    file.clips.push_back(
        clip_of(file, {0, 1, 3}, 1, [](std::uint32_t, float time, Trs& t) { t.translation.x = time; }));
    bind_clips(file, twins.rig, warnings);
    EXPECT_THAT(file.clips[0].tracks,
                ElementsAre(testing::Field(&offline::Track::node, 1), testing::Field(&offline::Track::node, 5)));
    ASSERT_EQ(warnings.list().size(), 1);
    EXPECT_THAT(warnings.list()[0].message, HasSubstr("dropped: Hand"));
}

TEST_F(Binding, BlendersArmatureOnEitherSideIsMadeUpFor) {
    const Trs armature{.rotation = turn(90, {1, 0, 0}), .scale = glm::vec3(0.01F)};
    Scene scene = chain(6);
    add_armature(scene, armature);
    Character from_blender(std::move(scene));
    EXPECT_LT(distance_when_bound(from_blender, clip_file(chain(6))), 2e-4);
    Scene file = clip_file(chain(6));
    add_armature(file, armature);
    EXPECT_FALSE(bind_by_name(file, plain.model)) << "only --skeleton can make up for it";
    EXPECT_LT(distance_when_bound(plain, std::move(file)), 2e-4);
    EXPECT_THAT(warnings.list(), IsEmpty());
}

TEST_F(Binding, TheRuntimePassesOverAnAncestorThatDoesNothing) {
    Scene file = clip_file(chain(6));
    add_armature(file, {});
    EXPECT_TRUE(bind_by_name(file, plain.model));
    Scene scene = chain(6);
    add_armature(scene, {});
    EXPECT_TRUE(bind_by_name(clip_file(chain(6)), Character(std::move(scene)).model));
}

TEST_F(Binding, AJointWithNoTrackKeepsTheModelsRestPose) {
    Scene file = clip_file(chain(4));
    file.nodes[2].rest.rotation = turn(80, {1, 0, 0});
    file.clips[0].tracks.erase(file.clips[0].tracks.begin() + 2);
    bind_clips(file, plain.rig, warnings);
    const Pose pose = posed(plain.model, plain.add(file.clips[0]), 0.5F);
    for (const std::size_t node : {2U, 4U, 5U}) EXPECT_EQ(pose.transforms()[node].rotation.w, 1);
    ASSERT_EQ(warnings.list().size(), 1);
    EXPECT_THAT(warnings.list()[0].message, HasSubstr("rest pose: mixamorig:J4, mixamorig:J5"));
}

TEST_F(Binding, OtherBoneLengthsAreReportedAndAnotherUnitIsRefused) {
    EXPECT_EQ(refusal(clip_file(chain(6, 0.3F))).message, "");
    ASSERT_EQ(warnings.list().size(), 1);
    EXPECT_EQ(warnings.list()[0].code, Code::bone_lengths);
    EXPECT_THAT(warnings.list()[0].message, HasSubstr("1.2 times"));
    EXPECT_TRUE(bind_by_name(clip_file(chain(6, 0.3F)), plain.model));
    for (const float length : {25.0F, 0.0025F, 0.635F}) {
        EXPECT_THAT(refusal(clip_file(chain(6, length))).hint,
                    testing::AllOf(HasSubstr("--units"), HasSubstr("--scale")));
        EXPECT_FALSE(bind_by_name(clip_file(chain(6, length)), plain.model));
    }
}

TEST_F(Binding, AClipOfSomethingElseIsRefused) {
    EXPECT_EQ(refusal(clip_file(chain(6, 0.25F, "tail"))).code, Code::skeleton_mismatch);
    const Result<Animation> stranger = bind_by_name(clip_file(chain(6, 0.25F, "tail")), plain.model);
    ASSERT_FALSE(stranger);
    EXPECT_EQ(stranger.error().code, ErrorCode::mismatch);

    Scene file = clip_file(chain(6));
    file.nodes[4].parent = 1;
    EXPECT_FALSE(bind_by_name(file, plain.model));
    file = clip_file(chain(6));
    file.space = Space::d3d;
    EXPECT_FALSE(bind_by_name(file, plain.model));

    Character other(chain(6, 0.25F, "tail"));
    Pose pose(other.model);
    EXPECT_FALSE(plain.add(sway(plain.cooked)).sample(0.5F, pose));
    EXPECT_FALSE(pose.blend(Pose(plain.model), 0.5F));
}

TEST_F(Binding, AModelMayLackAClipsFingers) {
    const Result<Animation> animation = bind_by_name(clip_file(chain(20)), plain.model);
    ASSERT_TRUE(animation);
    EXPECT_EQ(animation->unmatched(), 14);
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
        const offline::Clip& source = character.cooked.clips[0];
        offline::Clip clip = source;
        extract_root_motion(clip, character.cooked.nodes, space, RootMotion::extract);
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
    const offline::Clip& source = character.cooked.clips[0];
    offline::Clip clip = source;
    extract_root_motion(clip, character.cooked.nodes, Space::opengl, RootMotion::in_place);
    const Animation& animation = character.add(clip);
    EXPECT_FALSE(animation.clip().has_root_motion());
    glm::dmat4 expected = matrices_at(character.cooked.nodes, source, 45)[1];
    expected[3].x = 1;
    expected[3].z = 0;
    EXPECT_LT(gap(posed(character.model, animation, 1.5F).matrices()[1], expected, 1), 2e-4);
}

TEST(ClipNames, AGenericTakeGivesWayToTheFileAndNoTwoShareAFile) {
    const auto names = [](const std::vector<std::string>& takes, const char* stem) {
        Scene scene;
        for (const std::string& take : takes) scene.clips.push_back({.take = take});
        name_clips(scene, stem);
        std::vector<std::string> result;
        for (const offline::Clip& clip : scene.clips) result.push_back(clip.name + " in " + clip.file);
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
