#include "animation/quantise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "format/clip.hpp"
#include "shared/rotation_lanes.hpp"

namespace kiln::offline {
namespace {

constexpr float finest_step = 0x1p-100F;

double last_step(std::uint32_t bits) {
    return (1U << bits) - 1;
}

/// Returns 0 if one value in the middle of the range will do.
std::uint32_t bits_for(double range, double step) {
    if (!(range > step)) return 0;
    const double steps = std::min(range / step, last_step(format::max_channel_bits) - 1);
    return static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(steps) + 1));
}

float magnitude_of(const BitBudget::Float& one) {
    return std::max(std::abs(one.low), std::abs(one.high));
}

}  // namespace

PackedSeries quantise(std::span<const float> values, double step) {
    const auto [low, high] = std::ranges::minmax(values);
    const double range = double{high} - low;
    const std::uint32_t bits = bits_for(range, step);
    if (bits == 0) return {static_cast<float>(low + range / 2)};

    PackedSeries packed{low, static_cast<float>(range / last_step(bits)), bits,
                        std::vector<std::uint32_t>(values.size())};
    const double density = last_step(bits) / range;
    constexpr double half = 0.5;  // Nothing here is negative, so this rounds, and unlike std::rint it vectorises.
    for (std::size_t i = 0; i < values.size(); ++i) {
        packed.steps[i] =
            static_cast<std::uint32_t>(static_cast<std::int32_t>((double{values[i]} - low) * density + half));
    }
    return packed;
}

BitBudget::BitBudget(const std::array<Float, 9>& floats, double allowance) : floats_(floats), allowance_(allowance) {
    // However little a part seems to move, it keeps enough for its normals and for what a game attaches.
    constexpr std::array<double, 3> coarsest{1.0 / 1024, HUGE_VAL, 1.0 / 512};
    for (std::size_t k = 0; k < floats_.size(); ++k) {
        const auto& [low, high, leverage] = floats_[k];
        bits_[k] = bits_for(double{high} - low, std::min(2 * allowance / leverage, coarsest[k / 3]));
    }
    const auto too_coarse = [&] {
        double square = 0;
        for (std::size_t k = 0; k < floats_.size(); ++k) square += error(k) * error(k);
        return square > allowance * allowance;
    };
    while (too_coarse() && add_bit()) {
    }
}

double BitBudget::error(std::size_t index) const {
    const auto& [low, high, leverage] = floats_[index];
    if (bits_[index] == format::max_channel_bits) return 0;  // Coarser neighbours could not make up for it.
    const double half_range = leverage * (double{high} - low) / 2;
    return bits_[index] == 0 ? half_range : half_range / last_step(bits_[index]);
}

bool BitBudget::add_bit() {
    std::size_t worst = 0;
    double largest = 0;
    for (std::size_t k = 0; k < floats_.size(); ++k) {
        if (const double own = error(k); own > largest) {
            worst = k;
            largest = own;
        }
    }
    // A float far below the allowance is not the cause of an error. One bit is no better than the middle of the range.
    if (!(largest > allowance_ / 16)) return false;
    bits_[worst] = std::max(bits_[worst] + 1, 2U);
    return true;
}

PackedSeries BitBudget::grid(std::size_t index) const {
    const Float& own = floats_[index];
    const auto on_grid = [](double value, float step) { return static_cast<float>(std::rint(value / step) * step); };
    if (bits_[index] != 0) {
        const auto least = static_cast<float>((double{own.high} - own.low) / last_step(bits_[index]));
        const auto wanted = std::bit_cast<std::uint32_t>(std::max({least, magnitude_of(own) * 0x1p-26F, finest_step}));
        const float step = format::step_of(((wanted - 1) >> format::step_code_shift) + 1);
        return {on_grid(own.low, step), step, bits_[index]};
    }

    // A constant is stored once, so it can be much finer. Its step is a power of two, which keeps round numbers exact,
    // and is the same for its whole triple, which is cheap to code.
    float magnitude = 0;
    double leverage = 0;
    for (const Float& one : std::span(floats_).subspan(index / 3 * 3, 3)) {
        magnitude = std::max(magnitude, magnitude_of(one));
        leverage = std::max(leverage, one.leverage);
    }
    const std::array<double, 3> coarsest{0x1p-14, magnitude * 0x1p-10, magnitude * 0x1p-14};
    const auto wanted = static_cast<float>(std::min(coarsest[index / 3], allowance_ / 8 / leverage));
    constexpr std::uint32_t exponent = 0x7F800000;
    const auto step = std::bit_cast<float>(
        std::bit_cast<std::uint32_t>(std::max({wanted, magnitude * 0x1p-26F, finest_step})) & exponent);
    return {on_grid((double{own.low} + own.high) / 2, step), step};
}

void unpack(std::span<const PackedSeries> series, std::size_t frame_count, Transform* out, std::size_t stride) {
    using format::Lanes;
    const bool constant = std::ranges::none_of(series.first(format::transform_floats), &PackedSeries::bits);
    for (std::size_t first = 0; first < (constant ? 1 : frame_count); first += 4) {
        const auto frame = [&](std::size_t lane) { return std::min(first + lane, frame_count - 1); };
        const auto lanes = [&](std::size_t k) {
            return Lanes::of(series[k][frame(0)], series[k][frame(1)], series[k][frame(2)], series[k][frame(3)]);
        };
        const format::RotationLanes q = format::unprojected({lanes(0), lanes(1), lanes(2)}).normalised();
        std::array rotations{q.x, q.y, q.z, q.w};
        transpose(rotations[0], rotations[1], rotations[2], rotations[3]);
        for (std::size_t lane = 0; lane < 4; ++lane) {
            const std::size_t i = frame(lane);
            rotations[lane].store(&out[i * stride].rotation);
            out[i * stride].translation = {series[4][i], series[5][i], series[6][i]};
            out[i * stride].scale = {series[7][i], series[8][i], series[9][i]};
        }
    }
    for (std::size_t frame = 1; constant && frame < frame_count; ++frame) out[frame * stride] = out[0];
}

}  // namespace kiln::offline
