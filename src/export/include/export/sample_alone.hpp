#pragma once

#include "kiln/player.hpp"

namespace kiln::offline {

/// Samples a clip as a player with nothing else to play shows it: an additive clip is added to the rest pose.
inline void sample_alone(const Animation& animation, float time, Pose& pose) {
    if (animation.clip().additive()) {
        Player player;
        player.play(animation, Repeat::once);
        player.seek(time);
        player.sample(pose);
    } else {
        animation.sample(time, pose);
    }
}

}  // namespace kiln::offline
