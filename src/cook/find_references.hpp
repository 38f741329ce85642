#pragma once

#include "base/report.hpp"
#include "cook/options.hpp"
#include "import/source_formats.hpp"

namespace kiln::offline {

/// Makes a reference of each node whose property `source` names a model, and lists those sources in the report.
/// Asks only whether they exist, so an edit of one does not make this scene stale.
/// A cook of `only_clips` needs just to know the nodes, and leaves the paths empty.
/// In an ordinary model or clip, `source` may only tell where that came from. docs/levels.md has the rule.
void find_references(Scene& scene, const SourceFormats& sources, const CookOptions& options, bool only_clips,
                     Inputs& inputs, Report& report);

}  // namespace kiln::offline
