// Fitting clips to other skeletons.
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "humanoids.hpp"
#include "process/clip_edits.hpp"
#include "process/retarget.hpp"
#include "scene/basis.hpp"

namespace kiln::test {
namespace {

using offline::JointMatch;
using Method = JointMatch::Method;
using testing::HasSubstr;

glm::dvec3 place_of(const glm::dmat4& matrix) {
    return matrix[3];
}

double degrees_between(const glm::dvec3& a, const glm::dvec3& b) {
    return glm::degrees(std::acos(std::clamp(glm::dot(glm::normalize(a), glm::normalize(b)), -1.0, 1.0)));
}

/// The farthest apart that an axis of the two is, which shows twist too.
double degrees_apart(const glm::dmat4& a, const glm::dmat4& b) {
    return std::max({degrees_between(a[0], b[0]), degrees_between(a[1], b[1]), degrees_between(a[2], b[2])});
}

Scene walk_of(const Mannequin& body, const BodyPose& rest = {}) {
    return body.file(rest, [&](float time) { return body.walk(time); });
}

Scene skeleton_and_clips(const Scene& file) {
    Scene copy;
    copy.nodes = file.nodes;
    copy.morphs = file.morphs;
    copy.clips = file.clips;
    copy.space = file.space;
    return copy;
}

/// A file's clip on a model.
struct Fitted {
    Fitted(const Scene& file, const Scene& model, const offline::JointMap& map = {})
        : scene(skeleton_and_clips(file)), match(fit_clips(scene, rig_for(model), map, warnings)) {}

    std::vector<glm::dmat4> at(std::size_t frame) const { return matrices_at(scene.nodes, scene.clips[0], frame); }

    /// For a model of the source's build, the right answer is the same walk.
    void expect_walks_as(const Mannequin& body, double degrees) const {
        for (std::size_t frame = 0; frame <= 20; frame += 5) {
            const auto ours = at(frame), wanted = body.matrices(body.walk(static_cast<float>(frame) / 10));
            for (const std::string part : {"hips", "chest", "head", "arm.L", "forearm.R", "hand.L", "hand.R", "thigh.R",
                                           "shin.L", "foot.L", "toe.R"}) {
                EXPECT_LT(degrees_apart(ours[body[part]], wanted[body[part]]), degrees) << part << " " << frame;
            }
            for (const std::string part : {"hips", "foot.L", "foot.R"}) {
                EXPECT_LT(glm::distance(place_of(ours[body[part]]), place_of(wanted[body[part]])), 0.015 * degrees)
                    << part << " " << frame;
            }
        }
    }

    offline::Warnings warnings;
    Scene scene;
    JointMatch match;
};

std::string refusal_of(const Scene& file, const Scene& model, const offline::JointMap& map = {}) {
    try {
        const Fitted fitted(file, model, map);
    } catch (const offline::Failure& failure) {
        return failure.diagnostic().message + "; " + failure.diagnostic().hint;
    }
    return "";
}

class EachConvention : public testing::TestWithParam<Convention> {
protected:
    const Mannequin own{GetParam(), {}, GetParam() == Convention::rigify ? "rig:" : "Hero:"};
    const Mannequin other{GetParam() == Convention::vrm ? Convention::mixamo : Convention::vrm, {}, "Character1_"};
};

TEST_P(EachConvention, TakesAClipInAnAPose) {
    const Fitted fitted(walk_of(other), own.file(a_pose()));
    EXPECT_EQ(fitted.match.method, Method::humanoid);
    EXPECT_THAT(fitted.warnings.list(), testing::IsEmpty());
    fitted.expect_walks_as(own, 0.2);
    if (!own.has("index2.L")) return;
    EXPECT_LT(degrees_apart(fitted.at(5)[own["index2.L"]], own.matrices(own.walk(0.5F))[own["index2.L"]]), 0.2);
}

TEST_P(EachConvention, GivesAClipFromAnAPose) {
    Fitted(walk_of(own, a_pose()), other.file()).expect_walks_as(other, 0.2);
}

TEST_P(EachConvention, GivesAClipFromAFileThatRestsInMidStep) {
    Fitted(walk_of(own, own.walk(0.4F)), other.file()).expect_walks_as(other, 2);
}

TEST_P(EachConvention, TakesAClipThoughItRestsInMidStep) {
    Fitted(walk_of(other), own.file(own.walk(0.4F))).expect_walks_as(own, 2);
}

TEST_P(EachConvention, KeepsItsOwnClipExact) {
    const Scene file = walk_of(Mannequin(GetParam()), own.walk(0.4F));
    const Fitted fitted(file, own.file());
    EXPECT_EQ(fitted.match.method, Method::exact);
    ASSERT_EQ(fitted.scene.clips[0].tracks.size(), file.clips[0].tracks.size());
    for (const offline::SampledTrack& track : fitted.scene.clips[0].tracks)
        EXPECT_EQ(track.frames, file.clips[0].tracks[track.node].frames);
}

INSTANTIATE_TEST_SUITE_P(Retarget, EachConvention,
                         testing::Values(Convention::mixamo, Convention::unreal, Convention::rigify, Convention::biped,
                                         Convention::vrm, Convention::vroid, Convention::kaykit));

const BodyBuild stocky{.thigh = 0.25F, .shin = 0.15F, .hip_width = 0.34F, .foot = 0.12F, .arm = 0.2F};

void expect_planted(const BodyBuild& from, const BodyBuild& to) {
    const Mannequin source(Convention::mixamo, from), body(Convention::mixamo, to);
    const Scene model = body.file();
    const Fitted fitted(walk_of(source), model);
    const double ratio = (to.thigh + to.shin) / (from.thigh + from.shin);
    EXPECT_NEAR(fitted.match.scale, ratio, 1e-5);
    for (std::size_t frame = 0; frame <= 20; ++frame) {
        const auto ours = fitted.at(frame), theirs = source.matrices(source.walk(static_cast<float>(frame) / 10));
        for (const auto& [upper, lower] :
             {std::pair("thigh.L", "shin.L"), {"shin.R", "foot.R"}, {"arm.L", "forearm.L"}}) {
            EXPECT_LT(degrees_between(ours[body[lower]][3] - ours[body[upper]][3],
                                      theirs[source[lower]][3] - theirs[source[upper]][3]),
                      10);
        }
        const glm::dvec3 foot = place_of(ours[body[frame < 10 ? "foot.R" : "foot.L"]]);
        EXPECT_LT(glm::distance(foot, place_of(fitted.at(10)[body[frame < 10 ? "foot.R" : "foot.L"]])),
                  0.002 * to.height());
        EXPECT_NEAR(foot.y, 0.1, 0.005);
    }
    for (const offline::SampledTrack& track : fitted.scene.clips[0].tracks) {
        const Trs &first = track.frames[0], &last = track.frames[20];
        EXPECT_LT(degrees_apart(offline::to_precise_matrix(first), offline::to_precise_matrix(last)), 0.01)
            << "it loops";
        if (track.node == body["hips"]) {
            EXPECT_LT(glm::distance(last.translation - first.translation, {0, 0, 0.9F * (to.thigh + to.shin)}), 1e-4);
            continue;
        }
        for (const Trs& frame : track.frames) EXPECT_EQ(frame.translation, model.nodes[track.node].rest.translation);
    }
}

TEST(Retarget, AStockyModelKeepsItsBonesAndItsFeetPlanted) {
    expect_planted({}, stocky);
}

TEST(Retarget, SoDoesATallModelWithAStockyClip) {
    expect_planted(stocky, {});
}

TEST(Retarget, TravelGoesOntoTheRootWhereBothHaveOne) {
    const Mannequin body(Convention::kaykit, stocky);
    const auto travel = [&](Convention from, const char* part) {
        const Fitted fitted(walk_of(Mannequin(from)), body.file());
        return fitted.at(20)[body[part]][3].z - fitted.at(0)[body[part]][3].z;
    };
    EXPECT_NEAR(travel(Convention::unreal, "root"), 0.36, 1e-4);
    EXPECT_NEAR(travel(Convention::unreal, "hips"), 0.36, 1e-4);
    EXPECT_EQ(travel(Convention::biped, "root"), 0);
    EXPECT_NEAR(travel(Convention::biped, "hips"), 0.36, 1e-4);
}

TEST(Retarget, TravelOnTheSourcesRootIsRootMotionOnAModelWithoutOne) {
    // By its looks this is a lunge, since the left foot stays behind.
    const Scene file = Mannequin(Convention::unreal).file({}, [](float time) {
        return BodyPose{.root = {0, 0, 0.1F * time * time}, .turns = {{"thigh.L", turn(12 * time, {1, 0, 0})}}};
    });
    const Fitted fitted(file, Mannequin(Convention::mixamo, stocky).file());
    const offline::Body body(fitted.scene.nodes, fitted.scene.space);
    for (const double start : {0.0, 1.0}) {
        offline::CookedClip clip{cut_clip(fitted.scene.clips[0], start, 2)};
        extract_root_motion(clip, body, offline::RootMotion::extract);
        ASSERT_EQ(clip.root_motion.size(), clip.frame_count);
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            const double time = start + clip.time_of(frame);
            const glm::vec3 wanted(0, 0, 0.1 * (time * time - start * start) * fitted.match.scale);
            EXPECT_LT(glm::distance(clip.root_motion[frame].translation, wanted), 1e-5) << time;
        }
    }
}

TEST(Retarget, NarrowHipsTiltFartherToKeepBothFeetOnTheGround) {
    // The right leg is straight, and the left bends by as much as its hip is lower.
    const BodyBuild wide{.thigh = 0.2F, .shin = 0.2F, .hip_width = 0.34F};
    const float drop = wide.hip_width * std::sin(glm::radians(7.0F));
    const float bend = glm::degrees(std::acos(1 - drop / 0.4F));
    const Scene file = Mannequin(Convention::mixamo, wide).file({}, [&](float) {
        const glm::quat level(1, 0, 0, 0);
        return BodyPose{.hips = {0, -drop / 2, 0},
                        .turns = {{"hips", turn(-7, {0, 0, 1})},
                                  {"thigh.R", level},
                                  {"thigh.L", turn(-bend, {1, 0, 0})},
                                  {"shin.L", turn(bend, {1, 0, 0})},
                                  {"foot.L", level}}};
    });
    const Mannequin body(Convention::mixamo);
    const auto posed = Fitted(file, body.file()).at(10);
    for (const char* foot : {"foot.L", "foot.R"}) EXPECT_NEAR(posed[body[foot]][3].y, 0.1, 0.005) << foot;
}

TEST(Retarget, TwistJointsTakeTheirShareAndIkTargetsFollow) {
    for (const Convention convention : {Convention::unreal, Convention::rigify}) {
        const Mannequin body(convention);
        const auto posed = Fitted(walk_of(Mannequin(Convention::mixamo)), body.file()).at(5);
        EXPECT_NEAR(degrees_apart(posed[body["forearm.L"]], posed[body["twist.L"]]), 30, 0.1);
        EXPECT_NEAR(degrees_apart(posed[body["hand.L"]], posed[body["twist.L"]]), 30, 0.1);
        if (!body.has("ik.L")) continue;
        EXPECT_LT(glm::distance(place_of(posed[body["ik.L"]]), place_of(posed[body["foot.L"]])), 1e-5);
    }
}

TEST(Retarget, ALongerSpineSharesTheBend) {
    const Mannequin source(Convention::kaykit), body(Convention::unreal);
    const auto bow = [](float) {
        return BodyPose{.turns = {{"spine1", turn(25, {1, 0, 0})}, {"chest", turn(50, {1, 0, 0})}}};
    };
    const auto posed = Fitted(source.file({}, bow), body.file()).at(0);
    for (std::uint32_t i = 0; i < 5; ++i)
        EXPECT_NEAR(degrees_apart(posed[body["hips"] + i], posed[body["hips"] + i + 1]), 10, 0.1);
}

TEST(Retarget, SpaceFacingAndAnArmatureMakeNoDifference) {
    const Mannequin source(Convention::unreal), body(Convention::mixamo, stocky);
    const auto wanted = Fitted(walk_of(source), body.file()).at(7);
    for (const auto& [space, basis] :
         {std::pair(Space::d3d, offline::Basis{{0, 1, 2}, {1, 1, -1}}), {Space::d3d_z_up, offline::Basis{{0, 2, 1}}}}) {
        Scene file = walk_of(source), model = body.file();
        change_basis(file, {{0, 1, 2}, {-1, 1, -1}, 100});  // Half a turn, and another unit.
        add_armature(model, {.rotation = turn(90, {1, 0, 0}), .scale = glm::vec3(0.01F)});
        for (Scene* scene : {&file, &model}) {
            change_basis(*scene, basis);
            scene->space = space;
        }
        const auto posed = Fitted(file, model).at(7);
        for (const char* part : {"hand.L", "head", "toe.R"}) {
            const glm::dvec3 own = place_of(wanted[body[part]]);
            const glm::dvec3 restated =
                space == Space::d3d ? glm::dvec3(own.x, own.y, -own.z) : glm::dvec3(own.x, own.z, own.y);
            EXPECT_LT(glm::distance(place_of(posed[body[part] + 1]), restated), 1e-4) << part;
        }
    }
}

/// Gives a joint and all below it a mirror, as some tools do for a body's right side. No joint moves.
void mirror_from(Scene& scene, std::uint32_t top) {
    std::vector<bool> below(scene.nodes.size(), false);
    const auto restate = [&](std::uint32_t node, Trs& local) {
        if (node == top) local.scale = -local.scale;
        if (below[node]) local.translation = -local.translation;
    };
    for (std::uint32_t node = 0; node < below.size(); ++node) {
        const std::uint32_t parent = scene.nodes[node].parent;
        below[node] = parent != none && (parent == top || below[parent]);
        restate(node, scene.nodes[node].rest);
    }
    for (offline::RawClip& clip : scene.clips) {
        for (offline::SampledTrack& track : clip.tracks) {
            for (Trs& frame : track.frames) restate(track.node, frame);
        }
    }
}

TEST(Retarget, MirroredJointsMoveAsOthersDo) {
    const Mannequin source(Convention::unreal), body(Convention::mixamo);
    Scene file = walk_of(source), model = body.file(a_pose());
    mirror_from(file, source["arm.R"]);
    mirror_from(model, body["arm.L"]);
    const auto ours = Fitted(file, model).at(5), wanted = body.matrices(body.walk(0.5F));
    for (const char* part : {"index3.L", "index3.R", "little1.L", "little1.R"})
        EXPECT_LT(glm::distance(place_of(ours[body[part]]), place_of(wanted[body[part]])), 1e-3) << part;
}

TEST(Retarget, NamesMayBeAllOfOneCase) {
    const Mannequin body(Convention::mixamo);
    Scene model = body.file();
    for (offline::SceneNode& node : model.nodes) node.name = offline::to_lower(node.name);
    const Fitted fitted(walk_of(Mannequin(Convention::vrm)), model);
    fitted.expect_walks_as(body, 0.2);
    EXPECT_THAT(fitted.match.at_rest, testing::IsEmpty());
}

TEST(Retarget, AClipThatScalesTheWholeBodyStillLeavesTheModelItsBones) {
    const Mannequin source(Convention::mixamo), body(Convention::mixamo, stocky);
    Scene file = walk_of(source);
    file.clips[0].tracks[source["hips"]].frames[9].scale *= 1.1F;
    const auto posed = Fitted(file, body.file()).at(9);
    EXPECT_NEAR(glm::distance(posed[body["shin.L"]][3], posed[body["foot.L"]][3]), stocky.shin, 1e-5);
}

TEST(Retarget, NumbersTooLargeForFloatsAreRefused) {
    Scene file = walk_of(Mannequin(Convention::mixamo, stocky));
    file.clips[0].tracks[0].frames[9].translation.z = 3e38F;
    EXPECT_THAT(refusal_of(file, Mannequin(Convention::vrm).file()), HasSubstr("out of the range"));
}

TEST(Retarget, AMeshWithAJointsNameIsPassedOver) {
    const Mannequin body(Convention::mixamo, {}, "Character1_");
    Scene model = body.file();
    for (const char* name : {"Head", "LeftArm", "Leg_L", "RightToes"}) model.nodes.push_back({name});
    Fitted(walk_of(Mannequin(Convention::vrm)), model).expect_walks_as(body, 0.2);
}

TEST(Retarget, AMapMakesAHumanoidOfAnUnknownRig) {
    const Mannequin source(Convention::mixamo, {}, "mixamorig:"), body(Convention::unknown);
    EXPECT_THAT(
        refusal_of(walk_of(source), body.file()),
        testing::AllOf(HasSubstr("skeleton has no joint that is known as the left thigh"), HasSubstr("--joint-map")));
    offline::JointMap map{{"Head", "Kopf"}}, back{{"Kopf", "Head"}};
    for (const std::string part : {"arm", "forearm", "hand", "thigh", "shin", "foot", "toe"}) {
        for (const char* side : {".L", ".R"}) {
            map[source.name(part + side)] = body.name(part + side);
            back[body.name(part + side)] = source.name(part + side);
        }
    }
    const Fitted fitted(walk_of(source), body.file(a_pose()), map);
    EXPECT_EQ(fitted.match.method, Method::humanoid);
    fitted.expect_walks_as(body, 0.2);
    Fitted(walk_of(body), source.file(), back).expect_walks_as(source, 0.2);
}

TEST(Retarget, AMapLeavesJointsOutAndItsMistakesAreNamed) {
    const Mannequin body(Convention::kaykit);
    const Scene file = walk_of(Mannequin(Convention::mixamo)), model = body.file();
    const Fitted fitted(file, model, {{"LeftHand", ""}, {"Haed", "head"}});
    EXPECT_LT(degrees_apart(fitted.at(5)[body["hand.L"]], fitted.at(5)[body["forearm.L"]]), 0.1);
    ASSERT_EQ(fitted.warnings.list().size(), 1);
    EXPECT_THAT(fitted.warnings.list()[0].hint, HasSubstr("\"Head\""));
    EXPECT_THAT(fitted.match.unused, testing::Contains("LeftHandIndex2"));
    EXPECT_THAT(refusal_of(file, model, {{"Head", "haed"}}), HasSubstr("\"head\""));
    EXPECT_THAT(refusal_of(file, model, {{"Head", "head"}, {"Neck", "head"}}), HasSubstr("both"));
}

Scene swaying(Scene scene) {
    scene.clips.push_back(sway(scene));
    return scene;
}

/// Each bone of a chain of six points as the source's does, and is as long as the model's.
void expect_follows(const Fitted& fitted, const Scene& file, double length) {
    EXPECT_EQ(fitted.match.method, Method::by_name);
    for (const std::size_t frame : {0U, 13U, 30U}) {
        const auto ours = fitted.at(frame), theirs = matrices_at(file.nodes, file.clips[0], frame);
        for (std::size_t i = 1; i < 6; ++i) {
            EXPECT_LT(degrees_between(ours[i][3] - ours[i - 1][3], theirs[i][3] - theirs[i - 1][3]), 0.01);
            EXPECT_NEAR(glm::distance(ours[i][3], ours[i - 1][3]), i % 2 == 0 ? 0.25 : length, 1e-5);
        }
    }
}

TEST(Retarget, ACreatureKeepsItsBonesWhateverItsAxesAndNames) {
    const Scene file = swaying(chain(6));
    Scene model = chain(6);
    for (const std::size_t i : {1U, 3U, 5U}) model.nodes[i].rest.translation.y = 0.4F;
    Scene posed = skeleton_and_clips(file);
    for (const offline::SampledTrack& track : file.clips[0].tracks) posed.nodes[track.node].rest = track.frames[9];
    expect_follows(Fitted(posed, model), file, 0.4);

    offline::JointMap map;
    for (std::size_t i = 0; i < 6; ++i) {
        Trs& rest = model.nodes[i].rest;
        if (i > 0) rest.translation = {rest.translation.y, 0, 0};
        map[file.nodes[i].name] = "tail" + model.nodes[i].name;
    }
    expect_follows(Fitted(file, model), file, 0.4);
    for (offline::SceneNode& node : model.nodes) node.name = "tail" + node.name;
    EXPECT_THAT(refusal_of(file, model), HasSubstr("lacks most"));
    expect_follows(Fitted(file, model, map), file, 0.4);
}

TEST(Retarget, ARenamedSkeletonStaysExact) {
    const Scene file = swaying(chain(3));
    const Fitted fitted(file, chain(3, 0.25F, "x"), {{"J0", "xJ0"}, {"J1", "xJ1"}, {"J2", "xJ2"}});
    EXPECT_EQ(fitted.match.method, Method::exact);
    EXPECT_EQ(fitted.scene.clips[0].tracks[2].frames, file.clips[0].tracks[2].frames);
}

TEST(Retarget, BlendShapesVisibilityAndOtherJointsGoByName) {
    const Mannequin source(Convention::mixamo), body(Convention::vrm);
    Scene file = walk_of(source), model = body.file();
    const auto jaw = static_cast<std::uint32_t>(file.nodes.size());
    file.nodes.push_back({"Jaw", source["head"], {.translation = {0, 0, 0.1F}}});
    model.nodes.push_back({"Jaw", body["head"], {.translation = {0, 0, 0.12F}, .rotation = turn(90, {0, 1, 0})}});
    file.morphs = {{"Frown"}, {"Smile"}};
    model.morphs = {{"Smile"}};
    offline::RawClip& clip = file.clips[0];
    clip.tracks.push_back({jaw, std::vector(21, Trs{{0, 0, 0.1F}, turn(20, {1, 0, 0}), {2, 1, 1}})});
    clip.weight_tracks = {{0, std::vector(21, 0.5F)}, {1, std::vector(21, 1.0F)}};
    clip.visibility_tracks = {{jaw, true, {1}}};
    const Fitted fitted(file, model);
    const offline::RawClip& result = fitted.scene.clips[0];
    const Trs& local = result.tracks.back().frames[3];
    EXPECT_LT(degrees_apart(glm::mat4_cast(local.rotation), glm::mat4_cast(turn(20, {1, 0, 0}) * turn(90, {0, 1, 0}))),
              0.05);
    EXPECT_LT(glm::distance(local.scale, {1, 1, 2}), 1e-4);
    ASSERT_EQ(result.weight_tracks.size(), 1);
    EXPECT_EQ(result.weight_tracks[0].frames[0], 1);
    EXPECT_EQ(result.visibility_tracks.at(0).node, model.nodes.size() - 1);
    EXPECT_THAT(fitted.warnings.list().at(0).message, HasSubstr("Frown"));
}

}  // namespace
}  // namespace kiln::test
