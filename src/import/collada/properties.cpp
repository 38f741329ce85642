#include "collada/properties.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

#include "collada/words.hpp"

namespace kiln::offline::collada {
namespace {

bool is_exporters_profile(std::string_view profile) {
    constexpr std::string_view starts[] = {"blender", "cinema4d", "fcollada",    "googleearth", "max3d", "maya",
                                           "modo",    "okino",    "opencollada", "sketchup",    "xsi"};
    const std::string name = to_lower(profile);
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_element(Element node) {
    return node.type() == pugi::node_element;
}

/// A value that is not of its stated type stays text.
SceneProperty::Value read_typed(Element element) {
    const std::string type = to_lower(attribute(element, "type"));
    const std::string_view text = text_of(element);
    if (type.starts_with("bool") && read_flag(element, false) == read_flag(element, true))
        return read_flag(element, false);
    if (type == "int" || type == "integer" || type == "long" || type == "short") {
        std::int64_t integer = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
        if (error == std::errc() && end == text.data() + text.size()) return integer;
    }
    if (!type.starts_with("float") && !type.starts_with("double") && !type.starts_with("color"))
        return std::string(text);
    PropertyList list;
    PropertyVector vector{.size = 0};
    for (const std::string_view word : read_names(element)) {
        const std::optional<double> number = to_number(word);
        if (!number) return std::string(text);
        list.items.push_back({{}, *number});
        if (vector.size < vector.values.size()) vector.values[vector.size++] = *number;
    }
    if (vector.size == 1) return vector.values[0];
    if (vector.size == 0 || list.items.size() > vector.size) return list;
    return vector;
}

class ExtrasReader {
public:
    ExtrasReader(Document& document, Element owner, std::vector<NumberProperty>* numbers)
        : document_(document), id_(attribute(owner, "id")), numbers_(numbers) {}

    void read_technique(Element technique, PropertyTable& table) {
        const std::string profile(attribute(technique, "profile"));
        const bool is_known = is_exporters_profile(profile);
        PropertyTable others;
        for (const Element child : technique.children()) {
            if (!is_element(child) || attribute(child, "sid") == "originalMayaNodeId") continue;
            if (has_tag(child, "user_properties")) {
                std::ranges::move(parse_property_lines(text_of(child)), std::back_inserter(table));
            } else if (has_tag(child, "dynamic_attributes")) {
                read_members(child, {}, 1, table);
            } else if (has_tag(child, "param")) {
                table.push_back(read_property(child, {}, 1));
            } else if (!is_known) {
                others.push_back(read_property(child, profile + ".", 2));
            }
        }
        if (!others.empty()) table.push_back({profile, std::move(others)});
    }

private:
    void read_members(Element parent, const std::string& prefix, std::uint32_t depth, PropertyTable& table) {
        for (const Element child : parent.children()) {
            // 3ds Max gives every material a block for its viewport's shader.
            if (is_element(child) && !std::string_view(child.name()).starts_with("DirectX_"))
                table.push_back(read_property(child, prefix, depth));
        }
    }

    SceneProperty read_property(Element element, const std::string& prefix, std::uint32_t depth) {
        SceneProperty property{has_tag(element, "param") ? display_name(element) : element.name()};
        document_.spend(8 + (prefix.size() + id_.size()) / 2);
        const std::string curve = prefix + property.name;
        if (element.find_child(is_element)) {
            if (document_.keeper().may_nest(depth))
                read_members(element, curve + ".", depth + 1, property.value.emplace<PropertyTable>());
            return property;
        }
        property.value = read_typed(element);
        const auto* vector = std::get_if<PropertyVector>(&property.value);
        if ((vector || property.items()) && !document_.keeper().may_nest(depth)) return {property.name};
        const std::string_view sid = attribute(element, "sid");
        if (!numbers_ || sid.empty()) return property;
        const std::string path = fmt::format("{}/{}", id_, sid);
        for (std::uint32_t i = 0; vector && i < vector->size; ++i)
            numbers_->push_back({fmt::format("{}.{}", curve, i), {path, i, vector->values[i]}});
        std::visit(
            [&]<class Held>(const Held& value) {
                if constexpr (std::is_arithmetic_v<Held>)
                    numbers_->push_back({curve, {path, 0, static_cast<double>(value)}});
            },
            property.value);
        return property;
    }

    Document& document_;
    std::string_view id_;
    std::vector<NumberProperty>* numbers_;
};

}  // namespace

PropertyTable read_extras(Document& document, Element owner, std::vector<NumberProperty>* numbers) {
    PropertyTable table;
    ExtrasReader reader(document, owner, numbers);
    for (const Element extra : owner.children("extra")) {
        document.spend_on(extra);
        for (const Element technique : extra.children("technique")) reader.read_technique(technique, table);
    }
    return table;
}

}  // namespace kiln::offline::collada
