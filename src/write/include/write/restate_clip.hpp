// Changes what a .kclip says of itself, and leaves its poses. Both functions take a file that the runtime has opened.
#pragma once

#include <span>

#include "kiln/animation.hpp"

namespace kiln::offline {

/// False for a file of an older layout, which has no room for an error and bounds.
bool can_restate_clip(std::span<const char> file);

/// Sets the clip's error and bounds, and renews the file's hash.
void restate_clip(std::span<char> file, float error, const Bounds& bounds);

}  // namespace kiln::offline
