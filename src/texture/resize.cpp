#include "texture/resize.hpp"

#include <deque>

#include "base/parallel.hpp"
#include "resample.hpp"

namespace kiln::offline {
namespace {

/// Replaces an image with the rows that make_rows(begin, end, out) filters from it. Finished rows wait only until the
/// source rows in their place are no longer needed, so the two images never both take their whole size.
template <class T, class MakeRows>
void replace_rows(Buffer<T>& texels, const FilterAxis& across, const FilterAxis& down, const MakeRows& make_rows) {
    constexpr std::size_t rows_per_task = 32, chunks = 8;
    const std::size_t width = across.windows.size(), height = down.windows.size();
    texels.resize(std::max(texels.size(), width * height));
    const auto make = [&](std::size_t first, std::size_t last) {
        Buffer<T> rows((last - first) * width);
        parallel_blocks(last - first, rows_per_task, [&](std::size_t begin, std::size_t end) {
            make_rows(first + begin, first + end, &rows[begin * width]);
        });
        return rows;
    };
    // The last rows may wrap to the top of the source, which is the first part to be overwritten.
    std::size_t tail = height;
    while (tail > 0 && down.windows[tail - 1].first + down.taps > down.source_size) --tail;
    Buffer<T> last_rows = make(tail, height);

    std::deque<Buffer<T>> waiting;
    std::size_t written = 0;
    const auto write_up_to = [&](std::size_t limit) {
        for (; !waiting.empty() && written + waiting.front().size() <= limit; waiting.pop_front()) {
            std::ranges::copy(waiting.front(), texels.data() + written);
            written += waiting.front().size();
        }
    };
    const std::size_t rows_per_chunk = rows_per_task * std::max<std::size_t>(height / chunks / rows_per_task, 4);
    for (std::size_t y = 0; y < tail; y += rows_per_chunk) {
        write_up_to(static_cast<std::size_t>(std::max(down.windows[y].first, 0)) *
                    static_cast<std::size_t>(across.source_size));
        waiting.push_back(make(y, std::min(y + rows_per_chunk, tail)));
    }
    waiting.push_back(std::move(last_rows));
    write_up_to(SIZE_MAX);
    texels.resize(width * height);
}

/// A clear texel keeps this much weight, so that a wholly clear area keeps its colour.
constexpr float clear_weight = 1.0F / 4096;

Light weighted_by_alpha(Light light) {
    return with_full_alpha(light) * (alpha_of(light) + Light::all(clear_weight));
}

Light unweighted(Light light) {
    return light / with_full_alpha(alpha_of(light)) - Light::of(0, 0, 0, clear_weight);
}

/// Keeping a filter from ringing adds light around a small bright spot, and a sun holds most of a sky's light. So the
/// part of a value above the knee goes through a box. The knee is lower where one texel is much of the image.
Light hdr_knee(std::size_t texels) {
    return Light::all(std::min(static_cast<float>(texels) / 256, 16.0F));
}

/// Filters `pixels` into `result`, which may be its own texels.
void filter_into(Buffer<Texel>& result, const Pixels& pixels, std::uint32_t width, std::uint32_t height,
                 const ResizeOptions& options) {
    const FilterAxis across(Kernel::lanczos, pixels.width, width, options.wrap_u);
    const FilterAxis down(Kernel::lanczos, pixels.height, height, options.wrap_v);
    const TransferCurve& curve = TransferCurve::of(options.srgb);
    const bool weighs = options.weigh_by_alpha && pixels.has_alpha;
    const auto load = [&](std::size_t y, std::span<Light> row) {
        const Texel* texel = &pixels.rgba[y * row.size()];
        if (weighs) {
            for (Light& light : row) light = weighted_by_alpha(curve.decode(*texel++));
        } else {
            for (Light& light : row) light = curve.decode(*texel++);
        }
    };
    replace_rows(result, across, down, [&](std::size_t begin, std::size_t end, Texel* out) {
        resample_rows(
            across, down, begin, end, load,
            [&](std::size_t y, std::span<const Light> row) {
                Texel* texel = out + (y - begin) * width;
                for (const Light& light : row) *texel++ = curve.encode(weighs ? unweighted(light) : light);
            },
            weighs ? Weighted::by_alpha : Weighted::no);
    });
}

}  // namespace

void resize(Pixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options) {
    if (width == pixels.width && height == pixels.height) return;
    filter_into(pixels.rgba, pixels, width, height, options);
    pixels.width = width;
    pixels.height = height;
}

void resize(HdrPixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options) {
    if (width == pixels.width && height == pixels.height) return;
    const FilterAxis across(Kernel::lanczos, pixels.width, width, options.wrap_u);
    const FilterAxis down(Kernel::lanczos, pixels.height, height, options.wrap_v);
    const FilterAxis box_across(Kernel::box, pixels.width, width, options.wrap_u);
    const FilterAxis box_down(Kernel::box, pixels.height, height, options.wrap_v);
    const Light knee = hdr_knee(std::size_t{width} * height);
    replace_rows(pixels.rgb, across, down, [&](std::size_t begin, std::size_t end, HalfTexel* out) {
        bool has_excess = false;
        const auto load_dim = [&](std::size_t y, std::span<Light> row) {
            const HalfTexel* texel = &pixels.rgb[y * row.size()];
            Light brightest = knee;
            for (Light& light : row) {
                const Light whole = light_of(*texel++);
                brightest = brightest.greater(whole);
                light = whole.lesser(knee);
            }
            has_excess |= (brightest - knee).any_positive();
        };
        resample_rows(across, down, begin, end, load_dim, [&](std::size_t y, std::span<const Light> row) {
            std::ranges::transform(row, out + (y - begin) * width, half_texel_of);
        });
        if (!has_excess) return;

        const auto load_excess = [&](std::size_t y, std::span<Light> row) {
            const HalfTexel* texel = &pixels.rgb[y * row.size()];
            for (Light& light : row) light = light_of(*texel++).greater(knee) - knee;
        };
        resample_rows(box_across, box_down, begin, end, load_excess, [&](std::size_t y, std::span<const Light> row) {
            HalfTexel* texel = out + (y - begin) * width;
            for (const Light& light : row) {
                *texel = half_texel_of(light + light_of(*texel));
                ++texel;
            }
        });
    });
    pixels.width = width;
    pixels.height = height;
}

Pixels resized(const Pixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options) {
    if (width == pixels.width && height == pixels.height)
        return {width, height, Buffer<Texel>::copy_of(pixels.rgba), pixels.has_alpha};
    Pixels result{width, height, {}, pixels.has_alpha};
    filter_into(result.rgba, pixels, width, height, options);
    return result;
}

Pixels resized(const Pixels& pixels, std::uint32_t width, std::uint32_t height, ResizeMode mode) {
    return resized(pixels, width, height, ResizeOptions{.srgb = mode == ResizeMode::srgb});
}

Extent fit_within(std::uint32_t width, std::uint32_t height, std::uint32_t largest_side) {
    const std::uint64_t longest = std::max({width, height, largest_side});
    const auto scaled = [&](std::uint64_t side) {
        return std::max(static_cast<std::uint32_t>((side * largest_side + longest / 2) / longest), 1U);
    };
    return {scaled(width), scaled(height)};
}

}  // namespace kiln::offline
