#pragma once

#include "common/driven_values.hpp"
#include "fbx/sampler.hpp"

namespace kiln::offline::fbx {

/// Samples the values that the take moves from rest. Sets `approximated` as TakeSampler does.
std::vector<KeyedCurve> read_named_curves(const TakeContext& context, std::span<const DrivenValue<Target>> values,
                                          bool& approximated);

}  // namespace kiln::offline::fbx
