// Retargeting needs a pose that means the same for both skeletons. A stance is such a pose.
#pragma once

#include <span>

#include "retarget/humanoid.hpp"

namespace kiln::offline {

/// A humanoid that stands upright on flat feet and looks ahead.
struct Stance {
    Posture posture;  ///< A node that is no bone of the body follows its parent.
    BodyAxes axes;
    bool is_rest = false;  ///< Otherwise its height above the ground means nothing.
};

/// Returns the rest pose if that is a T pose, an A pose or the like. Many a clip's file rests on a frame of its take
/// instead, and a T pose that faces along `axes` is then worked out from the bones and from how `clips` bend them.
/// With no clips, as for a model, any symmetrical rest pose will do: a character may be built hunched.
Stance stance_of(const Figure& figure, const Humanoid& body, std::span<const RawClip> clips, const BodyAxes& axes);

/// Turns the limbs and fingers of a model's stance to point as those of the source's do. `facing` turns the source to
/// face as the model does.
void align_limbs(const Figure& figure, const Humanoid& body, Stance& stance, const Figure& source,
                 const Humanoid& source_body, const Posture& source_posture, const glm::dquat& facing);

}  // namespace kiln::offline
