// Sampling into spans, and what a clip stores beside its tracks.
#include "characters.hpp"
#include "scene/values.hpp"

namespace kiln::test {
namespace {

constexpr std::uint32_t joint_count = 11;

glm::quat towards(const glm::quat& side, const glm::quat& rotation) {
    return glm::dot(side, rotation) < 0 ? -rotation : rotation;
}

Trs between(const Trs& a, const Trs& b, float ratio) {
    return {glm::mix(a.translation, b.translation, ratio),
            glm::normalize(a.rotation * (1 - ratio) + towards(a.rotation, b.rotation) * ratio),
            glm::mix(a.scale, b.scale, ratio)};
}

Trs on_top(const Trs& base, const Trs& difference) {
    return {base.translation + difference.translation, base.rotation * difference.rotation,
            base.scale * difference.scale};
}

float difference(const Transform& actual, const Trs& wanted) {
    const Trs got = offline::loaded(actual);
    return glm::length(towards(wanted.rotation, got.rotation) - wanted.rotation) +
           glm::distance(got.translation, wanted.translation) + glm::distance(got.scale, wanted.scale);
}

Scene chain_with_morph() {
    Scene scene = chain(joint_count);
    scene.morphs.push_back({"swell", joint_count, 0.25F});
    scene.meshes[0].targets.push_back({0, 1, {}});
    scene.meshes[0].targets[0].deltas.push_back({0, {0.1F, 0, 0}});
    return scene;
}

class Sampling : public testing::Test {
protected:
    struct Values {
        std::vector<Transform> transforms = std::vector<Transform>(joint_count + 1);
        std::vector<float> weights = {0};
        std::vector<std::uint8_t> visible = std::vector<std::uint8_t>(joint_count + 1, 1);

        PoseSpans spans() { return {transforms, weights, visible}; }
        Trs operator[](std::size_t node) const { return offline::loaded(transforms[node]); }
    };

    /// By its number, a joint turns, moves, scales, holds another pose or has no track.
    offline::CookedClip varied(std::uint32_t seed) {
        std::vector<std::uint32_t> nodes;
        for (std::uint32_t node = 0; node < joint_count; ++node) {
            if ((node + seed) % 5 != 0) nodes.push_back(node);
        }
        offline::CookedClip clip{clip_of(character.cooked, nodes, 1, [&](std::uint32_t node, float time, Trs& t) {
            const std::uint32_t kind = node + seed;
            const auto n = static_cast<float>(kind);
            t.rotation = turn(50 * n + (kind % 4 == 0 ? 0 : 40 * time), {1, std::sin(n), std::cos(n)});
            if (kind % 3 == 0) t.translation += glm::vec3(time, 0, -time) / 8.0F;
            if (kind % 2 == 0) t.scale = glm::vec3(1.1F, 1, kind % 6 == 0 ? 1 + time / 4 : 0.9F);
        })};
        clip.weight_tracks.push_back({0});
        for (std::size_t i = 0; i < clip.frame_count; ++i) {
            clip.weight_tracks[0].frames.push_back(static_cast<float>(i + seed) / 40);
        }
        return clip;
    }

    offline::CookedClip additive(offline::CookedClip clip) {
        clip.additive.emplace();
        for (const offline::SceneNode& node : character.cooked.nodes) clip.additive->transforms.push_back(node.rest);
        return clip;
    }

    static Values sampled(const Animation& animation, float time) {
        Values values;
        EXPECT_TRUE(animation.sample(time, values.spans()));
        return values;
    }

    Character character{chain_with_morph()};
    const Animation& first = character.add(varied(1));
    const Animation& second = character.add(varied(2));
    const std::vector<float> mask{0, 0, 0, 0, 0, 0.25F, 1, 1, 0, 0.5F, 1, 1};
};

TEST_F(Sampling, ABlendFollowsItsWeightAndMaskAndLeavesMaskedNodesAlone) {
    const Values base = sampled(first, 0.31F), top = sampled(second, 0.77F);
    for (const float weight : {0.0F, 0.4F, 1.0F}) {
        for (const std::vector<float>& shares : {mask, {}}) {
            Values values = base;
            ASSERT_TRUE(second.blend(0.77F, values.spans(), weight, shares));
            for (std::size_t i = 0; i <= joint_count; ++i) {
                const float share = shares.empty() ? weight : weight * shares[i];
                EXPECT_LE(difference(values.transforms[i], share > 0 ? between(base[i], top[i], share) : base[i]),
                          share > 0 ? 2e-6 : 0)
                    << i;
            }
            EXPECT_NEAR(values.weights[0], glm::mix(base.weights[0], top.weights[0], weight), 1e-6);
        }
    }
}

TEST_F(Sampling, AMixIsTheWeightedMeanInAnyOrder) {
    const Animation& third = character.add(varied(3));
    const Values a = sampled(first, 0.1F), b = sampled(second, 0.52F), c = sampled(third, 0.93F);
    std::array<Animation::Weighted, 4> all{
        {{&first, 0.1F, 1}, {&second, 0.52F, 6}, {&third, 0.93F, 3}, {&third, 0, 0}}};
    for (int order = 0; order < 4; ++order) {
        std::rotate(all.begin(), all.begin() + 1, all.end());
        Values values;
        ASSERT_TRUE(Animation::mix(all, values.spans()));
        for (std::size_t i = 0; i <= joint_count; ++i) {
            const glm::quat side = b[i].rotation;
            const Trs mean{
                a[i].translation * 0.1F + b[i].translation * 0.6F + c[i].translation * 0.3F,
                glm::normalize(towards(side, a[i].rotation) + side * 6.0F + towards(side, c[i].rotation) * 3.0F),
                a[i].scale * 0.1F + b[i].scale * 0.6F + c[i].scale * 0.3F};
            EXPECT_LT(difference(values.transforms[i], mean), 2e-6) << i;
        }
        EXPECT_NEAR(values.weights[0], a.weights[0] * 0.1F + b.weights[0] * 0.6F + c.weights[0] * 0.3F, 1e-6);
    }
}

TEST_F(Sampling, AMixSkipsOnlyWhatItsClipsShare) {
    // The first two have the same tracks and scales. Each of the others differs from them in one way.
    const auto clip = [&](float seed, const std::vector<std::uint32_t>& nodes, float scale, float growth) {
        return &character.add({clip_of(character.cooked, nodes, 1, [=](std::uint32_t node, float time, Trs& t) {
            t.rotation = turn(seed * (node == 1 ? 9 + 20 * time : 15), {1, 0, 0});
            t.translation.z = seed * (node == 2 ? time : 0.5F) / 10;
            t.scale.z = scale + growth * time;
        })});
    };
    const std::array clips{clip(1, {0, 1, 2}, 1, 0), clip(2, {0, 1, 2}, 1, 0), clip(3, {0, 1, 2, 8}, 1, 0),
                           clip(4, {0, 1, 2}, 2, 0), clip(5, {0, 1, 2}, 1, 0.5F)};
    for (const Animation* heavy : clips) {
        for (const Animation* middle : clips) {
            const std::array<Animation::Weighted, 3> all{{{heavy, 0.3F, 5}, {middle, 0.6F, 3}, {clips[1], 0.9F, 2}}};
            const Values a = sampled(*heavy, 0.3F), b = sampled(*middle, 0.6F), c = sampled(*clips[1], 0.9F);
            Values values;
            ASSERT_TRUE(Animation::mix(all, values.spans()));
            for (std::size_t i = 0; i <= joint_count; ++i) {
                const Trs mean{a[i].translation * 0.5F + b[i].translation * 0.3F + c[i].translation * 0.2F,
                               glm::normalize(a[i].rotation * 5.0F + b[i].rotation * 3.0F + c[i].rotation * 2.0F),
                               a[i].scale * 0.5F + b[i].scale * 0.3F + c[i].scale * 0.2F};
                EXPECT_LT(difference(values.transforms[i], mean), 2e-6) << i;
            }
        }
    }
}

TEST_F(Sampling, AnAdditiveClipMultipliesOnTheRight) {
    const Animation& layer = character.add(additive(varied(3)));
    const Values base = sampled(first, 0.31F), delta = sampled(layer, 0.6F);
    EXPECT_EQ(difference(delta.transforms[2], {}), 0) << "it has no track";
    for (const float weight : {0.4F, 1.0F}) {
        for (const std::vector<float>& shares : {mask, {}}) {
            Values values = base;
            ASSERT_TRUE(layer.add(0.6F, values.spans(), weight, shares));
            for (std::size_t i = 0; i <= joint_count; ++i) {
                const float share = shares.empty() ? weight : weight * shares[i];
                EXPECT_LT(difference(values.transforms[i], on_top(base[i], between({}, delta[i], share))), 2e-6) << i;
            }
            EXPECT_NEAR(values.weights[0], base.weights[0] + weight * delta.weights[0], 1e-6);
        }
    }
}

TEST_F(Sampling, AnAdditiveClipKeepsItsErrorOnTopOfItsReference) {
    offline::CookedClip clip = additive({sway(character.cooked)});
    clip.tracks.erase(clip.tracks.begin() + 3);
    // The reference reaches much farther than the rest pose.
    for (Trs& transform : clip.additive->transforms) transform = {{0, 1, 0.5F}, turn(10, {1, 0, 0}), glm::vec3(1.1F)};
    const Animation& layer = character.add(clip);
    EXPECT_LE(layer.clip().error(), 1e-4);

    std::vector<offline::SceneNode> nodes = character.cooked.nodes;
    for (offline::SceneNode& node : nodes) node.rest = clip.additive->transforms[0];
    for (offline::SampledTrack& track : clip.tracks) {
        for (Trs& frame : track.frames) frame = on_top(nodes[0].rest, frame);
    }
    Pose pose(character.model);
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        std::ranges::fill(pose.transforms(), offline::stored(nodes[0].rest));
        ASSERT_TRUE(layer.add(static_cast<float>(clip.time_of(frame)), {pose.transforms()}));
        pose.update();
        const std::vector<glm::dmat4> exact = matrices_at(nodes, clip, frame);
        for (std::size_t i = 0; i < joint_count; ++i) EXPECT_LT(gap(pose.matrices()[i], exact[i]), 1.1e-4) << i;
        EXPECT_LE(pose.matrices()[joint_count - 1].z.w, layer.clip().bounds().upper.z);
    }
}

TEST_F(Sampling, SpansThatDoNotFitAreRefused) {
    Values values;
    EXPECT_EQ(first.sample(0, {std::span(values.transforms).first(3)}).error().code, ErrorCode::no_room);
    EXPECT_EQ(first.sample(0, values.spans(), std::span(mask).first(3)).error().code, ErrorCode::no_room);
    EXPECT_EQ(first.sample(0, {values.transforms, {}, {}, first.skeleton() + 1}).error().code, ErrorCode::mismatch);
    EXPECT_EQ(first.add(0, values.spans()).error().code, ErrorCode::mismatch);
    EXPECT_EQ(difference(values.transforms[0], {}), 0);
}

TEST_F(Sampling, AClipKeepsItsEventsFlagsAndOwnTolerance) {
    offline::CookedClip clip = varied(1);
    clip.events = {{"left", 0}, {"right", 0.5F}, {"dust", 0.5F}};
    clip.loops = true;
    clip.root_joint = "J0";
    clip.tolerance = 0.01;
    const Clip& stored = character.add(clip).clip();
    ASSERT_EQ(stored.events().size(), 3);
    EXPECT_EQ(stored.events()[2].name, "dust");
    EXPECT_EQ(stored.events()[2].time, 0.5F);
    EXPECT_TRUE(stored.loops() && !stored.additive() && !first.clip().loops());
    EXPECT_EQ(stored.root_joint(), "J0");
    EXPECT_THAT(stored.error(), testing::AllOf(testing::Gt(1e-3), testing::Le(0.01)));
}

}  // namespace
}  // namespace kiln::test
