// The meshes' part of `kiln info`.
#pragma once

#include "json.hpp"
#include "kiln/model.hpp"

namespace kiln::cli {

/// Returns the name under which the artist knows each mesh. Where the mesh's own name is empty or a tool's,
/// that is the name of its first node.
std::vector<std::string_view> artists_mesh_names(const Model& model);

/// As in "(1, 0.5, 0)".
std::string point_text(const Float3& point);

void print_meshes(const Model& model);

Json meshes_json(const Model& model);

}  // namespace kiln::cli
