#include <cstring>

#include "bridge.hpp"

using namespace kiln;
using namespace kiln::bridge;

namespace {

static_assert(std::is_trivially_copyable_v<Properties> && sizeof(Properties) <= sizeof(kiln_properties));

Properties properties_of(const kiln_properties* view) {
    Properties properties;
    std::memcpy(static_cast<void*>(&properties), view, sizeof(properties));
    return properties;
}

void describe(const Property& property, kiln_property* out) {
    const std::string_view text = property.text().value_or("");
    *out = {.name = c_text(property.name()),
            .type = number_of(property.type()),
            .boolean = property.boolean().value_or(false),
            .integer = property.integer().value_or(0),
            .number = property.number().value_or(0),
            .vector = twin<kiln_float4>(property.vector().value_or(Float4{})),
            .text = c_text(text),
            .text_size = text.size(),
            .items = view_of(property.items())};
}

}  // namespace

kiln_properties kiln::bridge::view_of(const Properties& properties) {
    kiln_properties view{};
    std::memcpy(&view, static_cast<const void*>(&properties), sizeof(properties));
    return view;
}

uint32_t kiln_properties_count(const kiln_properties* properties) {
    return count_of(properties_of(properties));
}

kiln_status kiln_properties_get(const kiln_properties* properties, uint32_t index, kiln_property* out) {
    return with_element(properties_of(properties), index, [out](const Property& found) { describe(found, out); });
}

kiln_status kiln_properties_find(const kiln_properties* properties, const char* name, kiln_property* out) {
    const std::optional<Property> found = properties_of(properties).find(name);
    if (!found) return KILN_ERROR_NOT_FOUND;
    describe(*found, out);
    return KILN_OK;
}

double kiln_properties_number(const kiln_properties* properties, const char* name, double otherwise) {
    return properties_of(properties).number(name).value_or(otherwise);
}

const char* kiln_properties_text(const kiln_properties* properties, const char* name, const char* otherwise) {
    const std::optional<std::string_view> text = properties_of(properties).text(name);
    return text ? c_text(*text) : otherwise;
}
