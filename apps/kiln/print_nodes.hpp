// The part of `kiln info` about nodes, and all that a level ties to them.
#pragma once

#include "json.hpp"
#include "kiln/model.hpp"

namespace kiln::cli {

/// Prints a line for each of the counts of lights, cameras, colliders and references that is not 0.
void print_level_counts(const Model& model);

/// Prints a line for each property.
void print_properties(const Properties& properties, std::size_t indent);

void print_nodes(const Model& model);

/// Returns an object. Of several properties with one name it has the first, which is the one that the runtime finds.
Json properties_json(const Properties& properties);

Json hierarchy_json(const Model& model);

}  // namespace kiln::cli
