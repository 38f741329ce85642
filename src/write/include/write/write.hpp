#pragma once

#include <string>

#include "base/buffer.hpp"
#include "kiln/model.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// The bytes of a .kmesh, from a scene that has been through every pass.
Buffer<char> write_model(const Scene& scene);

std::string write_material_xml(const Scene& scene);

/// Every instance of a cooked model as OBJ triangles, read through the runtime alone. Whatever the model was cooked
/// as, they are in world space and metres, right-handed, Y up and counter-clockwise, with V from the bottom.
std::string write_obj(const Model& model);

}  // namespace kiln::offline
