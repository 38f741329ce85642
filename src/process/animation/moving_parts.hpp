#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scene/rig.hpp"

namespace kiln::offline {

/// A clip's root motion or one of its tracks, with all the still nodes that it carries.
struct MovingPart {
    std::uint32_t parent = none;              ///< An earlier part.
    std::optional<Matrix> offset = {};        ///< The still nodes between the two.
    std::optional<Transform> reference = {};  ///< What the track of an additive clip is added to.
    Box vertex_bounds = {};                   ///< What is drawn, in its own space.
    Box watched = {};                         ///< That, the nodes, and a little around it for things that are attached.
    /// At most how far a point moves for a change of 1 in a number of its transform.
    double per_rotation = 0, per_translation = 0, per_scale = 0;
    double largest_scale = 0;  ///< From its own space to the model's.
};

/// The root motion, then each track. The work on a clip then grows with what moves, not with the whole model.
std::vector<MovingPart> moving_parts(const CookedClip& clip, const Rig& rig);

/// Returns the part's transform, given that of its track.
Transform applied(const MovingPart& part, const Transform& own);

/// Gives each part's matrix in model space.
void place_parts(std::span<const MovingPart> parts, std::span<const Transform> transforms, std::span<Matrix> matrices);

/// Interpolates as playback does: linearly, and the rotation by a normalised lerp along the shorter arc.
Transform interpolate(const Transform& a, const Transform& b, float ratio);

}  // namespace kiln::offline
