// Passes over clips, in the order in which the pipeline runs them.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/diagnostics.hpp"
#include "scene/packed_clip.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// Gives each clip a name that says something, and a file of its own. `stem` is that of the outputs.
std::vector<CookedClip> name_clips(std::vector<RawClip> takes, std::string_view stem);

/// Returns the name of the file for a clip of this name.
std::string clip_file_name(std::string_view stem, std::string_view name);

/// Warns of scales that are right on each frame, and far out between two.
void check_scales(const Scene& scene, Warnings& warnings);

/// Restates the scene's clips for another skeleton, whose nodes and morphs then replace the scene's.
/// Both must be in one space and unit. Warns about what does not match, and throws if they do not fit at all.
void bind_clips(Scene& scene, const Rig& rig, Warnings& warnings);

/// In the rig's units: 0.1 mm, or a ten-thousandth of its size if that is less.
double default_tolerance(const Rig& rig);

/// Uses as few bits as keep every point of the rig within `tolerance` of its place, on every frame.
/// Of a clip that has `times`, stores only the frames that are needed for that.
/// The result says how close it came, which is farther only if floats can do no better.
PackedClip compress_clip(const CookedClip& clip, const Rig& rig, double tolerance);

}  // namespace kiln::offline
