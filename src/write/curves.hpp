#pragma once

#include "scene/clip.hpp"

namespace kiln::offline {

/// Returns a clip's curves in the order of their nodes, without the keys that straight lines replace to within a
/// ten-thousandth of a curve's range.
std::vector<KeyedCurve> reduced_curves(const RawClip& clip);

}  // namespace kiln::offline
