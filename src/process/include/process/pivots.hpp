#pragma once

#include <cstdint>
#include <vector>

#include "base/diagnostics.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Does bind_clips() for a rig that may have come through a converter built on Assimp, which leaves pivot nodes and
/// unbaked unit scales in it.
void bind_through_pivots(Scene& scene, const Rig& rig, Warnings& warnings);

/// Returns the rig's nodes, each where a file without pivots would have it.
std::vector<SceneNode> nodes_without_pivots(const Rig& rig);

/// For each of `nodes`, the index of the node of that name among `others`, or none. Names match as in binding.
std::vector<std::uint32_t> match_names(const std::vector<SceneNode>& nodes, const std::vector<SceneNode>& others);

/// Returns the transform that applies `inner`, then `outer`. Shear is lost.
SceneTransform compose(const SceneTransform& outer, const SceneTransform& inner);

/// Returns the node's track. If the clip has none, adds one that holds `still`.
SampledTrack& track_for(RawClip& clip, std::uint32_t node, const SceneTransform& still);

}  // namespace kiln::offline
