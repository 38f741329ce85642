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

/// Limits `sum` to the range of the texels under the middle lobe, of which `lobe` is the weighted sum.
/// Colours that carry a weight are later divided by it, which near a clear texel would turn the negative lobes into
/// specks. There they come from the middle lobe alone.
template <Weighted Colors>
Light limited(Light sum, Light lobe, Light low, Light high) {
    const Light sharp = sum.greater(low).lesser(high);
    if constexpr (Colors == Weighted::no) return sharp;
    return (alpha_of(low) - Light::all(0.75F)).choose(sharp, lobe * (alpha_of(sharp) / alpha_of(lobe)));
}

/// Filters one result from source(tap), for any axis.
template <Weighted Colors>
class AnyWindow {
public:
    explicit AnyWindow(const FilterAxis& axis) : axis_(axis) {}

    template <class Source>
    Light operator()(std::size_t index, const Source& source) const {
        const float* weights = axis_.weights.data() + index * static_cast<std::size_t>(axis_.taps);
        Light sum = source(0) * Light::all(weights[0]);
        for (int tap = 1; tap < axis_.taps; ++tap) sum = sum + source(tap) * Light::all(weights[tap]);
        const FilterAxis::Window& window = axis_.windows[index];
        Light low = source(window.lobe_begin), high = low, lobe = low * Light::all(weights[window.lobe_begin]);
        for (int tap = window.lobe_begin + 1; tap < window.lobe_end; ++tap) {
            low = low.lesser(source(tap));
            high = high.greater(source(tap));
            lobe = lobe + source(tap) * Light::all(weights[tap]);
        }
        return limited<Colors>(sum, lobe, low, high);
    }

private:
    const FilterAxis& axis_;
};

/// The same for halving with Lanczos, whose 12 weights are symmetric and alike for every result.
template <Weighted Colors>
class HalvingWindow {
public:
    explicit HalvingWindow(const FilterAxis& axis) {
        for (std::size_t tap = 0; tap < 6; ++tap) w_[tap] = Light::all(axis.weights[tap]);
    }

    template <class Source>
    Light operator()(std::size_t /*index*/, const Source& source) const {
        const Light a = source(4), b = source(5), c = source(6), d = source(7);
        const Light outer = (source(0) + source(11)) * w_[0] + (source(1) + source(10)) * w_[1];
        const Light middle = (source(2) + source(9)) * w_[2] + (source(3) + source(8)) * w_[3];
        const Light lobe = (a + d) * w_[4] + (b + c) * w_[5];
        return limited<Colors>(outer + middle + lobe, lobe, a.lesser(b).lesser(c.lesser(d)),
                               a.greater(b).greater(c.greater(d)));
    }

private:
    Light w_[6];
};

template <class Window>
void filter_across(const FilterAxis& axis, const Light* row, Light* out) {
    const Window filter(axis);
    std::size_t x = 0;
    for (const FilterAxis::Window& window : axis.windows) {
        out[x] = filter(x, [first = row + window.first](int tap) { return first[tap]; });
        ++x;
    }
}

template <class Window>
void filter_down(const FilterAxis& axis, std::size_t y, const Light* const* rows, std::span<Light> out) {
    const Window filter(axis);
    for (std::size_t x = 0; x < out.size(); ++x) out[x] = filter(y, [rows, x](int tap) { return rows[tap][x]; });
}

struct RowFilters {
    decltype(&filter_across<AnyWindow<Weighted::no>>) across;
    decltype(&filter_down<AnyWindow<Weighted::no>>) down;
};

template <Weighted Colors>
RowFilters row_filters(const FilterAxis& axis) {
    if (axis.taps == 12 && static_cast<std::size_t>(axis.source_size) == 2 * axis.windows.size())
        return {filter_across<HalvingWindow<Colors>>, filter_down<HalvingWindow<Colors>>};
    return {filter_across<AnyWindow<Colors>>, filter_down<AnyWindow<Colors>>};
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
                   const LoadRow& load, const StoreRow& store, Weighted colors) {
    const std::size_t width = across.windows.size();
    const auto margin = static_cast<std::size_t>(across.taps),
               source_width = static_cast<std::size_t>(across.source_size);
    const auto depth = static_cast<std::size_t>(down.taps);
    const std::size_t pitch = width + 4;  // Rows that lay a power of two apart would compete for the same cache lines.
    Buffer<Light> padded(source_width + 2 * margin), ring(depth * pitch), result(width);
    Light* const source = padded.data() + margin;
    // Rows are numbered from the first that this call reads, as if the image went on beyond its edges.
    const int origin = down.windows[begin].first;
    const auto ring_row = [&](int y) { return ring.data() + static_cast<std::size_t>(y - origin) % depth * pitch; };
    std::vector<const Light*> rows(depth);
    const auto filters = colors == Weighted::by_alpha ? row_filters<Weighted::by_alpha> : row_filters<Weighted::no>;
    const auto narrow = filters(across).across;
    const auto shorten = filters(down).down;
    int next = origin;
    for (std::size_t y = begin; y < end; ++y) {
        const int first = down.windows[y].first;
        for (; next < first + down.taps; ++next) {
            load(down.wrapped(next), {source, source_width});
            for (int x = 0; x < across.taps; ++x) {
                source[-1 - x] = source[across.wrapped(-1 - x)];
                source[across.source_size + x] = source[across.wrapped(across.source_size + x)];
            }
            narrow(across, source, ring_row(next));
        }
        for (std::size_t tap = 0; tap < depth; ++tap) rows[tap] = ring_row(first + static_cast<int>(tap));
        shorten(down, y, rows.data(), result);
        store(y, result);
    }
}

}  // namespace kiln::offline
