#pragma once

#include <array>
#include <span>

#include "kiln/math.hpp"
#include "scene/packed_clip.hpp"

namespace kiln::offline {

/// Uses the fewest bits that keep neighbouring values at most `step` apart, and keeps the least and the greatest value.
PackedSeries quantise(std::span<const float> values, double step);

/// Shares out bits among the nine stored floats of a transform: those of its rotation, translation and scale.
class BitBudget {
public:
    struct Float {
        float low = 0, high = 0;
        double leverage = 0;  ///< How far a point moves for a change of 1.
    };

    /// Starts with the fewest bits whose errors, taken as being at right angles, move no point by over `allowance`.
    BitBudget(const std::array<Float, 9>& floats, double allowance);

    /// Refines the float whose error is the largest. Returns false if no float can get finer.
    bool add_bit();

    /// Returns a float's bits, step and low value, as a track's codes can state them. Zero lies on a step.
    PackedSeries grid(std::size_t index) const;

private:
    double error(std::size_t index) const;

    std::array<Float, 9> floats_;
    std::array<std::uint32_t, 9> bits_{};
    double allowance_;
};

/// Decodes ten series as the runtime does, into every `stride`th transform.
void unpack(std::span<const PackedSeries> series, std::size_t frame_count, Transform* out, std::size_t stride);

}  // namespace kiln::offline
