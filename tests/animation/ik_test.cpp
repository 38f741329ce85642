// Inverse kinematics, and the arithmetic and the partial update beneath it.
#include "kiln/ik.hpp"

#include <random>

#include "characters.hpp"

namespace kiln::test {
namespace {

Float3 to_float3(glm::vec3 v) {
    return {v.x, v.y, v.z};
}

Float4 to_float4(glm::quat q) {
    return {q.x, q.y, q.z, q.w};
}

class Ik : public testing::Test {
protected:
    glm::vec3 any_vector() {
        std::uniform_real_distribution<float> unit(-1, 1);
        return {unit(random), unit(random), unit(random)};
    }

    glm::quat any_turn(float degrees = 180) {
        const glm::vec3 axis = any_vector();
        return turn(degrees * any_vector().x, axis);
    }

    /// Turns every joint, and gives the root this scale.
    void scramble(Float3 scale = {1, 1, 1}, float degrees = 100) {
        for (Transform& transform : pose.transforms()) transform.rotation = to_float4(any_turn(degrees));
        pose.transforms()[0].scale = scale;
        pose.update();
    }

    glm::vec3 at(std::size_t node) const { return to_glm(translation_of(pose.matrices()[node])); }
    glm::vec3 axis(std::size_t node, Float3 local) const {
        return glm::normalize(to_glm(transform_direction(pose.matrices()[node], local)));
    }

    void expect_up_to_date() const {
        Pose whole = pose;
        whole.update();
        EXPECT_EQ(gap(whole.matrices(), pose.matrices()), 0);
        EXPECT_EQ(gap(whole.palette(), pose.palette()), 0);
    }

    Character character{chain(6)};
    const Model& model = character.model;
    Pose pose{model};
    std::mt19937 random{3};
    const TwoBoneIk limb = *TwoBoneIk::bind(model, "J1", "J2", "J4");
    const std::vector<Float3> scales{{1, 1, 1}, {0.01F, 0.01F, 0.01F}, {-1, 1, 1}, {2, 0.7F, -1.3F}};
};

TEST_F(Ik, TheArithmeticAgreesWithGlm) {
    for (int i = 0; i < 200; ++i) {
        const glm::quat p = any_turn(), q = any_turn();
        const glm::vec3 v = any_vector(), w = any_vector();
        const Float3 own = to_float3(v);
        EXPECT_THAT(to_glm(rotate(multiply(to_float4(p), conjugate(to_float4(q))), own)),
                    IsNear(p * glm::inverse(q) * v));
        EXPECT_THAT(to_glm(rotate(axis_angle(to_float3(w), 2), own)),
                    IsNear(glm::angleAxis(2.0F, glm::normalize(w)) * v));
        EXPECT_THAT(to_glm(rotate(nlerp(to_float4(p), to_float4(q), 0.5F), own)), IsNear(glm::slerp(p, q, 0.5F) * v));
        for (const glm::vec3 to : {w, v, -v, -v + w * 1e-3F, -v + w * 1e-6F}) {
            const glm::vec3 turned = to_glm(rotate(rotation_between(own, to_float3(to)), normalize(own)));
            EXPECT_LT(glm::distance(turned, glm::normalize(to)), 1e-3);
        }
        const Matrix m = to_matrix({to_float4(p), to_float3(w), {2, 0.5F, 3}});
        EXPECT_THAT(to_glm(rotate(rotation_of(m), own)), IsNear(p * v));
        EXPECT_LT(gap(inverse(m) * m, glm::dmat4(1), 1), 1e-5);
    }
    EXPECT_EQ(inverse(to_matrix({.scale = {1, 0, 1}})).x.x, 0);
    EXPECT_EQ(rotation_between({}, {1, 0, 0}).w, 1);
}

TEST_F(Ik, AnUpdateBelowANodeTouchesJustThatSubtreeInAnyOrderOfNodes) {
    Scene scene = chain(14);
    for (std::uint32_t i = 1; i < 14; ++i) scene.nodes[i].parent = static_cast<std::uint32_t>(random() % i);
    const Character tree(std::move(scene));
    pose = Pose(tree.model);
    for (std::uint32_t top = 0; top < pose.transforms().size(); ++top) {
        scramble();
        Pose changed = pose;
        for (std::size_t i = 0; i < pose.transforms().size(); ++i) {
            changed.transforms()[i].translation.x += 1;
            auto above = static_cast<std::int32_t>(i);
            while (above > static_cast<std::int32_t>(top))
                above = tree.model.nodes()[static_cast<std::size_t>(above)].parent;
            if (above == static_cast<std::int32_t>(top)) pose.transforms()[i].translation.x += 1;
        }
        changed.update_below(top);
        pose.update();
        EXPECT_EQ(gap(changed.matrices(), pose.matrices()), 0) << top;
        EXPECT_EQ(gap(changed.palette(), pose.palette()), 0) << top;
    }
}

TEST_F(Ik, ALimbReachesItsTargetAndTurnsToItsPoleUnderAnyScaleAbove) {
    for (std::size_t i = 0; i < 400; ++i) {
        const Float3 scale = scales[i % 4];
        scramble(scale, i % 5 == 0 ? 0 : 100);
        const Matrix base = pose.matrices()[0];
        const auto from_hip = [&](glm::vec3 v) { return transform_point(base, to_float3(v + glm::vec3(0, 0.25F, 0))); };
        const glm::vec3 line = glm::normalize(any_vector()), side = glm::normalize(glm::cross(line, any_vector()));
        const Float3 target = from_hip(line * (0.42F + 0.1F * any_vector().x));
        limb.solve(pose, {.target = target, .pole = from_hip(side + line)});
        ASSERT_LT(glm::distance(at(4), to_glm(target)), 2e-5 * std::abs(scale.x)) << i;
        const glm::vec3 knee = to_glm(translation_of(inverse(base) * pose.matrices()[2])) - glm::vec3(0, 0.25F, 0);
        ASSERT_GT(glm::dot(glm::normalize(knee - line * glm::dot(knee, line)), side), 0.9999) << i;
    }
    expect_up_to_date();
}

TEST_F(Ik, ALimbKeepsItsPoseForItsOwnEndAndPointsAtWhatIsOutOfReach) {
    scramble();
    const Pose before = pose;
    limb.solve(pose, {.target = to_float3(at(4))});
    limb.solve(pose, {.target = {1, 2, 3}, .weight = 0});
    limb.solve(pose, {.target = {NAN, 0, 0}});
    EXPECT_LT(gap(pose.matrices(), before.matrices()), 1e-5);

    const float reach = 0.25F + glm::distance(at(2), at(4));
    limb.solve(pose, {.target = to_float3(at(1) + glm::vec3(9, 0, 0))});
    EXPECT_THAT(at(4), IsNear(at(1) + glm::vec3(reach, 0, 0)));
    limb.solve(pose, {.target = to_float3(at(1) + glm::vec3(reach, 0, 0)), .softness = 0.1F});
    EXPECT_THAT(at(4), IsNear(at(1) + glm::vec3(reach * (1 - 0.1F / std::exp(1.0F)), 0, 0)));
    limb.solve(pose, {.target = to_float3(at(1))});
    EXPECT_NEAR(glm::distance(at(4), at(1)), reach - 0.5, 1e-5);
}

TEST_F(Ik, AStraightLimbBendsAsItDoesAtRest) {
    Scene scene = chain(3);
    scene.nodes[1].rest.rotation = turn(5, {0, 0, 1});
    const Character leg(std::move(scene));
    pose = Pose(leg.model);
    scramble({1, 1, 1}, 0);
    TwoBoneIk::bind(leg.model, "J0", "J1", "J2")->solve(pose, {.target = {0, 0.55F, 0}});
    EXPECT_THAT(at(1), IsNear(glm::vec3(0.2F, 0.4F, 0)));
}

TEST_F(Ik, TheEndTakesARotationAlsoInAMirror) {
    for (const float sign : {1.0F, -1.0F}) {
        scramble();
        pose.transforms()[1].scale.x = sign;
        pose.update();
        const glm::vec3 sole = axis(4, {0, 1, 0}), toe = axis(4, {0, 0, 1}),
                        target = at(1) + glm::vec3(0.1F, 0.3F, 0.2F);
        limb.solve(pose, {.target = to_float3(target), .rotation = rotation_of(pose.matrices()[limb.end()])});
        EXPECT_THAT(at(4), IsNear(target));
        EXPECT_THAT(axis(4, {0, 1, 0}), IsNear(sole));
        EXPECT_THAT(axis(4, {0, 0, 1}), IsNear(toe));
        expect_up_to_date();
    }
}

TEST_F(Ik, TheLastJointOfAChainAimsExactly) {
    const AimIk head = *AimIk::bind(model, {"J4"}), spine = *AimIk::bind(model, {"J1", "J2", "J4"});
    for (std::size_t i = 0; i < 200; ++i) {
        scramble(scales[i % 4]);
        const glm::vec3 target = at(4) + 3.0F * any_vector();
        (i % 3 == 0 ? head : spine).solve(pose, {.target = to_float3(target)});
        ASSERT_LT(glm::distance(axis(4, {0, 0, 1}), glm::normalize(target - at(4))), 1e-4) << i;
    }
    expect_up_to_date();
}

TEST_F(Ik, AimingSharesTheTurnObeysItsLimitAndDoesNotRoll) {
    const AimIk spine = *AimIk::bind(model, {"J1", "J2", "J3"});
    const auto yaw = [&](std::size_t node) { return glm::degrees(std::asin(axis(node, {0, 0, 1}).x)); };
    spine.solve(pose, {.target = {5, 1, 0}, .weight = 0.5F, .max_angle = glm::radians(60.0F)});
    EXPECT_THAT(glm::vec3(yaw(1), yaw(2), yaw(3)), IsNear(glm::vec3(10, 20, 30)));
    pose = Pose(model);
    spine.solve(pose, {.target = {5, 4, 1}});
    EXPECT_NEAR(axis(3, {1, 0, 0}).y, 0, 1e-5);
}

TEST_F(Ik, ForwardIsWhereACharacterFacesInEverySpace) {
    for (const auto& [space, ahead] : {std::pair<Space, Float3>{Space::d3d, {0, 0.5F, -4}},
                                       {Space::d3d_z_up, {0, 4, 0.5F}},
                                       {Space::gltf, {0, 0.5F, 4}}}) {
        Scene scene = chain(2);
        scene.nodes[1].rest.rotation = any_turn();
        const Character other(std::move(scene), space);
        pose = Pose(other.model);
        AimIk::bind(other.model, {"J0", "J1"})->solve(pose, {.target = ahead});
        EXPECT_LT(gap(pose.matrices(), Pose(other.model).matrices()), 1e-5);
        EXPECT_FALSE(limb.solve(pose, {}));
    }
}

TEST_F(Ik, ApplyingToStaleMatricesAndUpdatingOnceGivesWhatSolvingGives) {
    const AimIk spine = *AimIk::bind(model, {"J2", "J5"});
    const TwoBoneIk::Goal reach{.target = {0.2F, 0.7F, 0.1F}, .weight = 0.8F, .rotation = to_float4(any_turn())};
    Pose stale = pose;
    scramble({2, 1, -1});
    std::ranges::copy(pose.transforms(), stale.transforms().begin());
    limb.solve(pose, reach);
    spine.solve(pose, {.target = {1, 2, 3}});
    limb.apply(stale, reach);
    spine.apply(stale, {.target = {1, 2, 3}});
    stale.update();
    EXPECT_EQ(gap(stale.palette(), pose.palette()), 0);
}

TEST_F(Ik, BindingNamesTheJointThatDoesNotFit) {
    EXPECT_EQ(TwoBoneIk::bind(model, "J1", "knee", "J3").error().subject, "knee");
    EXPECT_EQ(TwoBoneIk::bind(model, "J1", "J3", "J2").error().subject, "J2");
    EXPECT_EQ(AimIk::bind(model, {"J1", "J1"}).error().subject, "J1");
    EXPECT_FALSE(AimIk::bind(model, {"J1"}, Float3{}));
}

}  // namespace
}  // namespace kiln::test
