#pragma once

#include <glm/ext/vector_double3.hpp>
#include <span>
#include <vector>

#include "scene/clip.hpp"

namespace kiln::offline {

/// Frames, both included.
struct FrameRange {
    std::size_t first, last;
};

/// Takes the sway out of a value that has been measured on each frame of a clip, and keeps its two ends. The result
/// is constant during each of `stands`, which ascend. Between stands it is the straight line at constant speed if that
/// stays within `sway` of the value, and otherwise the widest moving average that does.
std::vector<glm::dvec3> steady_path(const RawClip& clip, std::span<const glm::dvec3> values,
                                    std::span<const FrameRange> stands, double sway);

}  // namespace kiln::offline
