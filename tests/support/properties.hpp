#pragma once

#include <fmt/core.h>

#include <string>

#include "scene/properties.hpp"

namespace kiln::test {

/// Spells properties so that each type shows: {a: 1, b: 1.0, c: 'text', d: (1, 2), e: [true, null]}.
inline std::string spelled(const offline::SceneProperty::Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
    if (const auto* number = std::get_if<double>(&value)) {
        const std::string digits = fmt::format("{}", *number);
        return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }
    if (const auto* text = std::get_if<std::string>(&value)) return "'" + *text + "'";
    std::string items;
    const auto add = [&](const std::string& item) { items.append(items.empty() ? "" : ", ") += item; };
    if (const auto* vector = std::get_if<offline::PropertyVector>(&value)) {
        for (std::size_t i = 0; i < vector->size; ++i) add(fmt::format("{}", vector->values[i]));
        return "(" + items + ")";
    }
    if (const auto* list = std::get_if<offline::PropertyList>(&value)) {
        for (const offline::SceneProperty& item : list->items) add(spelled(item.value));
        return "[" + items + "]";
    }
    const auto* table = std::get_if<offline::PropertyTable>(&value);
    if (table == nullptr) return "null";
    for (const offline::SceneProperty& item : *table) add(item.name + ": " + spelled(item.value));
    return "{" + items + "}";
}

}  // namespace kiln::test
