#pragma once

#include <algorithm>
#include <cmath>

#include "texture/pixels.hpp"

namespace kiln::offline {

/// Completes a normal of which a codec stores only x and y.
inline Texel unit_normal(std::uint8_t red, std::uint8_t green) {
    const int x = 2 * red - 255, y = 2 * green - 255;
    const float z = std::sqrt(static_cast<float>(std::max(255 * 255 - x * x - y * y, 0)));
    return {red, green, static_cast<std::uint8_t>((z + 256) / 2), 255};
}

}  // namespace kiln::offline
