#include "light.hpp"

#include <cmath>

namespace kiln::offline {

TransferCurve::TransferCurve(bool srgb) {
    // Rounding to a float, or to a step, hides the last bit of the C library's pow().
    const auto decoded = [srgb](double code) {
        const double value = code / 255;
        return !srgb ? value : value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    };
    int step = 0;
    for (int code = 0; code < 256; ++code) {
        colors_[code] = static_cast<float>(decoded(code));
        alphas_[code] = static_cast<float>(code) / 255;
        const auto end = static_cast<int>(std::lround(decoded(code + 0.5) * steps));
        for (; step < end && step <= steps; ++step) codes_[step] = static_cast<std::uint8_t>(code);
    }
}

const TransferCurve& TransferCurve::of(bool srgb) {
    static const TransferCurve curves[] = {TransferCurve(false), TransferCurve(true)};
    return curves[srgb ? 1 : 0];
}

}  // namespace kiln::offline
