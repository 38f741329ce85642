#pragma once

#include <cstdint>
#include <span>

#include "kiln/math.hpp"

namespace kiln {

/// A pose in memory that the caller owns. Sampling skips a span that is empty.
struct PoseSpans {
    std::span<Transform> transforms;       ///< For each node, relative to its parent.
    std::span<float> morph_weights = {};   ///< For each morph.
    std::span<std::uint8_t> visible = {};  ///< For each node, 1 if its instances are drawn and otherwise 0.
    /// Identifies the model, as Animation::skeleton() does. With 0, only the sizes of the spans are checked.
    std::uint64_t skeleton = 0;
};

}  // namespace kiln
