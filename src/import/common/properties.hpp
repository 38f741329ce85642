// What the importers share in reading an artist's properties.
#pragma once

#include <string_view>

#include "base/diagnostics.hpp"
#include "scene/limits.hpp"
#include "scene/properties.hpp"

namespace kiln::offline {

/// Takes an owner's properties into a scene. Many owners may repeat the same few bytes of a file, so each pays.
class PropertyKeeper {
public:
    PropertyKeeper(std::uint64_t source_size, Warnings& of_import)
        : budget(Budget::of_properties(source_size)), warnings(of_import) {}

    /// Appends to an owner's table. Warns of what a scene cannot hold: a name that its table already has, which is left
    /// out, and a number that is not finite, which becomes null.
    void add(PropertyTable properties, PropertyTable& into);

    /// Returns whether a list or table at this depth may have elements, and warns if not. An owner's own are at 1.
    bool may_nest(std::uint32_t depth);

    Budget budget;
    Warnings& warnings;

private:
    void check(std::vector<SceneProperty>& items, bool are_named);
};

/// Reads the lines of "name = value" in which 3ds Max keeps user-defined properties. A value is true or false, a number
/// as a program would print it, a vector such as [1,2,3], or else text, less any quotes. A name alone is true.
PropertyTable parse_property_lines(std::string_view text);

}  // namespace kiln::offline
