#pragma once

#include <span>

#include "animation/moving_parts.hpp"
#include "scene/packed_clip.hpp"

namespace kiln::offline {

/// Fills ten of `series` for each of the clip's parts, with few bits, so that no watched point is out by more than
/// `tolerance` on any frame. Returns the measured error, which is larger only if floats can do no better.
double pack_parts(const CookedClip& clip, std::span<const MovingPart> parts, double tolerance,
                  std::span<PackedSeries> series);

}  // namespace kiln::offline
