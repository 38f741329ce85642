// What an artist attaches to nodes, meshes, materials and the scene. kiln/properties.hpp has the cooked form.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kiln/properties.hpp"

namespace kiln::offline {

struct SceneProperty;

/// Named values, in the source's order. Importers must not nest deeper than max_property_depth: copying recurses.
using PropertyTable = std::vector<SceneProperty>;

struct PropertyList {
    std::vector<SceneProperty> items;  ///< Their names are empty.
};

struct PropertyVector {
    std::array<double, 4> values{};
    std::uint32_t size = 3;  ///< From 2 to 4.
};

struct SceneProperty {
    /// In the order of PropertyType. Numbers are finite.
    using Value = std::variant<std::monostate, bool, std::int64_t, double, PropertyVector, std::string, PropertyList,
                               PropertyTable>;

    std::string name;
    Value value = {};

    PropertyType type() const { return static_cast<PropertyType>(value.index()); }
    /// Returns the elements of a list or table, or null.
    const std::vector<SceneProperty>* items() const;
    std::vector<SceneProperty>* items();
};

/// Returns the first property with this name, or null.
const SceneProperty* find_property(const PropertyTable& table, std::string_view name);

/// Copies a cooked model's properties.
PropertyTable read_properties(const Properties& properties);

}  // namespace kiln::offline
