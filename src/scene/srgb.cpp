#include "scene/srgb.hpp"

#include <array>
#include <cmath>

#include "base/parallel.hpp"

namespace kiln::offline {

float srgb_to_linear(float encoded) {
    const double value = encoded;
    return static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
}

float linear_to_srgb(float linear) {
    const double value = linear;
    return static_cast<float>(value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
}

void decode_srgb(std::span<glm::vec4> colors) {
    if (colors.empty()) return;  // Making the table would slow a small cook.
    constexpr std::size_t steps = 2048;
    static const auto table = [] {
        std::array<float, steps + 2> values{};
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = srgb_to_linear(static_cast<float>(i) / steps);
        return values;
    }();
    const auto decode = [](float encoded) {
        if (!(encoded >= 0 && encoded <= 1)) return srgb_to_linear(encoded);
        const float place = encoded * steps;
        const auto step = static_cast<std::size_t>(place);
        return table[step] + (table[step + 1] - table[step]) * (place - static_cast<float>(step));
    };
    parallel_for(colors.size(), [&](std::size_t i) {
        for (int channel = 0; channel < 3; ++channel) colors[i][channel] = decode(colors[i][channel]);
    });
}

}  // namespace kiln::offline
