// A separable filter that streams: it holds only the rows that its kernel spans.
#pragma once

#include <functional>
#include <vector>

#include "kiln/material.hpp"
#include "light.hpp"

namespace kiln::offline {

enum class Kernel : std::uint8_t {
    lanczos,  ///< Three lobes. A result stays between the texels under the middle lobe, so edges get no halo.
    box,      ///< The mean of the area that a texel covers, which keeps the image's total.
};

/// The source texels and weights behind each result along one axis.
struct FilterAxis {
    struct Window {
        int first;                 ///< May lie before the image, as first + taps may lie beyond it.
        int lobe_begin, lobe_end;  ///< The taps whose range limits the result.
    };

    FilterAxis(Kernel kernel, std::uint32_t from, std::uint32_t to, Wrap wrap_mode);

    /// Returns the texel that a sampler reads at `position`.
    std::size_t wrapped(int position) const;

    int source_size;
    Wrap wrap;
    int taps = 1;
    std::vector<Window> windows;
    std::vector<float> weights;  ///< `taps` for each window.
};

/// Whether the colours of the rows have been multiplied by their alpha, which must then be above zero.
enum class Weighted : std::uint8_t { no, by_alpha };

using LoadRow = std::function<void(std::size_t y, std::span<Light> row)>;
using StoreRow = std::function<void(std::size_t y, std::span<const Light> row)>;

/// Makes the result's rows from `begin` to `end`. Their values do not depend on how the rows are divided among calls.
void resample_rows(const FilterAxis& across, const FilterAxis& down, std::size_t begin, std::size_t end,
                   const LoadRow& load, const StoreRow& store, Weighted colors = Weighted::no);

}  // namespace kiln::offline
