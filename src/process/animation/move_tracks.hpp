#pragma once

#include "animation/clip_poses.hpp"

namespace kiln::offline {

/// Returns the indices of the topmost tracks that move, other than those above `carrier`, which may be none. So props
/// and targets beside the hips go with them.
std::vector<std::size_t> tracks_that_carry(const RawClip& clip, const Body& body, std::uint32_t carrier);

/// Moves those tracks by one rigid transform of model space on each frame.
void move_tracks(RawClip& clip, const Body& body, std::span<const std::size_t> tracks,
                 std::span<const glm::dmat4> moves);

}  // namespace kiln::offline
