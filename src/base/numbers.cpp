#include "base/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

namespace kiln::offline {

template <class Real>
std::optional<Real> parse_finite(std::string_view word) {
    Real value = 0;
    const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
    // Only some versions report a number that is out of range. All of them make it zero or infinity.
    if (error == std::errc::invalid_argument || end != word.data() + word.size() || !std::isfinite(value)) {
        return std::nullopt;
    }
    return value;
}

template std::optional<float> parse_finite(std::string_view);
template std::optional<double> parse_finite(std::string_view);

double shortest_decimal(float value) {
    return parse_finite<double>(fmt::to_string(value)).value_or(value);
}

}  // namespace kiln::offline
