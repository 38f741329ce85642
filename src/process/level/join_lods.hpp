#pragma once

#include <cstdint>
#include <glm/ext/matrix_float4x4.hpp>
#include <span>
#include <vector>

#include "process/passes.hpp"

namespace kiln::offline {

/// One mesh of one level, and its place in the joined mesh.
struct LodPart {
    std::uint32_t mesh = 0;
    std::uint32_t level = 0;
    glm::mat4 matrix{1};                       ///< From its own space to that of the joined mesh.
    std::vector<std::uint32_t> sections = {};  ///< The joined section of each of its own.
    /// The joined skin's joint for each of its own, or the one that a rigid part follows. Empty if no part is skinned.
    std::vector<std::uint32_t> joints = {};
    std::vector<std::uint32_t> morphs = {};  ///< The morph that drives each of its targets.
};

/// Makes one mesh of parts that come in order of level. Slot i is section i. The levels' errors are left at 0.
/// An attribute that only some parts have is zero in the others, or white for a colour.
OrderedMesh join_lods(std::span<const OrderedMesh> meshes, std::span<const LodPart> parts, std::size_t level_count);

}  // namespace kiln::offline
