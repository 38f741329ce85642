#include "fbx/properties.hpp"

#include <fmt/core.h>

#include <cmath>

namespace kiln::offline::fbx {
namespace {

double finite(const Value& value, const Record& property) {
    if (!std::isfinite(static_cast<float>(value.real()))) {
        fail(Code::bad_number, property.place,
             fmt::format("the property \"{}\" is not a finite number", property.value(0).text()),
             "correct it in the authoring tool");
    }
    return value.real();
}

}  // namespace

Properties::Properties(const Record* owner, const Template* defaults) : defaults_(defaults) {
    if (!owner) return;
    const Record* list = owner->find("Properties70");
    if (!list) list = owner->find("Properties60");
    if (list) own_ = list->children();
}

const Record* Properties::find(std::string_view name) const {
    for (auto property = own_.rbegin(); property != own_.rend(); ++property) {
        if (property->value(0).text() == name) return &*property;
    }
    if (!defaults_) return nullptr;
    const auto found = defaults_->find(name);
    return found == defaults_->end() ? nullptr : found->second;
}

std::int64_t Properties::integer(std::string_view name, std::int64_t fallback) const {
    const auto values = values_in(find(name));
    return values.empty() ? fallback : values[0].integer();
}

std::span<const Value> Properties::values_in(const Record* property) {
    if (!property) return {};
    return property->values.subspan(std::min<std::size_t>(property->name == "P" ? 4 : 3, property->values.size()));
}

double Properties::number_in(const Record* property, double fallback) {
    const auto values = values_in(property);
    return values.empty() ? fallback : finite(values[0], *property);
}

glm::dvec3 Properties::vector_in(const Record* property, glm::dvec3 fallback) {
    const auto values = values_in(property);
    if (values.empty()) return fallback;
    if (values.size() == 1) return glm::dvec3(finite(values[0], *property));
    return {finite(values[0], *property), finite(values[1], *property),
            values.size() > 2 ? finite(values[2], *property) : fallback.z};
}

std::string_view Properties::text_in(const Record* property) {
    const auto values = values_in(property);
    return values.empty() ? std::string_view() : values[0].text();
}

}  // namespace kiln::offline::fbx
