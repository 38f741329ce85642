// What the edits of a clip do to its curves.
#pragma once

#include "base/diagnostics.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Returns the part between two times, starting at 0. A jump at the very end belongs to what follows.
KeyedCurve cut_curve(const KeyedCurve& curve, double from, double to);

/// Makes each curve end at its first value, by spreading the difference over the clip, which must have a length.
void close_curves(RawClip& clip);

/// Subtracts the curves of `base`, stretched to the clip's length. A curve that `base` lacks loses its own first value.
void subtract_curves(RawClip& clip, const RawClip& base);

/// Moves the curves of all clips from the scene's nodes to the rig's, and warns of those that have no node there.
/// `sources` has the scene's node for each of the rig's, or none; the rest are matched by name.
void bind_curves(Scene& scene, const Rig& rig, std::span<const std::uint32_t> sources, Warnings& warnings);

}  // namespace kiln::offline
