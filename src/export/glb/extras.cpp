#include "parts.hpp"

namespace kiln::offline::glb {
namespace {

Json table_of(const Properties& properties);

Json value_of(const Property& property) {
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
            return table_of(property.items());
        case PropertyType::vector:
        case PropertyType::list:
            break;
    }
    Json list = Json::array();
    for (const Property& item : property.items()) list.push_back(value_of(item));
    return list;
}

Json table_of(const Properties& properties) {
    Json table = Json::object();
    for (const Property& property : properties) table.emplace(property.name(), value_of(property));
    return table;
}

}  // namespace

void add_extras(const Properties& properties, Json& owner) {
    if (!properties.empty()) owner["extras"] = table_of(properties);
}

}  // namespace kiln::offline::glb
