#pragma once

#include "collada/channels.hpp"
#include "collada/instances.hpp"
#include "collada/properties.hpp"

namespace kiln::offline::collada {

/// Samples each `<animation_clip>` or, in a file without any, the animations themselves.
std::vector<RawClip> sample_animations(Document& document, Sources& sources, AnimationLibrary library,
                                       const Hierarchy& hierarchy, const PlacedMorphs& morphs,
                                       std::span<const DrivenValue<std::string>> values, const Scene& scene,
                                       const ImportOptions& options, std::uint64_t source_size);

}  // namespace kiln::offline::collada
