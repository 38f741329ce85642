// Properties with their own types, as nlohmann's sorted or ordered JSON.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/properties.hpp"

namespace kiln::offline {

template <class Json>
Json properties_json(const Properties& properties);

template <class Json>
Json property_json(const Property& property) {
    switch (property.type()) {
        case PropertyType::null:
            return nullptr;
        case PropertyType::boolean:
            return property.boolean().value_or(false);
        case PropertyType::integer:
            return property.integer().value_or(0);
        case PropertyType::number:
            return property.number().value_or(0);
        case PropertyType::text:
            return property.text().value_or("");
        case PropertyType::table:
            return properties_json<Json>(property.items());
        case PropertyType::vector:
        case PropertyType::list:
            break;
    }
    Json list = Json::array();
    for (const Property& item : property.items()) list.push_back(property_json<Json>(item));
    return list;
}

template <class Json>
Json properties_json(const Properties& properties) {
    // An ordered object searches all of its keys for each one that it is given, so it gets them all at once.
    std::vector<std::pair<std::string, Json>> members;
    std::set<std::string_view> names;
    for (const Property& property : properties) {
        if (names.insert(property.name()).second) members.emplace_back(property.name(), property_json<Json>(property));
    }
    return typename Json::object_t(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
}

}  // namespace kiln::offline
