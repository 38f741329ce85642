#pragma once

#include "json.hpp"
#include "kiln/clip.hpp"

namespace kiln::cli {

/// Prints what a clip holds besides its tracks, on lines of their own: its root motion and its events.
void print_clip_notes(const Clip& clip);

/// Adds those, and whether the clip loops or is additive.
void add_clip_notes(const Clip& clip, Json& json);

}  // namespace kiln::cli
