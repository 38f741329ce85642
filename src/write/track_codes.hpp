#pragma once

#include <vector>

#include "scene/packed_clip.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Returns a clip's TCOD block, as docs/format.md describes it. Each step of the tracks must be one that a step code
/// can state, and each low value a whole number of its steps.
std::vector<char> encode_tracks(const CookedClip& clip, const PackedClip& packed, const Rig& rig);

}  // namespace kiln::offline
