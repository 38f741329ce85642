// The meshes' part of `kiln info`.
#pragma once

#include "json.hpp"
#include "kiln/model.hpp"

namespace kiln::cli {

void print_meshes(const Model& model);

Json mesh_json(const Mesh& mesh);

}  // namespace kiln::cli
