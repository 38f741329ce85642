// The properties that an artist added to an object. Their flags have a U.
#pragma once

#include "common/driven_values.hpp"
#include "common/properties.hpp"
#include "fbx/takes.hpp"

namespace kiln::offline::fbx {

/// Returns them less those that exporters add for themselves. A compound, whose members are "name|member", is a table.
PropertyTable read_user_properties(const Objects& objects, const Object& object, PropertyKeeper& keeper);

/// Adds an object's user properties that are numbers, as those of `node`.
void drive_user_properties(const Objects& objects, ObjectIndex object, std::uint32_t node,
                           DrivenValues<Target>& values);

/// Returns whether the exporter, not the artist, made a property of this name.
bool is_exporters_own(const Objects& objects, const Object& object, std::string_view name);

}  // namespace kiln::offline::fbx
