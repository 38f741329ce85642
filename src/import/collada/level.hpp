#pragma once

#include "collada/channels.hpp"
#include "collada/properties.hpp"

namespace kiln::offline::collada {

/// Adds the lights and cameras, and the properties of the nodes and of the scene. Returns the values that channels
/// drive.
std::vector<DrivenValue<std::string>> add_level(Document& document, const Hierarchy& hierarchy,
                                                const AnimationLibrary& animations, Scene& scene);

}  // namespace kiln::offline::collada
