// How tracks are stored: their size, their hard cases, damaged files, and the joint that binding blames.
#include "characters.hpp"
#include "scene/values.hpp"
#include "support/use_everything.hpp"

namespace kiln::test {
namespace {

/// The farthest that a point near any joint is, on any frame, from where the uncompressed clip has it.
double joint_error(const Character& character, const offline::RawClip& clip, const Animation& animation) {
    double worst = 0;
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        const std::vector<glm::dmat4> exact = matrices_at(character.cooked.nodes, clip, frame);
        const Pose pose = posed(character.model, animation, static_cast<float>(clip.time_of(frame)));
        for (std::size_t i = 0; i < exact.size(); ++i) worst = std::max(worst, gap(pose.matrices()[i], exact[i], 1e-3));
    }
    return worst;
}

TEST(ClipCodec, ALongChainNeedsNoMoreBitsForEachJointThanAShortOne) {
    const auto bits_for_each_joint = [](std::uint32_t joints) {
        Character character(chain(joints));
        const offline::RawClip clip = sway(character.cooked);
        const offline::PackedClip packed = compress_clip({clip}, character.rig, 1e-4);
        EXPECT_LE(joint_error(character, clip, character.add(clip, 1e-4)), packed.error + 1e-5);
        double bits = 0;
        for (const offline::PackedSeries& series : packed.series) bits += series.bits;
        return bits / joints;
    };
    // Without error feedback, eight times the reach would cost each of three floats over three bits more.
    EXPECT_LT(bits_for_each_joint(32), bits_for_each_joint(4) + 3);
}

TEST(ClipCodec, AStillTrackTakesAFewBytesBesideItsNameAndKeepsRoundNumbers) {
    Character character(chain(41));
    const auto cooked = [&](std::uint32_t count) {
        std::vector<std::uint32_t> nodes;
        nodes.reserve(count);
        for (std::uint32_t node = 0; node < count; ++node) nodes.push_back(node);
        return clip_of(character.cooked, nodes, 0.1, [](std::uint32_t node, float, Trs& t) {
            t.rotation = turn(static_cast<float>(node), {1, 2, 3});
        });
    };
    character.add(cooked(1));
    const Animation& animation = character.add(cooked(41));
    EXPECT_LT(character.clip_bytes[1].size() - character.clip_bytes[0].size(), 40 * (sizeof "J10" + 24));
    EXPECT_EQ(animation.clip().tracks()[40].name, "J40");
    const Transform last = posed(character.model, animation, 0).transforms()[40];
    EXPECT_THAT(last.translation, testing::FieldsAre(0, 0.25F, 0));
    EXPECT_THAT(last.scale, testing::FieldsAre(1, 1, 1));
}

TEST(ClipCodec, TumblingMirroredAndUnevenlyScaledJointsStayWithinTheError) {
    Character character(chain(6));
    for (const glm::vec3 scale : {glm::vec3(1), glm::vec3(-1, 1, 1), glm::vec3(2, 0.5F, 1), glm::vec3(1, 0, 1)}) {
        const offline::RawClip clip =
            clip_of(character.cooked, {0, 1, 2, 4, 5}, 1, [&](std::uint32_t node, float time, Trs& t) {
                t.rotation = turn(180 + 170 * static_cast<float>(node) * time, {1, time, std::cos(3 * time)});
                if (node == 1 || node == 4) t.scale = scale;
            });
        const Animation& animation = character.add(clip);
        EXPECT_LE(animation.clip().error(), 1e-4);
        EXPECT_LE(joint_error(character, clip, animation), animation.clip().error() + 2e-6);
    }
}

TEST(ClipCodec, ALoopEndsExactlyAsItStartsAndAScaleOfZeroIsExact) {
    Character character(chain(5));
    offline::RawClip clip = sway(character.cooked);
    for (offline::SampledTrack& track : clip.tracks) track.frames.back() = track.frames.front();
    clip.tracks[4].frames[10].scale = glm::vec3(0);
    clip.tracks[4].frames[11].scale = glm::vec3(0);
    const Animation& animation = character.add(clip);
    EXPECT_LT(gap(posed(character.model, animation, 0).matrices(), posed(character.model, animation, 1).matrices()),
              2e-6);
    EXPECT_THAT(posed(character.model, animation, 0.35F).transforms()[4].scale, testing::FieldsAre(0, 0, 0));
}

TEST(ClipCodec, ACutFileIsRefusedAndAChangedOneIsSafe) {
    Character character(chain(3));
    offline::CookedClip clip{sway(character.cooked, 0.1)};
    clip.tracks.erase(clip.tracks.begin() + 1);
    clip.tracks[1].frames[1].scale.x = 2;
    clip.root_motion = clip.tracks[0].frames;
    clip.events = {{"step", 0.05F}};
    character.add(clip);
    const std::string whole = character.clip_bytes[0];
    const auto opens = [&](const std::string& text) {
        const std::span<const std::byte> all = std::as_bytes(std::span(text));
        const std::vector<std::byte> bytes(all.begin(), all.end());  // With nothing readable behind it.
        const Result<Clip> opened = Clip::open(bytes);
        if (opened) use_everything(character.model, *opened);
        return opened ? "" : opened.error().message;
    };
    std::size_t damaged_codes = 0;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        ASSERT_STRNE(opens(whole.substr(0, at)), "") << at;
        for (const int mask : {1, 255}) {
            std::string changed = whole;
            changed[at] = static_cast<char>(changed[at] ^ mask);
            if (std::string_view(opens(changed)) == "the tracks' codes are damaged") ++damaged_codes;
        }
    }
    EXPECT_GT(damaged_codes, 20);
}

/// Binds a chain's clip to the chain after a change. Returns the joint that the error names, and its message.
std::string refusal_after(const std::function<void(Scene&)>& change, bool additive = false) {
    Character source(chain(6));
    offline::CookedClip clip{sway(source.cooked, 0.1)};
    if (additive) {
        clip.additive = {std::vector<Trs>(source.cooked.nodes.size())};
        for (offline::SampledTrack& track : clip.tracks) {
            for (Trs& frame : track.frames) frame.translation = glm::vec3(0);
        }
    }
    Scene scene = chain(6);
    change(scene);
    const Character target(std::move(scene));
    const Result<Animation> animation = Animation::bind(target.model, source.add(clip).clip());
    return animation ? "" : std::string(animation.error().subject) + ": " + animation.error().message;
}

TEST(ClipCodec, BindingNamesAJointThatDoesNotFitAndSaysWhy) {
    using testing::MatchesRegex;
    const auto rename = [](Scene& scene) {
        for (std::size_t i = 2; i < 6; ++i) scene.nodes[i].name += "x";
    };
    const auto bones = [](glm::vec3 offset) {
        return [offset](Scene& scene) {
            for (offline::SceneNode& node : scene.nodes) node.rest.translation = offset;
        };
    };
    for (const bool additive : {false, true}) {
        EXPECT_EQ(refusal_after(bones({0, 0.3F, 0}), additive), "");
        EXPECT_THAT(refusal_after(rename, additive), MatchesRegex("J2: the model lacks.*"));
        EXPECT_THAT(refusal_after([](Scene& scene) { scene.nodes[4].parent = 1; }, additive),
                    MatchesRegex("J4: .*another parent.*"));
        EXPECT_THAT(refusal_after(bones({0, 0.1F, 0}), additive), MatchesRegex("J.: .*over twice as long.*"));
        EXPECT_THAT(refusal_after(bones({0, 0.6F, 0}), additive), MatchesRegex("J.: .*under half as long.*"));
        EXPECT_THAT(refusal_after(bones({0.25F, 0, 0}), additive), MatchesRegex("J1: .*other axes.*"));
    }
}

}  // namespace
}  // namespace kiln::test
