// Texels as four floats in linear light, which is how filters see them.
#pragma once

#include <array>
#include <cstdint>

#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// Compilers make one vector instruction of each loop over `v`, and lanes never mix, so the bits are the same either
/// way.
struct alignas(16) Light {
    float v[4];

    void add(const Light& other, float weight) {
        for (int k = 0; k < 4; ++k) v[k] += other.v[k] * weight;
    }
    void raise_to(const Light& other) {
        for (int k = 0; k < 4; ++k) v[k] = v[k] > other.v[k] ? v[k] : other.v[k];
    }
    void lower_to(const Light& other) {
        for (int k = 0; k < 4; ++k) v[k] = v[k] < other.v[k] ? v[k] : other.v[k];
    }
};

/// Converts between 8-bit texels and light from 0 to 1. Alpha is always linear. A round trip changes no texel.
class TransferCurve {
public:
    static const TransferCurve& of(bool srgb);

    Light decode(const Texel& texel) const {
        return {{colors_[texel[0]], colors_[texel[1]], colors_[texel[2]], alphas_[texel[3]]}};
    }

    Texel encode(Light light) const {
        light.raise_to({});
        light.lower_to({{1, 1, 1, 1}});
        Light scaled{{0.5F, 0.5F, 0.5F, 0.5F}};
        for (int k = 0; k < 4; ++k) scaled.v[k] += light.v[k] * scales.v[k];
        return {codes_[static_cast<int>(scaled.v[0])], codes_[static_cast<int>(scaled.v[1])],
                codes_[static_cast<int>(scaled.v[2])], static_cast<std::uint8_t>(scaled.v[3])};
    }

private:
    static constexpr int steps = 64 * 255;
    static constexpr Light scales{{steps, steps, steps, 255}};

    explicit TransferCurve(bool srgb);

    float colors_[256];
    float alphas_[256];
    std::uint8_t codes_[steps + 1];
};

inline Light light_of(const HalfTexel& texel) {
    return {{from_half(texel[0]), from_half(texel[1]), from_half(texel[2]), 1}};
}

inline HalfTexel half_texel_of(const Light& light) {
    return {to_half(light.v[0]), to_half(light.v[1]), to_half(light.v[2])};
}

}  // namespace kiln::offline
