// Passes over a valid Scene, in the order in which the pipeline runs them. Each relies on those before it.
#pragma once

#include <cstdint>

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// Makes every name printable UTF-8, and warns if some were not UTF-8.
void clean_names(Scene& scene, Warnings& warnings);

/// Joins the slots of a mesh that hold the same material in all of its instances.
void merge_slots(Scene& scene);

/// Keeps each point's `limit` largest weights, in whole weight_steps that sum to one, and warns of a visible loss.
/// A point with none gets one for its instance's own node; a mesh with none at all loses its skin.
void limit_influences(Scene& scene, std::size_t limit, Warnings& warnings);

/// Sorts a mesh's targets by morph and full weight, and their deltas by point, leaving one of each and none that is
/// zero.
void tidy_targets(Mesh& mesh);

/// Gives every corner a unit normal: the source's where it has one, otherwise the angle-weighted mean of the
/// faces that the mesh's smoothing joins there.
void make_normals(Mesh& mesh);

/// Turns corners with equal positions, attributes, weights and deltas into shared vertices.
/// May leave vertices that nothing uses.
void weld(Mesh& mesh);

/// Cuts each polygon of n corners into n - 2 triangles that stay inside its outline.
void triangulate(Mesh& mesh);

/// Gives each node that owns faces of a shared mesh (see Mesh::face_nodes) a mesh and an instance of its own.
void split_by_node(Scene& scene);

/// Goes from the importers' conventions to a space's, and multiplies lengths by `scale`.
void convert_space(Scene& scene, Space space, double scale);

/// Adds the tangents that MikkTSpace gives for the mesh as it now is, splitting vertices that need several.
/// They follow the UV set of the mesh's normal map, or else the first. A mesh without UVs gets none.
void make_tangents(Scene& scene);

/// Sorts triangles into one section a slot and orders them for the vertex cache, then orders vertices by first use.
/// Drops slots whose triangles all use a vertex twice, and vertices that no triangle uses.
void order(Mesh& mesh);

/// Restates weights and targets for the final vertices, and works out how each target turns the normals.
void finish_deformers(Mesh& mesh);

/// Removes meshes without triangles, then the materials and images that nothing uses.
void drop_unused(Scene& scene);

/// Makes Scene::joints from the instances' skins and nodes, and has weights and instances refer to that.
void gather_joints(Scene& scene);

/// Makes material names unique and not empty, since engines look materials up by name.
void name_materials(Scene& scene, Warnings& warnings);

/// Warns of a mesh that lies so far out, as a scan in map coordinates does, that floats have lost its detail.
void check_precision(const Scene& scene, Warnings& warnings);

/// Sets Scene::bounds.
void measure_bounds(Scene& scene);

}  // namespace kiln::offline
