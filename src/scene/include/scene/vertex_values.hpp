// Between an attribute's values and its bytes.
#pragma once

#include <glm/ext/vector_float4.hpp>

#include "kiln/mesh.hpp"

namespace kiln::offline {

/// Writes the nearest value that the attribute's format, scale and bias can hold, and returns that value as the
/// runtime reads it.
glm::vec4 store(const VertexAttribute& attribute, const glm::vec4& value, char* out);

}  // namespace kiln::offline
