#include "common/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "common/text_input.hpp"

namespace kiln::offline {
namespace {

bool is_finite(const SceneProperty::Value& value) {
    if (const auto* number = std::get_if<double>(&value)) return std::isfinite(*number);
    const auto* vector = std::get_if<PropertyVector>(&value);
    return !vector || std::ranges::all_of(vector->values, [](double part) { return std::isfinite(part); });
}

/// A code such as 007 or 1E5 is not how a program prints a number.
std::optional<double> printed_number(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    const std::string_view whole = digits.substr(0, digits.find('.'));
    if (whole.empty() || whole.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
    if (whole.size() > 1 && whole[0] == '0') return std::nullopt;
    return parse_finite<double>(text);
}

std::optional<PropertyVector> printed_vector(std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
    PropertyVector vector{.size = 0};
    for (text.remove_prefix(1); !text.empty();) {
        const std::size_t end = std::min(text.find(','), text.size() - 1);
        const std::optional<double> part = printed_number(trimmed(text.substr(0, end)));
        if (!part || vector.size == vector.values.size()) return std::nullopt;
        vector.values[vector.size++] = *part;
        text.remove_prefix(end + 1);
    }
    return vector.size > 1 ? std::optional(vector) : std::nullopt;
}

SceneProperty::Value parse_line_value(std::string_view text) {
    if (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
        return std::string(text.substr(1, text.size() - 2));
    if (const std::string word = to_lower(text); word == "true" || word == "false") return word == "true";
    if (const std::optional<double> number = printed_number(text)) {
        if (text.find('.') != std::string_view::npos) return *number;
        std::int64_t integer = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), integer).ec == std::errc()) return integer;
    }
    if (const std::optional<PropertyVector> vector = printed_vector(text)) return *vector;
    return std::string(text);
}

}  // namespace

void PropertyKeeper::add(PropertyTable properties, PropertyTable& into) {
    if (properties.empty()) return;
    std::ranges::move(properties, std::back_inserter(into));
    check(into, true);
}

void PropertyKeeper::check(std::vector<SceneProperty>& items, bool are_named) {
    std::set<std::string> names;
    std::vector<SceneProperty> kept;
    for (SceneProperty& item : items) {
        const auto* text = std::get_if<std::string>(&item.value);
        budget.spend(16 + item.name.size() + (text ? text->size() : 0));
        if (are_named && !names.insert(item.name).second) {
            warnings.add({Code::skipped, "a property with the name of an earlier one of its owner was skipped",
                          fmt::format("rename \"{}\"", item.name.substr(0, 80))});
            continue;
        }
        if (!is_finite(item.value)) {
            warnings.add({Code::skipped, "a property that is not a finite number was left without a value",
                          fmt::format("correct \"{}\"", item.name.substr(0, 80))});
            item.value = {};
        }
        if (std::vector<SceneProperty>* inner = item.items()) check(*inner, item.type() == PropertyType::table);
        kept.push_back(std::move(item));
    }
    items = std::move(kept);
}

bool PropertyKeeper::may_nest(std::uint32_t depth) {
    if (depth < max_property_depth) return true;
    warnings.add({Code::skipped, fmt::format("properties nested more than {} deep were skipped", max_property_depth)});
    return false;
}

PropertyTable parse_property_lines(std::string_view text) {
    PropertyTable table;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
        if (line.empty()) continue;
        const std::size_t equals = line.find('=');
        table.push_back({std::string(trimmed(line.substr(0, equals))),
                         equals == std::string_view::npos ? SceneProperty::Value(true)
                                                          : parse_line_value(trimmed(line.substr(equals + 1)))});
    }
    return table;
}

}  // namespace kiln::offline
