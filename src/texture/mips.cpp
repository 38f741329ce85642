// Alpha-test coverage is preserved as proposed in Castaño, "Computing Alpha Mipmaps" (2010).
#include "texture/mips.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "light.hpp"

namespace kiln::offline {
namespace {

/// A normal map that was saved with two channels has no blue, so a negative Z is reconstructed from X and Y.
void renormalize(Pixels& pixels) {
    parallel_for(pixels.rgba.size(), [&](std::size_t i) {
        Texel& texel = pixels.rgba[i];
        std::array<float, 3> v{};
        for (std::size_t k = 0; k < 3; ++k) v[k] = static_cast<float>(2 * texel[k] - 255);
        const float xy_squared = v[0] * v[0] + v[1] * v[1];
        if (v[2] < 0) v[2] = std::sqrt(std::max(255 * 255 - xy_squared, 0.0F));
        const float factor = 127.5F / std::sqrt(xy_squared + v[2] * v[2]);
        for (std::size_t k = 0; k < 3; ++k) texel[k] = static_cast<std::uint8_t>(v[k] * factor + 128);
    });
}

/// Returns, for each value up to 256, the number of texels that have at least that value.
std::array<std::size_t, 257> cumulative_histogram(const Pixels& pixels, std::size_t channel) {
    std::array<std::size_t, 257> counts{};
    for (const Texel& texel : pixels.rgba) ++counts[texel[channel]];
    std::partial_sum(counts.rbegin(), counts.rend(), counts.rbegin());
    return counts;
}

/// Returns the share of texels that pass the alpha test.
double alpha_coverage(const Pixels& pixels, std::size_t channel, unsigned cutoff) {
    return static_cast<double>(cumulative_histogram(pixels, channel)[cutoff]) / static_cast<double>(pixels.rgba.size());
}

/// Averaging thins out leaves and fences until an alpha test drops them. This function remaps the channel so that
/// `coverage` of the texels pass. The remapping is monotonic and keeps 0 and 255, and barely changes smooth alpha.
void restore_coverage(Pixels& pixels, std::size_t channel, unsigned cutoff, double coverage) {
    const std::array<std::size_t, 257> counts = cumulative_histogram(pixels, channel);
    const auto target = static_cast<std::size_t>(std::llround(coverage * static_cast<double>(pixels.rgba.size())));
    if (counts[cutoff] == target) return;
    unsigned threshold = cutoff;
    while (counts[threshold] < target) --threshold;
    while (counts[threshold + 1] > target) ++threshold;
    if (threshold == 0 || threshold == 255) return;

    // Only some of the texels that equal the threshold may pass. Error diffusion spreads those evenly.
    const std::size_t tied = counts[threshold] - counts[threshold + 1], passing = target - counts[threshold + 1];
    std::size_t error = tied / 2;
    for (Texel& texel : pixels.rgba) {
        unsigned value = texel[channel];
        if (value == threshold) {
            error += passing;
            value = error >= tied ? cutoff : cutoff - 1;
            error %= tied;
        } else if (value < threshold) {
            value = value * cutoff / threshold;
        } else {
            value = cutoff + (value - threshold) * (255 - cutoff) / (255 - threshold);
        }
        texel[channel] = static_cast<std::uint8_t>(value);
    }
}

void premultiply(Pixels& pixels, bool srgb) {
    const TransferCurve& curve = TransferCurve::of(srgb);
    parallel_for(pixels.rgba.size(), [&](std::size_t i) {
        const Light light = curve.decode(pixels.rgba[i]);
        pixels.rgba[i] = curve.encode(with_colors_scaled(light, alpha_of(light)));
    });
}

/// Scales premultiplied colours by as much as their alpha has changed since `before`.
void follow_alpha(Pixels& pixels, const Pixels& before, bool srgb) {
    const TransferCurve& curve = TransferCurve::of(srgb);
    parallel_for(pixels.rgba.size(), [&](std::size_t i) {
        const float old_alpha = before.rgba[i][alpha_channel], alpha = pixels.rgba[i][alpha_channel];
        if (old_alpha == 0) return;
        pixels.rgba[i] = curve.encode(with_colors_scaled(curve.decode(pixels.rgba[i]), Light::all(alpha / old_alpha)));
    });
}

std::uint32_t mip_count(std::uint32_t width, std::uint32_t height, const MipOptions& options) {
    return std::min(options.levels, static_cast<std::uint32_t>(std::bit_width(std::max(width, height))));
}

}  // namespace

void generate_mips(Pixels pixels, std::uint32_t width, std::uint32_t height, const MipOptions& options,
                   const std::function<void(const Pixels&)>& visit) {
    const std::optional<std::size_t> tested = options.alpha_test_channel;
    const bool premultiplies = options.premultiply && pixels.has_alpha;
    ResizeOptions filter = options.filter;
    filter.weigh_by_alpha |= premultiplies;
    if (options.renormalize) renormalize(pixels);
    const double coverage = tested ? alpha_coverage(pixels, *tested, options.cutoff) : 0;
    const auto correct = [&](Pixels& level) {
        if (tested) restore_coverage(level, *tested, options.cutoff, coverage);
        if (options.renormalize) renormalize(level);
    };
    if (width != pixels.width || height != pixels.height) {
        resize(pixels, width, height, filter);
        correct(pixels);
    }
    if (premultiplies) {
        premultiply(pixels, filter.srgb);
        filter.weigh_by_alpha = false;
    }
    visit(pixels);
    if (options.kept_top) {
        Pixels next;
        if (mip_count(width, height, options) > 1)
            next = resized(pixels, std::max(width / 2, 1U), std::max(height / 2, 1U), filter);
        *options.kept_top = std::move(pixels.rgba);
        pixels = std::move(next);
    }
    for (std::uint32_t level = 1; level < mip_count(width, height, options); ++level) {
        resize(pixels, std::max(width >> level, 1U), std::max(height >> level, 1U), filter);
        if (!tested && !options.renormalize) {
            visit(pixels);
            continue;
        }
        // The next level is filtered from the uncorrected texels, so corrections go into a copy.
        Pixels corrected{pixels.width, pixels.height, Buffer<Texel>::copy_of(pixels.rgba), pixels.has_alpha};
        correct(corrected);
        if (premultiplies && tested == alpha_channel) follow_alpha(corrected, pixels, filter.srgb);
        visit(corrected);
    }
}

void generate_mips(HdrPixels pixels, std::uint32_t width, std::uint32_t height, const MipOptions& options,
                   const std::function<void(const HdrPixels&)>& visit) {
    for (std::uint32_t level = 0; level < mip_count(width, height, options); ++level) {
        resize(pixels, std::max(width >> level, 1U), std::max(height >> level, 1U), options.filter);
        visit(pixels);
    }
}

}  // namespace kiln::offline
