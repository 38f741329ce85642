#include "level/lod_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <tuple>

#include "base/text.hpp"
#include "level/collision_names.hpp"

namespace kiln::offline {
namespace {

/// "Rock_LOD1.002" has the base "Rock", the number 1 and the copy ".002".
struct LodName {
    std::string_view base, copy;
    std::optional<std::uint32_t> number = {};
};

LodName parse_lod_name(std::string_view name) {
    // npos + 1 is 0, for a name of only digits.
    const auto before_digits = [](std::string_view text) {
        return text.substr(0, text.find_last_not_of("0123456789") + 1);
    };
    LodName plain{name, {}};
    if (const std::string_view rest = before_digits(name); rest.ends_with('.') && name.size() >= rest.size() + 3)
        plain = {name.substr(0, rest.size() - 1), name.substr(rest.size() - 1)};
    plain.base = without_godot_suffix(plain.base);

    std::string_view rest = before_digits(plain.base);
    std::uint32_t number = 0;
    if (rest.size() == plain.base.size() ||
        std::from_chars(name.data() + rest.size(), name.data() + plain.base.size(), number).ec != std::errc()) {
        return plain;
    }
    if (rest.ends_with('_')) rest.remove_suffix(1);
    if (rest.size() < 3 || to_lower(rest.substr(rest.size() - 3)) != "lod") return plain;
    rest.remove_suffix(3);
    if (rest.empty()) return {rest, plain.copy, number};
    if (std::string_view("_-. ").find(rest.back()) == std::string_view::npos) return plain;
    return {rest.substr(0, rest.size() - 1), plain.copy, number};
}

/// The level that a node stands for.
struct LodMark {
    std::uint32_t set = none, level = 0;
    bool reaches_down = false;  ///< The level also holds what the nodes below show.
};

class LodFinder {
public:
    LodFinder(const SceneBase& scene, std::span<const RawInstance> instances, Warnings& warnings)
        : nodes_(scene.nodes), warnings_(warnings), marks_(nodes_.size()), has_mesh_(nodes_.size(), false) {
        for (const RawInstance& instance : instances) has_mesh_[instance.node] = true;
        shows_mesh_ = has_mesh_;
        for (std::size_t i = nodes_.size(); i-- > 0;) {
            const std::uint32_t parent = nodes_[i].parent;
            if (parent == none) continue;
            if (has_mesh_[i] && nodes_[i].helper) has_mesh_[parent] = true;
            if (shows_mesh_[i]) shows_mesh_[parent] = true;
        }
    }

    void add_group(const LodGroup& group) {
        LodSet set;
        for (const LodGroup::Level& level : group.levels) set.levels.push_back({level});
        add(std::move(set));
    }

    void add_named();
    LodSets share_out(std::span<const RawInstance> instances);

private:
    struct Member {
        std::uint32_t node;
        LodName name;
    };

    void add(LodSet set) {
        for (std::uint32_t i = 0; i < set.levels.size(); ++i) {
            const std::uint32_t node = set.levels[i].node;
            // A mesh that is merely parented to a named level, such as a lamp on a wall, is a thing of its own.
            if (marks_[node].set == none)
                marks_[node] = {static_cast<std::uint32_t>(sets_.size()), i, !set.by_name || !has_mesh_[node]};
        }
        sets_.push_back(std::move(set));
    }

    void add_family(std::vector<Member> members);

    const std::vector<SceneNode>& nodes_;
    Warnings& warnings_;
    std::vector<LodMark> marks_;
    std::vector<bool> has_mesh_;    ///< Itself, or on a helper below it.
    std::vector<bool> shows_mesh_;  ///< Itself, or on any node below it.
    std::vector<LodSet> sets_;
};

/// A family is the nodes of one base name in one scope. A node's scope is its parent, except that the meshes of a
/// family are one scope, and that a level may be the child of another.
void LodFinder::add_named() {
    using Key = std::pair<std::size_t, std::string>;
    std::map<Key, std::size_t> numbers;
    std::vector<std::vector<Member>> families;
    std::vector<std::size_t> scopes(nodes_.size());  // That of each node's children: a node, or a family after those.
    std::vector<std::size_t> own_scopes(nodes_.size());
    std::vector<std::string> bases(nodes_.size());
    std::vector<std::uint32_t> owners(nodes_.size());  // The node, or for a helper the nearest real one above it.
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
        const std::uint32_t parent = nodes_[i].parent == none ? none : owners[nodes_[i].parent];
        owners[i] = nodes_[i].helper ? parent : i;
        scopes[i] = i;
        const LodName name = parse_lod_name(nodes_[i].name);
        if (nodes_[i].helper || !shows_mesh_[i] || marks_[i].set != none ||
            (!name.number && (!has_mesh_[i] || name.base.empty())))
            continue;
        bases[i] = to_lower(name.base);
        own_scopes[i] = parent == none ? none : scopes[parent];
        if (parent != none && has_mesh_[parent] && name.number && bases[parent] == bases[i] &&
            marks_[parent].set == none)
            own_scopes[i] = own_scopes[parent];
        const auto [found, is_new] = numbers.try_emplace({own_scopes[i], bases[i]}, families.size());
        if (is_new) families.emplace_back();
        families[found->second].push_back({i, name});
        if (name.number && has_mesh_[i]) scopes[i] = nodes_.size() + found->second;
    }
    for (std::vector<Member>& family : families) {
        if (family.size() > 1) add_family(std::move(family));
    }
}

void LodFinder::add_family(std::vector<Member> members) {
    if (std::ranges::any_of(members, [](const Member& member) { return member.name.number == 0U; }))
        std::erase_if(members, [](const Member& member) { return !member.name.number; });
    const auto number_of = [](const Member& member) { return member.name.number.value_or(0); };
    std::ranges::stable_sort(members, {}, number_of);

    // Where numbers repeat there are several copies, told apart by Blender's suffix, or else by their order.
    const bool repeats = std::ranges::adjacent_find(members, {}, number_of) != members.end();
    std::map<std::pair<std::string_view, std::uint32_t>, std::size_t> seen;
    std::map<std::pair<std::string_view, std::size_t>, LodSet> copies;
    for (const Member& member : members) {
        const std::string_view copy = repeats ? member.name.copy : std::string_view();
        LodSet& set = copies[{copy, seen[{copy, number_of(member)}]++}];
        set.levels.push_back({{member.node}});
        set.by_name = true;
    }
    for (auto& [key, set] : copies) {
        const std::string& name = nodes_[set.levels[0].node].name;
        if (set.levels.size() > 1) {
            add(std::move(set));
        } else if (parse_lod_name(name).number > number_of(members[0])) {
            warnings_.add({Code::bad_lod,
                           fmt::format("\"{}\" has no finer level of its own, so it is always drawn", name),
                           "give the levels of each copy the same suffix, or a parent of their own"});
        }
    }
}

LodSets LodFinder::share_out(std::span<const RawInstance> instances) {
    std::vector<LodMark> outermost(nodes_.size());
    std::vector<bool> is_surplus(nodes_.size(), false);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
        const std::uint32_t parent = nodes_[i].parent;
        const bool inherits =
            parent != none && outermost[parent].set != none && (outermost[parent].reaches_down || nodes_[i].helper);
        // In glTF a coarser level may lie below the finest.
        const bool is_own_level = inherits && marks_[i].set == outermost[parent].set;
        outermost[i] = inherits && !is_own_level ? outermost[parent] : marks_[i];
        is_surplus[i] = inherits && !is_own_level && (is_surplus[parent] || marks_[i].level > 0);
    }
    LodSets found{std::move(sets_), {}};
    for (std::uint32_t i = 0; i < instances.size(); ++i) {
        const std::uint32_t node = instances[i].node;
        if (outermost[node].set == none) continue;
        LodSet::Level& level = found.sets[outermost[node].set].levels[outermost[node].level];
        (is_surplus[node] ? found.surplus : level.instances).push_back(i);
        if (!is_surplus[node]) continue;
        warnings_.add({Code::bad_lod,
                       fmt::format("level \"{}\" holds levels of its own, of which only the finest is kept",
                                   nodes_[level.node].name),
                       "put the two sets of levels side by side"});
    }
    return found;
}

}  // namespace

LodSets find_lod_sets(const SceneBase& scene, std::span<const RawInstance> instances, Warnings& warnings) {
    const bool has_names =
        std::ranges::any_of(scene.nodes, [](const SceneNode& node) { return parse_lod_name(node.name).number > 0U; });
    if (!has_names && scene.lod_groups.empty()) return {};
    LodFinder finder(scene, instances, warnings);
    for (const LodGroup& group : scene.lod_groups) finder.add_group(group);
    if (has_names) finder.add_named();
    return finder.share_out(instances);
}

std::string_view without_lod_suffix(std::string_view name) {
    const LodName parsed = parse_lod_name(name);
    return parsed.number && !parsed.base.empty() && parsed.copy.empty() ? parsed.base : name;
}

}  // namespace kiln::offline
