// Lights and cameras.
#pragma once

#include "collada/properties.hpp"

namespace kiln::offline::collada {

/// A `<light>` or `<camera>` where a `<node>` shows it.
struct OpticsInstance {
    Element element;
    Element shown_by;
    std::uint32_t node = 0;  ///< In the Scene.
};

/// Both return whether the scene has gained one. Lengths are in the file's unit.
bool import_light(Document& document, const OpticsInstance& instance, DrivenValues<std::string>& values, Scene& scene);
bool import_camera(Document& document, const OpticsInstance& instance, DrivenValues<std::string>& values, Scene& scene);

}  // namespace kiln::offline::collada
