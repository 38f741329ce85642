// For importers that join several parts, each with attributes of its own, into one mesh.
#pragma once

#include "base/diagnostics.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {

/// Gives the positions that the attributes do not reach yet a missing normal, a zero UV and white.
void pad_attributes(Mesh& mesh);

/// Zeroes each normal, UV and colour that is not finite, and warns.
void zero_bad_attributes(Mesh& mesh, Warnings& warnings);

}  // namespace kiln::offline
