// The kernel is from Turkowski, "Filters for Common Resampling Tasks" (1990).
#include "resample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kiln::offline {
namespace {

constexpr double lanczos_lobes = 3;

/// Returns sin(pi x) / (pi x) by its series, because the C library's sine differs between systems.
double sinc(double x) {
    const double square = std::numbers::pi * x * std::numbers::pi * x;
    double sum = 1, term = 1;
    for (int n = 2; std::abs(term) > 1e-12; n += 2) sum += term *= -square / (n * (n + 1));
    return sum;
}

/// `distance` is from a source texel's centre to the result's, and `width` is the result's. Both are in source texels.
double kernel_weight(Kernel kernel, double distance, double width) {
    if (kernel == Kernel::box)
        return std::max(std::min(distance + 0.5, width / 2) - std::max(distance - 0.5, -width / 2), 0.0);
    const double x = distance / width;
    return x < lanczos_lobes ? sinc(x) * sinc(x / lanczos_lobes) : 0;
}

/// `Taps` is the axis's number of taps where that is a common one, which lets the compiler unroll, or else 0.
template <int Taps, class Source>
Light filtered(const FilterAxis& axis, std::size_t index, const Source& source) {
    const int taps = Taps != 0 ? Taps : axis.taps;
    const float* weights = axis.weights.data() + index * static_cast<std::size_t>(taps);
    Light sum{};
    for (int tap = 0; tap < taps; ++tap) sum.add(source(tap), weights[tap]);
    const FilterAxis::Window& window = axis.windows[index];
    Light low = source(window.lobe_begin), high = low;
    for (int tap = window.lobe_begin + 1; tap < window.lobe_end; ++tap) {
        low.lower_to(source(tap));
        high.raise_to(source(tap));
    }
    sum.raise_to(low);
    sum.lower_to(high);
    return sum;
}

constexpr int halving_taps = 12;

template <int Taps>
void filter_across(const FilterAxis& axis, const Light* row, Light* out) {
    for (std::size_t x = 0; x < axis.windows.size(); ++x) {
        const Light* first = row + axis.windows[x].first;
        out[x] = filtered<Taps>(axis, x, [first](int tap) -> const Light& { return first[tap]; });
    }
}

template <int Taps>
void filter_down(const FilterAxis& axis, std::size_t y, const Light* const* rows, std::span<Light> out) {
    for (std::size_t x = 0; x < out.size(); ++x)
        out[x] = filtered<Taps>(axis, y, [rows, x](int tap) -> const Light& { return rows[tap][x]; });
}

}  // namespace

FilterAxis::FilterAxis(Kernel kernel, std::uint32_t from, std::uint32_t to, Wrap wrap_mode)
    : source_size(static_cast<int>(from)), wrap(wrap_mode) {
    if (from == to) kernel = Kernel::box;
    const double step = static_cast<double>(from) / to, width = std::max(step, 1.0);
    const double reach = kernel == Kernel::box ? (width + 1) / 2 : lanczos_lobes * width;
    taps = from == to ? 1 : static_cast<int>(std::ceil(2 * reach));
    std::vector<double> raw(static_cast<std::size_t>(taps));
    double sum = 0, last_offset = 1;
    for (std::uint32_t i = 0; i < to; ++i) {
        const double centre = (i + 0.5) * step - 0.5;
        const int first = static_cast<int>(std::floor(centre - reach)) + 1;
        const int lobe_begin = static_cast<int>(std::floor(centre - width)) + 1 - first;
        const int lobe_end = static_cast<int>(std::ceil(centre + width)) - first;
        windows.push_back({first, std::max(lobe_begin, 0), std::min(lobe_end, taps)});
        if (const double offset = first - centre; offset != last_offset) {  // Halving has one set of weights.
            last_offset = offset;
            sum = 0;
            for (std::size_t tap = 0; tap < raw.size(); ++tap)
                sum += raw[tap] = kernel_weight(kernel, std::abs(offset + static_cast<double>(tap)), width);
        }
        for (const double weight : raw) weights.push_back(static_cast<float>(weight / sum));
    }
}

std::size_t FilterAxis::wrapped(int position) const {
    if (wrap == Wrap::clamp) return static_cast<std::size_t>(std::clamp(position, 0, source_size - 1));
    const int period = wrap == Wrap::mirror ? 2 * source_size : source_size;
    const int phase = (position % period + period) % period;
    return static_cast<std::size_t>(phase < source_size ? phase : period - 1 - phase);
}

void resample_rows(const FilterAxis& across, const FilterAxis& down, std::size_t begin, std::size_t end,
                   const LoadRow& load, const StoreRow& store) {
    const std::size_t width = across.windows.size();
    const auto margin = static_cast<std::size_t>(across.taps),
               source_width = static_cast<std::size_t>(across.source_size);
    const auto depth = static_cast<std::size_t>(down.taps);
    Buffer<Light> padded(source_width + 2 * margin), ring(depth * width), result(width);
    Light* const source = padded.data() + margin;
    // Rows are numbered from the first that this call reads, as if the image went on beyond its edges.
    const int origin = down.windows[begin].first;
    const auto ring_row = [&](int y) { return ring.data() + static_cast<std::size_t>(y - origin) % depth * width; };
    std::vector<const Light*> rows(depth);
    int next = origin;
    for (std::size_t y = begin; y < end; ++y) {
        const int first = down.windows[y].first;
        for (; next < first + down.taps; ++next) {
            load(down.wrapped(next), {source, source_width});
            for (int x = 0; x < across.taps; ++x) {
                source[-1 - x] = source[across.wrapped(-1 - x)];
                source[across.source_size + x] = source[across.wrapped(across.source_size + x)];
            }
            (across.taps == halving_taps ? filter_across<halving_taps> : filter_across<0>)(across, source,
                                                                                           ring_row(next));
        }
        for (std::size_t tap = 0; tap < depth; ++tap) rows[tap] = ring_row(first + static_cast<int>(tap));
        (down.taps == halving_taps ? filter_down<halving_taps> : filter_down<0>)(down, y, rows.data(), result);
        store(y, result);
    }
}

}  // namespace kiln::offline
