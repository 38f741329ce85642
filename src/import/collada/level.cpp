#include "collada/level.hpp"

#include <set>

#include "collada/optics.hpp"
#include "common/optics.hpp"

namespace kiln::offline::collada {
namespace {

/// Gives an element's properties to each of these nodes.
void add_node_properties(Document& document, Element owner, std::span<const std::uint32_t> nodes,
                         DrivenValues<std::string>& values, Scene& scene) {
    std::vector<NumberProperty> numbers;
    const PropertyTable properties = read_extras(document, owner, &numbers);
    for (const std::uint32_t node : nodes) {
        document.keeper().add(properties, scene.nodes[node].properties);
        for (const NumberProperty& number : numbers) {
            document.spend((number.curve.size() + number.input.key.size()) / 4);
            values.add(node, number.curve, number.input);
        }
    }
}

/// A scene's node holds one light and one camera, so each further one gets a child.
void add_optics(Document& document, const NodeDefinition& definition, std::uint32_t node,
                DrivenValues<std::string>& values, Scene& scene) {
    std::size_t lights = 0, cameras = 0;
    for (const Element element : definition.optics) {
        const bool is_light = has_tag(element, "light");
        OpticsInstance instance{element, definition.element, node};
        if ((is_light ? lights : cameras)++ != 0) instance.node = add_mount(display_name(element), node, {}, scene);
        add_node_properties(document, element, {&instance.node, 1}, values, scene);
        const std::size_t value_count = values.list.size();
        if (!(is_light ? import_light : import_camera)(document, instance, values, scene))
            values.list.resize(value_count);
    }
}

}  // namespace

std::vector<DrivenValue<std::string>> add_level(Document& document, const Hierarchy& hierarchy,
                                                const AnimationLibrary& animations, Scene& scene) {
    std::set<std::string_view> paths;
    for (const AnimationChannel& channel : animations.channels) {
        if (channel.target.kind == ChannelTarget::Kind::value) paths.insert(channel.target.path);
    }
    DrivenValues<std::string> values([&](const std::string& path) { return paths.contains(path); });
    for (const Element owner : {hierarchy.shown_scene, document.root()})
        document.keeper().add(read_extras(document, owner), scene.properties);
    for (const NodeDefinition& definition : hierarchy.definitions) {
        std::vector<std::uint32_t> nodes;
        nodes.reserve(definition.copies.size());
        for (const std::uint32_t placed : definition.copies) nodes.push_back(hierarchy.placed[placed].scene_node);
        add_node_properties(document, definition.element, nodes, values, scene);
        for (const std::uint32_t node : nodes) add_optics(document, definition, node, values, scene);
    }
    return std::move(values.list);
}

}  // namespace kiln::offline::collada
