#pragma once

#include <cstddef>

#include "mesh/group_by.hpp"
#include "scene/welded_scene.hpp"

namespace kiln::offline {

/// About how many triangles a patch has: enough that few vertices lie on its border, and few enough for a core's cache.
inline constexpr std::size_t patch_triangles = std::size_t{1} << 14;

/// A mesh's triangles by material slot, and within a slot by patch of neighbours. Groups may be empty.
struct Patches {
    Groups triangles;
    std::size_t per_slot;
};

/// Patches that are near in number are mostly near in space.
Patches cut_into_patches(const WeldedMesh& mesh);

}  // namespace kiln::offline
