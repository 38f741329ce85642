#include "scene/properties.hpp"

#include <algorithm>

namespace kiln::offline {
namespace {

SceneProperty::Value read_value(const Property& property) {
    switch (property.type()) {
        case PropertyType::null:
            break;
        case PropertyType::boolean:
            return property.boolean().value_or(false);
        case PropertyType::integer:
            return property.integer().value_or(0);
        case PropertyType::number:
            return property.number().value_or(0);
        case PropertyType::text:
            return std::string(property.text().value_or(""));
        case PropertyType::list:
            return PropertyList{read_properties(property.items())};
        case PropertyType::table:
            return read_properties(property.items());
        case PropertyType::vector: {
            PropertyVector vector{.size = 0};
            for (const Property& item : property.items()) vector.values[vector.size++] = item.number().value_or(0);
            return vector;
        }
    }
    return {};
}

}  // namespace

const std::vector<SceneProperty>* SceneProperty::items() const {
    const auto* list = std::get_if<PropertyList>(&value);
    return list != nullptr ? &list->items : std::get_if<PropertyTable>(&value);
}

std::vector<SceneProperty>* SceneProperty::items() {
    auto* list = std::get_if<PropertyList>(&value);
    return list != nullptr ? &list->items : std::get_if<PropertyTable>(&value);
}

const SceneProperty* find_property(const PropertyTable& table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &SceneProperty::name);
    return found == table.end() ? nullptr : &*found;
}

PropertyTable read_properties(const Properties& properties) {
    PropertyTable table;
    table.reserve(properties.size());
    for (const Property& property : properties) table.push_back({std::string(property.name()), read_value(property)});
    return table;
}

}  // namespace kiln::offline
