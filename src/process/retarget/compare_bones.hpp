#pragma once

#include <cstddef>

#include "retarget/plan.hpp"

namespace kiln::offline {

/// How the bones between paired joints differ. Each is taken in the axes of its upper joint, so the rest poses do not
/// matter. A bone that the clips stretch or scale is left out, as a rule.
struct BoneComparison {
    std::size_t count = 0;
    double scale = 1;            ///< The median of the model's lengths over the source's.
    std::size_t differing = 0;   ///< By over 2%, once that scale is made up for.
    std::size_t misaligned = 0;  ///< They lie along other axes of their joints.
};

/// `counts` says for each node of the model whether bones to and from it count. If fewer than `least` of those are
/// rigid, all are compared.
BoneComparison compare_bones(const SkeletonPair& skeletons, const std::vector<bool>& counts, std::size_t least = 0);

}  // namespace kiln::offline
