#include "fbx/user_properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

namespace kiln::offline::fbx {
namespace {

enum class UserType : std::uint8_t { boolean, integer, choice, number, vector, text, compound, reference, blob };

struct UserProperty {
    std::string_view path;
    UserType type;
    std::span<const Value> values;
    std::uint32_t width = 1;  ///< A number's limits may follow its value.
};

template <std::size_t Count>
bool is_among(std::string_view word, const std::string_view (&words)[Count]) {
    return std::ranges::count(words, word) != 0;
}

UserType user_type(const std::string& type, std::span<const Value> values) {
    if (type == "compound") return UserType::compound;
    if (type == "blob") return UserType::blob;
    if (values.empty()) return UserType::reference;
    if (values[0].kind() == Value::Kind::string) return UserType::text;
    if (type == "bool") return UserType::boolean;
    if (type == "enum") return values.size() > 1 && !values[1].text().empty() ? UserType::choice : UserType::integer;
    if (is_among(type, {"int", "integer", "uinteger", "short", "ushort", "byte", "ubyte", "longlong", "ulonglong"}))
        return UserType::integer;
    const bool is_vector = type.starts_with("vector") || type.starts_with("color") || type.starts_with("lcl ");
    return is_vector && values.size() > 1 ? UserType::vector : UserType::number;
}

std::vector<UserProperty> list_user_properties(const Objects& objects, const Object& object) {
    std::vector<UserProperty> list;
    for (const Record& record : object.properties.own()) {
        const std::string_view flags = Properties::flags_in(record);
        if (flags.find('U') == std::string_view::npos || flags.find('H') != std::string_view::npos) continue;
        const std::string_view name = record.value(0).text();
        if (is_exporters_own(objects, object, name)) continue;
        const std::span<const Value> values = Properties::values_in(&record);
        UserProperty& property =
            list.emplace_back(UserProperty{name, user_type(to_lower(record.value(1).text()), values), values});
        if (property.type == UserType::vector)
            property.width = static_cast<std::uint32_t>(std::min<std::size_t>(values.size(), 4));
    }
    return list;
}

/// An enumeration's value is followed by its labels, as in "Red~Green~Blue".
std::optional<std::string_view> chosen_label(std::span<const Value> values) {
    std::string_view labels = values[1].text();
    for (std::int64_t index = values[0].integer(); index != 0; --index) {
        const std::size_t end = labels.find('~');
        if (index < 0 || end == std::string_view::npos) return std::nullopt;
        labels.remove_prefix(end + 1);
    }
    return labels.substr(0, labels.find('~'));
}

class UserPropertyReader {
public:
    UserPropertyReader(const Objects& objects, const Object& object, PropertyKeeper& keeper)
        : objects_(objects), keeper_(keeper) {
        keeper.budget.spend(object.sources.size());
        for (const Link& link : object.sources) {
            if (!link.property.empty()) linked_.try_emplace(link.property, link.object);
        }
    }

    /// `prefix` is the length of the start that all the paths share.
    PropertyTable read_table(std::span<const UserProperty> properties, std::size_t prefix, std::uint32_t depth) {
        PropertyTable table;
        std::map<std::string_view, std::pair<std::size_t, std::vector<UserProperty>>> compounds;
        for (const UserProperty& property : properties) {
            const std::string_view path = property.path.substr(prefix), name = path.substr(0, path.find('|'));
            if (name.size() < path.size() || property.type == UserType::compound) {
                const auto [compound, is_new] = compounds.try_emplace(name, table.size(), std::vector<UserProperty>());
                if (is_new) table.push_back({decode(name)});
                if (name.size() < path.size()) compound->second.second.push_back(property);
            } else if (property.path == "UDP3DSMAX" && property.type == UserType::text) {
                std::ranges::move(parse_property_lines(decode(property.values[0].text())), std::back_inserter(table));
            } else {
                table.push_back({decode(name), read_value(property, depth)});
            }
        }
        for (const auto& [name, compound] : compounds) {
            if (keeper_.may_nest(depth))
                table[compound.first].value = read_table(compound.second, prefix + name.size() + 1, depth + 1);
        }
        return table;
    }

private:
    std::string decode(std::string_view text) const { return objects_.document->decode(text); }

    SceneProperty::Value read_value(const UserProperty& property, std::uint32_t depth) {
        const std::span<const Value> values = property.values;
        switch (property.type) {
            case UserType::boolean:
                return values[0].integer() != 0;
            case UserType::choice:
                if (const std::optional<std::string_view> label = chosen_label(values)) return decode(*label);
                [[fallthrough]];
            case UserType::integer:
                return values[0].integer();
            case UserType::number:
                return values[0].real();
            case UserType::text:
                return decode(values[0].text());
            case UserType::vector: {
                PropertyVector vector{.size = property.width};
                for (std::size_t i = 0; i < vector.size; ++i) vector.values[i] = values[i].real();
                return keeper_.may_nest(depth) ? vector : SceneProperty::Value();
            }
            case UserType::reference:
                if (const auto link = linked_.find(property.path); link != linked_.end())
                    return objects_[link->second].name;
                break;
            case UserType::blob:
                keeper_.warnings.add({Code::skipped, "properties that hold binary data were left without a value"});
                break;
            case UserType::compound:
                break;
        }
        return {};
    }

    const Objects& objects_;
    PropertyKeeper& keeper_;
    std::map<std::string_view, ObjectIndex> linked_;  ///< By the property that refers to the object.
};

}  // namespace

bool is_exporters_own(const Objects& objects, const Object& object, std::string_view name) {
    if (is_among(name.substr(0, name.find('|')), {"Maya", "3dsMax"}) || name.starts_with("mr displacement"))
        return true;
    const bool is_material = object.kind == "Material";
    // MotionBuilder flags some of the format's own properties as the user's, and 3ds Max Arnold's settings.
    if (objects.from_motion_builder) {
        if (is_material)
            return is_among(name,
                            {"Ambient", "Diffuse", "Emissive", "Opacity", "Reflectivity", "Shininess", "Specular"});
        if (is_among(name, {"Look", "Size"})) return true;
    }
    if (objects.exporter == Exporter::max && is_material) {
        return is_among(
            name, {"caustics", "dielectric_priority", "exit_to_background", "indirect_diffuse", "indirect_diffuse_map",
                   "indirect_specular", "indirect_specular_map", "internal_reflections"});
    }
    return is_among(name, {"currentUVSet", "filmboxTypeID", "lockInfluenceWeights", "MaxHandle"});
}

PropertyTable read_user_properties(const Objects& objects, const Object& object, PropertyKeeper& keeper) {
    const std::vector<UserProperty> list = list_user_properties(objects, object);
    return list.empty() ? PropertyTable() : UserPropertyReader(objects, object, keeper).read_table(list, 0, 1);
}

void drive_user_properties(const Objects& objects, ObjectIndex object, std::uint32_t node,
                           DrivenValues<Target>& values) {
    for (const UserProperty& property : list_user_properties(objects, objects[object])) {
        const UserType type = property.type;
        if (property.values.empty() || type == UserType::text || type == UserType::compound || type == UserType::blob)
            continue;
        std::string name = objects.document->decode(property.path);
        std::ranges::replace(name, '|', '.');
        for (std::uint32_t i = 0; i < std::min(property.width, 3U); ++i) {  // A curve node has three components.
            values.add(node, type == UserType::vector ? fmt::format("{}.{}", name, i) : name,
                       {{object, property.path}, i, property.values[i].real()});
        }
    }
}

}  // namespace kiln::offline::fbx
