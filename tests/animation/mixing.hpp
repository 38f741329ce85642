// A player and a chain of joints, with clips whose poses show their weights.
#pragma once

#include <gmock/gmock.h>

#include <random>

#include "characters.hpp"
#include "kiln/player.hpp"

namespace kiln::test {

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

}  // namespace kiln::test
