#pragma once

#include "fbx/records.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline::fbx {

/// Fills in corners and face_starts from a PolygonVertexIndex record, which may be null. Faces of fewer than three
/// corners stay for now, because layers count them. Returns how many positions the corners need.
std::size_t read_faces(const Record* record, Mesh& mesh);

/// Fills in smoothing and smoothing_data.
void read_smoothing(const Record& geometry, Mesh& mesh);

/// Removes points and lines, with all that the mesh holds for them. Returns how many there were.
std::size_t drop_short_faces(Mesh& mesh);

}  // namespace kiln::offline::fbx
