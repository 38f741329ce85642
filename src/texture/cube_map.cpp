#include "texture/cube_map.hpp"

#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "light.hpp"
#include "texture/resize.hpp"

namespace kiln::offline {
namespace {

struct Direction {
    float x, y, z;
};

/// Returns the direction at (s, t) on a face, where both run from -1 at the top left to 1.
Direction direction_on_face(std::uint32_t face, float s, float t) {
    const std::array<Direction, 6> directions{
        {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
    return directions[face];
}

Direction in_d3d_space(const Direction& direction, Space space) {
    if (space == Space::d3d) return direction;
    if (space == Space::d3d_z_up) return {direction.x, direction.z, -direction.y};
    return {direction.x, direction.y, -direction.z};
}

/// Returns atan2(y, x) / pi, with the same bits on every system. The series is Abramowitz and Stegun's 4.4.49.
float half_turns(float y, float x) {
    const float larger = std::max(std::abs(x), std::abs(y));
    if (larger == 0) return 0;
    const float ratio = std::min(std::abs(x), std::abs(y)) / larger, square = ratio * ratio;
    float series = 0.0028662257F;
    for (const float term : {-0.0161657367F, 0.0429096138F, -0.0752896400F, 0.1065626393F, -0.1420889944F,
                             0.1999355085F, -0.3333314528F, 1.0F})
        series = series * square + term;
    float angle = series * ratio * std::numbers::inv_pi_v<float>;
    if (std::abs(y) > std::abs(x)) angle = 0.5F - angle;
    if (x < 0) angle = 1 - angle;
    return y < 0 ? -angle : angle;
}

/// Adds the panorama's light in a direction to `sum`, interpolating between the four nearest texels.
template <class Load>
void add_sample(Extent size, const Load& load, const Direction& to, float weight, Light& sum) {
    // Both have one texel added, which keeps them positive.
    const float u = (0.5F + 0.5F * half_turns(to.x, to.z)) * static_cast<float>(size.width) + 0.5F;
    const float v = half_turns(std::sqrt(to.x * to.x + to.z * to.z), to.y) * static_cast<float>(size.height) + 0.5F;
    const auto column = static_cast<std::uint32_t>(u), row = static_cast<std::uint32_t>(v);
    const float right_share = u - static_cast<float>(column), lower_share = v - static_cast<float>(row);
    const std::size_t left = column == 0 ? size.width - 1 : column - 1, right = column == size.width ? 0 : column;
    const std::size_t upper = std::size_t{std::max(row, 1U) - 1} * size.width;
    const std::size_t lower = std::size_t{std::min(row, size.height - 1)} * size.width;
    sum.add(load(upper + left), weight * (1 - lower_share) * (1 - right_share));
    sum.add(load(upper + right), weight * (1 - lower_share) * right_share);
    sum.add(load(lower + left), weight * lower_share * (1 - right_share));
    sum.add(load(lower + right), weight * lower_share * right_share);
}

/// Takes at least one sample for each texel of the panorama that a result covers, so that a small sun is not missed.
template <class Load, class Store>
void project_face(Extent size, std::uint32_t face, std::uint32_t side, Space space, const Load& load,
                  const Store& store) {
    const std::size_t samples = block_count(std::max(size.width, 2 * size.height), 3 * std::size_t{side});
    const float step = 2 / static_cast<float>(side * samples), weight = 1 / static_cast<float>(samples * samples);
    const auto coordinate = [&](std::size_t sample) { return (static_cast<float>(sample) + 0.5F) * step - 1; };
    parallel_blocks(std::size_t{side} * side, block_count(default_grain, samples * samples),
                    [&](std::size_t begin, std::size_t end) {
                        for (std::size_t i = begin; i < end; ++i) {
                            const std::size_t left = i % side * samples, top = i / side * samples;
                            Light sum{};
                            for (std::size_t y = top; y < top + samples; ++y) {
                                Light line{};
                                for (std::size_t x = left; x < left + samples; ++x)
                                    add_sample(
                                        size, load,
                                        in_d3d_space(direction_on_face(face, coordinate(x), coordinate(y)), space),
                                        weight, line);
                                sum.add(line, 1);
                            }
                            store(i, sum);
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
