#include "texture/cube_map.hpp"

#include <numbers>
#include <vector>

#include "base/parallel.hpp"
#include "light.hpp"
#include "texture/resize.hpp"

namespace kiln::offline {
namespace {

using format::Lanes;

/// Four directions.
struct Directions {
    Lanes x, y, z;
};

Lanes negated(Lanes lanes) {
    return Lanes::all(0) - lanes;
}

/// Returns the directions at (s, t) on a face, where both run from -1 at the top left to 1.
Directions directions_on_face(std::uint32_t face, Lanes s, Lanes t) {
    const Lanes sign = Lanes::all(face % 2 == 0 ? 1 : -1);
    if (face < 2) return {sign, negated(t), negated(s * sign)};
    if (face < 4) return {s, sign, t * sign};
    return {s * sign, negated(t), sign};
}

Directions in_d3d_space(const Directions& to, Space space) {
    if (space == Space::d3d) return to;
    if (space == Space::d3d_z_up) return {to.x, to.z, negated(to.y)};
    return {to.x, to.y, negated(to.z)};
}

/// Returns atan2(y, x) / pi, with the same bits on every system. The series is Abramowitz and Stegun's 4.4.49.
Lanes half_turns(Lanes y, Lanes x) {
    const Lanes rise = y.times_sign(y), run = x.times_sign(x);
    const Lanes ratio = rise.lesser(run) / rise.greater(run).greater(Lanes::all(1e-30F)), square = ratio * ratio;
    Lanes series = Lanes::all(0.0028662257F);
    for (const float term : {-0.0161657367F, 0.0429096138F, -0.0752896400F, 0.1065626393F, -0.1420889944F,
                             0.1999355085F, -0.3333314528F, 1.0F})
        series = series * square + Lanes::all(term);
    Lanes angle = series * ratio * Lanes::all(std::numbers::inv_pi_v<float>);
    angle = (rise - run).choose(Lanes::all(0.5F) - angle, angle);
    return x.choose(angle, Lanes::all(1) - angle).times_sign(y);
}

/// Returns the sum of the panorama's light in four directions, each interpolated between its nearest texels.
template <class Load>
Light sum_of_samples(Extent size, const Load& load, const Directions& to) {
    const Lanes half = Lanes::all(0.5F);
    // Both have one texel added, which keeps them positive.
    const auto us =
        channels_of((half + half * half_turns(to.x, to.z)) * Lanes::all(static_cast<float>(size.width)) + half);
    const auto vs = channels_of(
        half_turns((to.x * to.x + to.z * to.z).root(), to.y) * Lanes::all(static_cast<float>(size.height)) + half);
    const auto mix = [](Light a, Light b, float share) { return a + (b - a) * Lanes::all(share); };
    Light sum = Light::all(0);
    for (std::size_t i = 0; i < us.size(); ++i) {
        const auto column = static_cast<std::uint32_t>(us[i]), row = static_cast<std::uint32_t>(vs[i]);
        const std::size_t left = column == 0 ? size.width - 1 : column - 1, right = column == size.width ? 0 : column;
        const std::size_t upper = std::size_t{std::max(row, 1U) - 1} * size.width;
        const std::size_t lower = std::size_t{std::min(row, size.height - 1)} * size.width;
        const float across = us[i] - static_cast<float>(column);
        sum = sum + mix(mix(load(upper + left), load(upper + right), across),
                        mix(load(lower + left), load(lower + right), across), vs[i] - static_cast<float>(row));
    }
    return sum;
}

/// Takes at least one sample for each texel of the panorama that a result covers, so that a small sun is not missed.
template <class Load, class Store>
void project_face(Extent size, std::uint32_t face, std::uint32_t side, Space space, const Load& load,
                  const Store& store) {
    // A result has this many squares of four samples along each side.
    const std::size_t squares = block_count(std::max(size.width, 2 * size.height), 6 * std::size_t{side});
    const auto coordinates = [step = Lanes::all(2 / static_cast<float>(side * squares))](std::size_t square,
                                                                                         Lanes within) {
        return (Lanes::all(static_cast<float>(square)) + within) * step - Lanes::all(1);
    };
    const Lanes weight = Lanes::all(0.25F / static_cast<float>(squares * squares));
    parallel_blocks(
        side, block_count(default_grain, side * squares * squares), [&](std::size_t begin, std::size_t end) {
            std::vector<Light> sums(side);
            for (std::size_t row = begin; row < end; ++row) {
                std::ranges::fill(sums, Light::all(0));
                for (std::size_t y = row * squares; y < (row + 1) * squares; ++y) {
                    const Lanes t = coordinates(y, Lanes::of(0.25F, 0.25F, 0.75F, 0.75F));
                    for (std::size_t column = 0; column < side; ++column) {
                        Light line = Light::all(0);
                        for (std::size_t x = column * squares; x < (column + 1) * squares; ++x) {
                            const Lanes s = coordinates(x, Lanes::of(0.25F, 0.75F, 0.25F, 0.75F));
                            line =
                                line + sum_of_samples(size, load, in_d3d_space(directions_on_face(face, s, t), space));
                        }
                        sums[column] = sums[column] + line;
                    }
                }
                for (std::size_t column = 0; column < side; ++column) store(row * side + column, sums[column] * weight);
            }
        });
}

}  // namespace

Pixels cube_face(const Pixels& panorama, std::uint32_t face, std::uint32_t side, Space space, bool srgb) {
    const TransferCurve& curve = TransferCurve::of(srgb);
    Pixels result{side, side, Buffer<Texel>(std::size_t{side} * side), panorama.has_alpha};
    project_face(
        {panorama.width, panorama.height}, face, side, space,
        [&](std::size_t i) { return curve.decode(panorama.rgba[i]); },
        [&](std::size_t i, const Light& light) { result.rgba[i] = curve.encode(light); });
    return result;
}

HdrPixels cube_face(const HdrPixels& panorama, std::uint32_t face, std::uint32_t side, Space space) {
    HdrPixels result{side, side, Buffer<HalfTexel>(std::size_t{side} * side), panorama.has_alpha};
    project_face(
        {panorama.width, panorama.height}, face, side, space, [&](std::size_t i) { return light_of(panorama.rgb[i]); },
        [&](std::size_t i, const Light& light) { result.rgb[i] = half_texel_of(light); });
    return result;
}

}  // namespace kiln::offline
