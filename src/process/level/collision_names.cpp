#include "level/collision_names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace kiln::offline {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// "cave:Rock.001" has Maya's namespace and the number that Blender gives a copy.
struct NameParts {
    std::string_view space, own, copy;
};

/// Returns the name without a separator and at least `least` digits at its end, if it has those.
std::string_view without_number(std::string_view name, char separator, std::size_t least) {
    const std::size_t last = name.find_last_not_of(decimal_digits);
    const bool has_number = last != std::string_view::npos && name[last] == separator && name.size() - last > least;
    return has_number ? name.substr(0, last) : name;
}

NameParts parts_of_name(std::string_view name) {
    const std::string_view rest = without_number(name, '.', 3);
    const std::size_t start = rest.find_last_of(":|") + 1;
    return {rest.substr(0, start), rest.substr(start), name.substr(rest.size())};
}

std::optional<CollisionName> read_unreal_prefix(const NameParts& name) {
    using enum ColliderShape;
    constexpr std::array<std::pair<std::string_view, ColliderShape>, 4> prefixes{
        {{"ucx_", hull}, {"ubx_", box}, {"usp_", sphere}, {"ucp_", capsule}}};
    constexpr std::size_t length = 4;
    if (name.own.size() < length || name.own[length - 1] != '_') return std::nullopt;
    const std::string_view written = name.own.substr(0, length - 1), subject = name.own.substr(length);
    const std::string prefix = to_lower(name.own.substr(0, length));
    for (const auto& [text, shape] : prefixes) {
        if (text != prefix) continue;
        CollisionName read{shape};
        if (shape == sphere || shape == capsule) read.proof = CollisionName::Proof::owner_or_shape;
        if (std::ranges::any_of(written, [](char c) { return c >= 'a'; })) read.proof = CollisionName::Proof::owner;
        for (const std::string_view space : {name.space, std::string_view()}) {
            for (const std::string_view copy : {name.copy, std::string_view()}) {
                for (const std::string_view stem : {subject, without_number(subject, '_', 1)})
                    read.owners.push_back(without_lod0(std::string(space).append(stem).append(copy)));
            }
        }
        return read;
    }
    return std::nullopt;
}

std::optional<CollisionName> read_godot_suffix(std::string_view name) {
    const std::string_view bare = name.substr(0, name.find_last_not_of("0123456789._ ") + 1);
    const std::size_t start = bare.find_last_of("-$_");
    if (start == std::string_view::npos) return std::nullopt;
    const std::string word = to_lower(bare.substr(start + 1));
    if (word == "colonly") return CollisionName{ColliderShape::mesh};
    if (word == "convcolonly") return CollisionName{ColliderShape::hull};
    if (word == "convcol") return CollisionName{ColliderShape::hull, true};
    // "col" is short for column and for colour too, as in "row2-col3" and "Marble_COL".
    const bool is_last = without_number(name, '_', 3) == bare || name == bare;
    if (word == "col" && is_last && (bare[start] != '_' || name.ends_with("_col")))
        return CollisionName{ColliderShape::mesh, true};
    return std::nullopt;
}

}  // namespace

std::optional<CollisionName> read_collision_name(std::string_view name) {
    const NameParts parts = parts_of_name(name);
    std::optional<CollisionName> read = read_unreal_prefix(parts);
    return read ? read : read_godot_suffix(parts.own);
}

std::string_view without_godot_suffix(std::string_view name) {
    const std::size_t start = name.find_last_of("-$_");
    // The cheap test spares most names the reading.
    if (start == std::string_view::npos || to_lower(name.substr(start + 1, 2)) != "co") return name;
    const std::optional<CollisionName> read = read_godot_suffix(name);
    return read && read->is_drawn ? name.substr(0, start) : name;
}

bool is_socket_name(std::string_view name) {
    return parts_of_name(name).own.starts_with("SOCKET_");
}

std::string without_lod0(std::string_view name) {
    constexpr std::string_view suffix = "_lod0";
    const std::string_view rest = without_number(name, '.', 3);
    if (rest.size() <= suffix.size() || to_lower(rest.substr(rest.size() - suffix.size())) != suffix)
        return std::string(name);
    return std::string(rest.substr(0, rest.size() - suffix.size())).append(name.substr(rest.size()));
}

std::string_view family_name(std::string_view name) {
    const std::string_view own = parts_of_name(name).own;
    return own.substr(0, own.find_last_not_of("0123456789._ ()") + 1);
}

}  // namespace kiln::offline
