// Collada has no properties of its own. Exporters put the artist's into `<extra>`, beside their own settings.
#pragma once

#include "collada/document.hpp"
#include "common/driven_values.hpp"

namespace kiln::offline::collada {

/// A number is known by the path that a `<channel>` has for it, such as "Lamp/intensity".
using PathInput = ValueInput<std::string>;

/// A property that a channel may drive.
struct NumberProperty {
    std::string curve;
    PathInput input;
};

/// Reads `<user_properties>`, `<dynamic_attributes>` and each `<param>` from an element's extras. All else in a profile
/// that no known exporter writes goes into a table with that profile's name. Appends to `numbers`, if that is given.
PropertyTable read_extras(Document& document, Element owner, std::vector<NumberProperty>* numbers = nullptr);

}  // namespace kiln::offline::collada
