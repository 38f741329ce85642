#pragma once

#include <cstddef>

#include "scene/mesh.hpp"

namespace kiln::offline {

/// Returns one more than the highest material slot of any face, and at least 1.
std::size_t count_slots(const Faces& faces);

}  // namespace kiln::offline
