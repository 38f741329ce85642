// Lists of numbers and names, which Collada separates with white space.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "collada/document.hpp"
#include "common/text_input.hpp"

namespace kiln::offline::collada {

/// Takes a comma for a decimal point, as exporters write under some locales. The result may be infinite or NaN.
std::optional<double> to_number(std::string_view word);

/// The lists of an element. Each throws at a word of another kind, with the word's line.
std::vector<std::string_view> read_names(Element element);
Buffer<double> read_numbers(const Document& document, Element element);
/// Appends to `indices`. Exporters write -1 for "no value", which becomes `none`.
void read_indices(const Document& document, Element element, Buffer<std::uint32_t>& indices);

/// Throws unless the element holds at least `count` numbers, all finite.
Buffer<double> read_finite(const Document& document, Element element, std::size_t count);

/// Whether a float can hold the number.
bool fits_float(double number);

}  // namespace kiln::offline::collada
