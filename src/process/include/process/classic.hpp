// Binding clips where a classic file is on one side or both. As with bind_clips(), the rig's nodes then replace the
// scene's, and both must be in one space and unit.
#pragma once

#include "base/diagnostics.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// For a scene from a .clip file. As in the engines, each node takes the track of its name, or else the identity.
void bind_classic_clip(Scene& scene, const Rig& rig, Warnings& warnings);

/// bind_clips() for a rig that may come from an old converter, with its pivot nodes and unbaked unit scales.
/// `rests_at_bind` is for one from a .mesh, which knows no rest pose: what a clip leaves alone then stays as it is in
/// the clip's file.
void bind_through_pivots(Scene& scene, const Rig& rig, bool rests_at_bind, Warnings& warnings);

/// How many of these nodes have one of the same name among `others`, as binding would match them.
std::size_t count_shared_names(const std::vector<Node>& nodes, const std::vector<Node>& others);

}  // namespace kiln::offline
