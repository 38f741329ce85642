// Between an attribute's values and its bytes.
#pragma once

#include <glm/ext/vector_float4.hpp>
#include <span>

#include "kiln/mesh.hpp"

namespace kiln::offline {

/// Writes, one after another, the nearest values that the attribute's format, scale and bias can hold. Fills `stored`
/// with those values as the runtime reads them.
void store(const VertexAttribute& attribute, std::span<const glm::vec4> values, char* out, glm::vec4* stored);

}  // namespace kiln::offline
