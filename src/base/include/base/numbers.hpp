// Real numbers from text, whatever the locale. Apple's standard library has std::from_chars for integers only.
#pragma once

#include <optional>
#include <string_view>

namespace kiln::offline {

/// Parses the whole word as a finite decimal number, with no plus sign before it. `Real` is float or double.
template <class Real>
std::optional<Real> parse_finite(std::string_view word);

/// Returns the number that a float was most likely rounded from: 0.01, not 0.0099999998.
double shortest_decimal(float value);

}  // namespace kiln::offline
