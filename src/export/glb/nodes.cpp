#include <fmt/core.h>

#include <set>

#include "parts.hpp"
#include "placement.hpp"

namespace kiln::offline::glb {
namespace {

/// glTF wants all joints of a skin under one root.
bool skins_span_roots(const Model& model) {
    std::vector<std::size_t> roots;
    for (const Node& node : model.nodes()) {
        roots.push_back(node.parent < 0 ? roots.size() : roots[static_cast<std::size_t>(node.parent)]);
    }
    std::set<std::uint32_t> skinned;
    for (const Instance& instance : model.instances()) {
        if (instance.skinned) skinned.insert(instance.mesh);
    }
    std::set<std::size_t> used;
    for (const std::uint32_t mesh : skinned) {
        for_each_influence(model.meshes()[mesh], [&](std::uint32_t, std::uint32_t, std::uint32_t joint, float) {
            used.insert(roots[model.joints()[joint].node]);
        });
    }
    return used.size() > 1;
}

Json describe(const Node& node, const SceneTransform& rest) {
    Json result{{"name", node.name}};
    if (rest.translation != SceneTransform().translation) result["translation"] = list_of(rest.translation);
    if (rest.rotation != SceneTransform().rotation) result["rotation"] = list_of(xyzw(rest.rotation));
    if (rest.scale != SceneTransform().scale) result["scale"] = list_of(rest.scale);
    add_extras(node.properties(), result);
    return result;
}

void set_visible(std::size_t node, bool visible, Document& document) {
    document["nodes"][node]["extensions"]["KHR_node_visibility"]["visible"] = visible;
    document.uses_extension("KHR_node_visibility");
}

/// In glTF a hidden node hides its children too, so one with a child that shows is left to show.
void hide_nodes(const Model& model, const std::vector<bool>& toggled, Document& document) {
    std::vector<bool> shows = toggled;
    for (std::size_t i = shows.size(); i-- > 0;) {
        const Node node = model.nodes()[i];
        if (node.hidden && !shows[i]) {
            set_visible(i, false, document);
        } else if (node.parent >= 0) {
            shows[static_cast<std::size_t>(node.parent)] = true;
        }
    }
}

}  // namespace

std::size_t add_child(std::size_t parent, const std::string& name, Document& document) {
    const std::size_t child = document.add("nodes", {{"name", name}});
    document["nodes"][parent]["children"].push_back(child);
    return child;
}

Nodes add_nodes(const Model& model, bool has_root_motion, std::vector<bool> toggled, const std::string& name,
                Document& document) {
    const ToGltf to_gltf(model);
    Json roots;
    for (std::size_t i = 0; i < model.nodes().size(); ++i) {
        const Node node = model.nodes()[i];
        document.add("nodes", describe(node, to_gltf.transform(model.rest_pose()[i])));
        (node.parent < 0 ? roots : document["nodes"][static_cast<std::size_t>(node.parent)]["children"]).push_back(i);
    }
    hide_nodes(model, toggled, document);
    Nodes nodes{.toggled = std::move(toggled)};
    if (has_root_motion || skins_span_roots(model)) {
        nodes.added_root = document.add("nodes", {{"name", name}, {"children", roots}});
        roots = Json::array({*nodes.added_root});
    }
    if (const glm::dvec3 origin = exported_origin(model); origin != glm::dvec3(0)) {
        const Json node{
            {"name", name + "$origin"}, {"translation", {origin.x, origin.y, origin.z}}, {"children", roots}};
        roots = Json::array({document.add("nodes", node)});
    }
    document["scene"] = document.add("scenes", {{"name", name}, {"nodes", roots}});
    add_extras(model.properties(), document["scenes"].back());

    // A glTF node shows one mesh. A mesh that clips show or hide must not take its node's children along,
    // and nor must one with levels of detail, whose nodes replace the whole of that node.
    std::vector<int> shown(model.nodes().size(), 0);
    for (const Instance& instance : model.instances()) {
        const int before = shown[instance.node]++;
        const std::string_view own_name = model.nodes()[instance.node].name;
        const bool is_toggled = nodes.toggled[instance.node];
        const bool stays = before == 0 && model.meshes()[instance.mesh].lods.empty() &&
                           !(is_toggled && document["nodes"][instance.node].contains("children"));
        nodes.of_instances.push_back(
            stays ? instance.node : add_child(instance.node, fmt::format("{}_{}", own_name, before + 1), document));
        if (is_toggled) set_visible(nodes.of_instances.back(), !model.nodes()[instance.node].hidden, document);
    }
    return nodes;
}

}  // namespace kiln::offline::glb
