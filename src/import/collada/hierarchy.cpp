#include "collada/hierarchy.hpp"

#include <algorithm>
#include <glm/matrix.hpp>
#include <set>

#include "import/placement.hpp"

namespace kiln::offline::collada {
namespace {

Element find_shown_scene(const Document& document) {
    const Element instance = document.root().child("scene").child("instance_visual_scene");
    if (const Element scene = document.find("visual_scene", attribute(instance, "url"))) return scene;
    return document.root().child("library_visual_scenes").child("visual_scene");
}

/// Blender 2.8 and later write a decomposed transform as scale, three rotations and location, and mean the location
/// to apply last. Swaps those two steps, and returns whether it did.
bool mend_blender_order(NodeDefinition& node) {
    const auto has_step = [&](const char* sid, std::uint32_t index) {
        const auto found = node.step_sids.find(sid);
        return found != node.step_sids.end() && found->second == index;
    };
    if (node.steps.size() != 5 || !has_step("scale", 0) || !has_step("rotationZ", 1) || !has_step("location", 4))
        return false;
    std::swap(node.steps[0], node.steps[4]);
    std::swap(node.step_sids["scale"], node.step_sids["location"]);
    return true;
}

/// What one copy of a node takes from the budget, without its descendants.
std::uint64_t cost_of(const NodeDefinition& node) {
    constexpr std::uint64_t each = 32;
    const std::size_t text = attribute(node.element, "id").size() + attribute(node.element, "sid").size() +
                             attribute(node.element, "name").size();
    return each * (1 + node.meshes.size() + node.optics.size()) + node.steps.size() + text / 4;
}

}  // namespace

Hierarchy::Hierarchy(Document& document) : shown_scene(find_shown_scene(document)), document_(document) {
    skip_other_scenes(shown_scene);
    std::vector<std::uint32_t> roots;
    for (const Element node : shown_scene.children("node")) roots.push_back(define(node));
    for (std::uint32_t i = 0; i < definitions.size(); ++i) read_definition(i);
    pay_for_copies(roots);
    place(roots);
}

void Hierarchy::skip_other_scenes(Element shown) {
    for (const Element library : document_.root().children("library_visual_scenes")) {
        for (const Element scene : library.children("visual_scene")) {
            if (scene != shown && scene.child("node"))
                document_.skip(scene, "scenes other than the one that the file shows");
        }
    }
}

std::uint32_t Hierarchy::define(Element node) {
    const auto [entry, is_new] = indices_.try_emplace(node, static_cast<std::uint32_t>(definitions.size()));
    if (is_new) definitions.push_back({node});
    check_node_count(definitions.size());
    return entry->second;
}

void Hierarchy::read_definition(std::uint32_t index) {
    NodeDefinition node{definitions[index].element};
    node.hidden = !read_flag(find_extra(node.element, "visibility"), true);
    const glm::dmat4 space = document_.to_file_space(node.element);
    if (space != glm::dmat4(1)) node.steps.push_back(matrix_step(space));
    for (const Element child : node.element.children()) {
        const std::string_view tag = child.name();
        if (const std::optional<TransformStep> step = read_step(document_, child)) {
            node.step_sids.try_emplace(attribute(child, "sid"), static_cast<std::uint32_t>(node.steps.size()));
            node.steps.push_back(*step);
        } else if (tag == "node") {
            node.children.push_back(define(child));
        } else if (tag == "instance_node") {
            const Element target = document_.find("node", attribute(child, "url"));
            if (target) node.children.push_back(define(target));
            if (!target) document_.skip_unresolved(child);
        } else if (tag == "instance_geometry" || tag == "instance_controller") {
            node.meshes.push_back(child);
        } else if (tag == "instance_camera" || tag == "instance_light") {
            const Element target =
                document_.find(tag == "instance_light" ? "light" : "camera", attribute(child, "url"));
            if (target) node.optics.push_back(target);
            if (!target) document_.skip_unresolved(child);
        }
    }
    if (space != glm::dmat4(1)) node.steps.push_back(matrix_step(glm::inverse(space)));
    if (document_.is_from_modern_blender() && mend_blender_order(node)) {
        document_.warn(
            node.element, Code::syntax,
            "Blender wrote a node's scale and location the wrong way round, so they were swapped",
            "export with matrices as the transform type, which also keeps mirrors and the animation of bones");
    }
    definitions[index] = std::move(node);
}

/// Sums each definition's subtree once, so that instances that multiply are refused before any is placed.
void Hierarchy::pay_for_copies(std::span<const std::uint32_t> roots) {
    constexpr std::uint64_t unknown = 0, open = UINT64_MAX, ceiling = std::uint64_t{1} << 48;
    std::vector<std::uint64_t> totals(definitions.size(), unknown);
    for (const std::uint32_t root : roots) {
        for (std::vector<std::pair<std::uint32_t, std::size_t>> stack{{root, 0}};
             totals[root] == unknown || totals[root] == open;) {
            const auto [index, next] = stack.back();
            const NodeDefinition& node = definitions[index];
            totals[index] = open;
            if (next == node.children.size()) {
                std::uint64_t total = cost_of(node);
                for (const std::uint32_t child : node.children) total = std::min(total + totals[child], ceiling);
                totals[index] = total;
                stack.pop_back();
                continue;
            }
            ++stack.back().second;
            const std::uint32_t child = node.children[next];
            if (totals[child] == open) {
                document_.fail(node.element, Code::damaged, "node {} contains itself, through <instance_node>",
                               in_quotes(display_name(definitions[child].element)));
            }
            if (totals[child] == unknown) stack.emplace_back(child, 0);
        }
        document_.spend(totals[root]);
    }
}

void Hierarchy::place(std::span<const std::uint32_t> roots) {
    std::vector<PlacedNode> stack;
    for (auto root = roots.rbegin(); root != roots.rend(); ++root) stack.push_back({*root});
    while (!stack.empty()) {
        const auto index = static_cast<std::uint32_t>(placed.size());
        check_node_count(placed.size() + 1);
        NodeDefinition& node = definitions[placed.emplace_back(stack.back()).definition];
        stack.pop_back();
        node.copies.push_back(index);
        for (const auto& [key, name] : {std::pair(Key::id, "id"), {Key::sid, "sid"}, {Key::name, "name"}}) {
            if (const std::string_view value = attribute(node.element, name); !value.empty())
                by_key_[{key, value}].push_back(index);
        }
        for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
            stack.push_back({*child, index});
    }
    for (auto index = static_cast<std::uint32_t>(placed.size()); index-- > 0;) {
        PlacedNode& node = placed[index];
        node.end = std::max(node.end, index + 1);
        if (node.parent != none) placed[node.parent].end = std::max(placed[node.parent].end, node.end);
    }
}

std::uint32_t Hierarchy::find_under(std::uint32_t top, Key key, std::string_view value) const {
    document_.spend(1 + value.size() / 16);
    const auto nodes = by_key_.find({key, value});
    if (nodes == by_key_.end()) return none;
    if (top == none) return nodes->second.front();
    const auto found = std::ranges::lower_bound(nodes->second, top);
    return found != nodes->second.end() && *found < placed[top].end ? *found : none;
}

std::uint32_t Hierarchy::find_near(std::uint32_t from, Key key, std::string_view value) const {
    const auto nodes = by_key_.find({key, value});
    if (nodes == by_key_.end() || nodes->second.size() == 1) return find_under(none, key, value);
    for (;; from = placed[from].parent) {
        if (const std::uint32_t found = find_under(from, key, value); found != none) return found;
    }
}

void Hierarchy::add_nodes(bool deforms, std::vector<SceneNode>& nodes) {
    std::set<std::string> names;
    const bool uses_ids = deforms && !std::ranges::all_of(definitions, [&](const NodeDefinition& node) {
                              const std::string name = display_name(node.element);
                              return name.empty() || names.insert(name).second;
                          });
    for (std::size_t i = 0; i < placed.size(); ++i) {
        const NodeDefinition& from = definitions[placed[i].definition];
        const std::string_view id = attribute(from.element, "id");
        SceneNode node{uses_ids && !id.empty() ? std::string(id) : display_name(from.element)};
        if (node.name.empty()) node.name = fmt::format("node{}", i);
        if (placed[i].parent != none) node.parent = placed[placed[i].parent].scene_node;
        placed[i].moves = from.is_animated || (placed[i].parent != none && placed[placed[i].parent].moves);
        node.hidden = from.hidden || (node.parent != none && nodes[node.parent].hidden);
        bool is_sheared = false;
        node.rest = stack_transform(from.steps, is_sheared);
        // Keys replace a node's whole transform, so an animated node must not leave a part of it in a helper node.
        if (is_sheared && !from.is_animated) {
            add_node(nodes, std::move(node), stack_matrix(from.steps));
        } else {
            if (!is_sheared) node.precise_rest = stack_matrix(from.steps);
            nodes.push_back(std::move(node));
        }
        placed[i].scene_node = static_cast<std::uint32_t>(nodes.size() - 1);
    }
}

}  // namespace kiln::offline::collada
