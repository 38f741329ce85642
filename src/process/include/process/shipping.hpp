// The passes that options turn on, in the order in which the pipeline runs them.
#pragma once

#include "base/diagnostics.hpp"
#include "kiln/model.hpp"
#include "scene/cooked_scene.hpp"
#include "scene/vertex_spec.hpp"

namespace kiln::offline {

/// Before welding: removes the attributes that will not be stored, so that they split no vertices.
void drop_unstored(Scene& scene, const VertexSpec& spec);

/// Sets each CookedMesh::layout, and rounds positions as it will, so that later passes work on what
/// the game draws. Warns where that shows and of attributes that a mesh lacks. Throws if the layout cannot hold a skin.
void choose_layouts(CookedScene& scene, const VertexSpec& spec, Warnings& warnings);

/// Gives each mesh that has none up to `count` levels, each with about half the triangles of the last, and may add
/// vertices for them. No seam opens, and what a skin or a blend shape bends keeps the triangles for it.
void make_lods(CookedScene& scene, std::size_t count);

/// Regroups the triangles of each section of each level into meshlets, and orders vertices by first use again.
void make_meshlets(CookedMesh& mesh);

/// Warns of UVs and colours that a written model's formats have changed enough to see.
void check_packing(const Model& model, Warnings& warnings);

}  // namespace kiln::offline
