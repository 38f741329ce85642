// <instance_node> places a <node> any number of times, so a definition and its placed copies are kept apart.
#pragma once

#include <map>
#include <vector>

#include "collada/transforms.hpp"

namespace kiln::offline::collada {

/// A `<node>` element, read once.
struct NodeDefinition {
    Element element;
    std::vector<TransformStep> steps = {};
    std::map<std::string_view, std::uint32_t> step_sids = {};
    std::vector<Element> meshes = {};  ///< Its `<instance_geometry>` and `<instance_controller>` elements.
    std::vector<Element> optics = {};  ///< The `<light>` and `<camera>` elements that it shows.
    std::vector<std::uint32_t> children = {};
    std::vector<std::uint32_t> copies = {};  ///< Where it is placed.
    bool hidden = false;
    bool is_animated = false;
};

/// Placed nodes are numbered depth first, so a node's descendants follow it.
struct PlacedNode {
    std::uint32_t definition = 0;
    std::uint32_t parent = none;
    std::uint32_t end = 0;  ///< Past its last descendant.
    std::uint32_t scene_node = none;
    bool moves = false;  ///< The node or one of its ancestors is animated.
};

class Hierarchy {
public:
    enum class Key : std::uint8_t { id, sid, name };

    /// Places the nodes of the scene that the file shows. Throws if instances form a cycle or multiply too much.
    explicit Hierarchy(Document& document);

    /// Finds a placed node by an attribute, among `top` and its descendants, or among all if `top` is none.
    std::uint32_t find_under(std::uint32_t top, Key key, std::string_view value) const;
    /// Of several such nodes, finds one in the smallest subtree around `from` that has any.
    std::uint32_t find_near(std::uint32_t from, Key key, std::string_view value) const;

    /// Adds a scene node for each placed node. Call it once is_animated is set. `deforms` says whether the file has
    /// skins or animation, which find their joints by name in other files.
    void add_nodes(bool deforms, std::vector<SceneNode>& nodes);

    Element shown_scene;
    std::vector<NodeDefinition> definitions;
    std::vector<PlacedNode> placed;

private:
    std::uint32_t define(Element node);
    void read_definition(std::uint32_t index);
    void pay_for_copies(std::span<const std::uint32_t> roots);
    void place(std::span<const std::uint32_t> roots);
    void skip_other_scenes(Element shown);

    Document& document_;
    std::map<Element, std::uint32_t> indices_;
    std::map<std::pair<Key, std::string_view>, std::vector<std::uint32_t>> by_key_;
};

}  // namespace kiln::offline::collada
