#include "texture/half.hpp"

#include <cmath>

namespace kiln::offline {
namespace {

/// Negative values and NaNs become zero.
std::uint16_t clipped_half(std::uint16_t half) {
    return half > 0x7C00 ? std::uint16_t{0} : std::min(half, half_one);
}

}  // namespace

std::array<std::uint8_t, 4> to_srgb8(const HalfTexel& texel) {
    static const auto curve = [] {
        std::array<std::uint8_t, half_one + 1> table{};
        for (std::uint16_t half = 0; half <= half_one; ++half) {
            const double value = from_half(half);
            const double encoded = value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
            table[half] = static_cast<std::uint8_t>(std::lround(255 * encoded));
        }
        return table;
    }();
    return {curve[clipped_half(texel[0])], curve[clipped_half(texel[1])], curve[clipped_half(texel[2])], 255};
}

}  // namespace kiln::offline
