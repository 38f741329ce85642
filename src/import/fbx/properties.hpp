#pragma once

#include <glm/ext/vector_double3.hpp>
#include <unordered_map>

#include "fbx/records.hpp"

namespace kiln::offline::fbx {

/// The property records that every object of one kind starts from, by name.
using Template = std::unordered_map<std::string_view, const Record*>;

/// The named values in a record's Properties70 or Properties60, over those of a template.
class Properties {
public:
    Properties() = default;
    explicit Properties(const Record* owner, const Template* defaults = nullptr);

    /// The properties that the record itself lists. The first value of each property is its name.
    std::span<const Record> own() const { return own_; }
    /// Null if there is no such property.
    const Record* find(std::string_view name) const;

    /// number() and vector() throw if a number is not finite.
    double number(std::string_view name, double fallback) const { return number_in(find(name), fallback); }
    glm::dvec3 vector(std::string_view name, glm::dvec3 fallback) const { return vector_in(find(name), fallback); }
    std::int64_t integer(std::string_view name, std::int64_t fallback) const;
    /// Returns the property's text in the file's encoding. Empty if there is no such property.
    std::string_view text(std::string_view name) const { return text_in(find(name)); }

    /// Returns a property's values after its name, type, label (which FBX 6100 lacks) and flags.
    static std::span<const Value> values_in(const Record* property);
    static std::string_view flags_in(const Record& property) {
        return property.value(property.name == "P" ? 3 : 2).text();
    }
    static double number_in(const Record* property, double fallback);
    /// A property with a single number gives that number to all three components.
    static glm::dvec3 vector_in(const Record* property, glm::dvec3 fallback);
    static std::string_view text_in(const Record* property);

private:
    std::span<const Record> own_;
    const Template* defaults_ = nullptr;
};

}  // namespace kiln::offline::fbx
