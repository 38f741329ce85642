#pragma once

#include <vector>

#include "fbx/node_maths.hpp"
#include "fbx/objects.hpp"
#include "scene/scene.hpp"

namespace kiln::offline::fbx {

/// A Scene node while it is still in the file's axes and unit.
struct SourceNode {
    std::string name;
    std::uint32_t parent = none;
    Trs transform = {};
    ObjectIndex model = none;  ///< None for a helper.
    bool hidden = false;
};

struct Hierarchy {
    /// Parents first, and numbered as they will be in the Scene.
    std::vector<SourceNode> nodes;
    /// For each object, its node. None unless it is a Model that was kept.
    std::vector<std::uint32_t> node_of;

    std::uint32_t add(SourceNode node) {
        nodes.push_back(std::move(node));
        return static_cast<std::uint32_t>(nodes.size() - 1);
    }
};

NodeValues read_node_values(const Properties& model);

/// What moves a model's mesh but not its children.
Trs read_geometric_transform(const Properties& model);

/// Throws if a model is its own ancestor.
Hierarchy read_hierarchy(const Objects& objects);

}  // namespace kiln::offline::fbx
