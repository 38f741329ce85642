// Events across loops, fades, large steps and reverse play.
#include "mixing.hpp"
#include "scene/values.hpp"

namespace kiln::test {
namespace {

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
