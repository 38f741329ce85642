#include "export/properties_json.hpp"
#include "parts.hpp"

namespace kiln::offline::glb {

void add_extras(const Properties& properties, Json& owner) {
    if (!properties.empty()) owner["extras"] = properties_json<Json>(properties);
}

}  // namespace kiln::offline::glb
