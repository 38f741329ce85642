#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "common/placement.hpp"
#include "gltf/parts.hpp"

namespace kiln::offline::gltf {
namespace {

/// For each node, the root of its tree. Throws unless the nodes do form trees.
std::vector<std::size_t> find_roots(const std::vector<tinygltf::Node>& nodes) {
    std::vector<bool> is_child(nodes.size(), false);
    for (const tinygltf::Node& node : nodes) {
        for (const int child : node.children) {
            if (is_child[checked(child, nodes, "node")]) fail(Code::damaged, "node {} has two parents", child);
            is_child[static_cast<std::size_t>(child)] = true;
        }
    }
    std::vector<std::size_t> roots(nodes.size(), none);
    for (std::size_t root = 0; root < nodes.size(); ++root) {
        if (is_child[root]) continue;
        for (std::vector<std::size_t> waiting{root}; !waiting.empty();) {
            const std::size_t node = waiting.back();
            waiting.pop_back();
            roots[node] = root;
            waiting.insert(waiting.end(), nodes[node].children.begin(), nodes[node].children.end());
        }
    }
    if (const auto lost = std::ranges::find(roots, none); lost != roots.end()) {
        fail(Code::damaged, "the parents of node {} run in a circle", lost - roots.begin());
    }
    return roots;
}

Transform rest_of(const tinygltf::Node& node) {
    Transform rest;
    if (const std::vector<double>& t = node.translation; !t.empty()) rest.translation = {t[0], t[1], t[2]};
    if (const std::vector<double>& s = node.scale; !s.empty()) rest.scale = {s[0], s[1], s[2]};
    if (const std::vector<double>& r = node.rotation; !r.empty()) {
        rest.rotation = glm::normalize(glm::dquat(r[3], r[0], r[1], r[2]));
    }
    return rest;
}

class Trees {
public:
    Trees(const tinygltf::Model& model, std::vector<Node>& nodes)
        : placed(model.nodes.size()),
          model_(model),
          nodes_(nodes),
          roots_(find_roots(model.nodes)),
          animated_(model.nodes.size(), false) {
        for (const tinygltf::Animation& animation : model.animations) {
            for (const tinygltf::AnimationChannel& channel : animation.channels) {
                if (channel.target_node >= 0) animated_[checked(channel.target_node, model.nodes, "node")] = true;
            }
        }
    }

    /// The whole tree that holds this node, unless it is there already.
    void add(int member, bool shown) {
        const std::size_t root = roots_[checked(member, model_.nodes, "node")];
        if (placed[root].node != none) return;
        for (std::vector<std::pair<std::size_t, std::uint32_t>> waiting{{root, none}}; !waiting.empty();) {
            const auto [index, parent] = waiting.back();
            waiting.pop_back();
            placed[index] = {add_one(index, parent), shown};
            const std::vector<int>& children = model_.nodes[index].children;
            for (auto child = children.rbegin(); child != children.rend(); ++child) {
                waiting.emplace_back(*child, placed[index].node);
            }
        }
    }

    std::vector<Placed> placed;

private:
    std::uint32_t add_one(std::size_t index, std::uint32_t parent) {
        const tinygltf::Node& from = model_.nodes[index];
        // Clips find their nodes by name, so each needs one.
        Node node{from.name.empty() ? fmt::format("node{}", index) : from.name, parent, rest_of(from)};
        const tinygltf::Value& visible = member(extension(from.extensions, "KHR_node_visibility"), "visible");
        node.hidden = (visible.IsBool() && !visible.Get<bool>()) || (parent != none && nodes_[parent].hidden);
        if (!from.matrix.empty()) {
            const glm::dmat4 matrix = glm::make_mat4(from.matrix.data());
            if (!animated_[index]) return add_node(nodes_, std::move(node), matrix);
            node.rest = decompose(matrix);
        }
        nodes_.push_back(std::move(node));
        return static_cast<std::uint32_t>(nodes_.size() - 1);
    }

    const tinygltf::Model& model_;
    std::vector<Node>& nodes_;
    std::vector<std::size_t> roots_;
    std::vector<bool> animated_;
};

}  // namespace

std::vector<Placed> add_nodes(const tinygltf::Model& model, Scene& scene, Warnings& warnings) {
    Trees trees(model, scene.nodes);
    if (model.scenes.empty()) {
        for (int node = 0; node < std::ssize(model.nodes); ++node) trees.add(node, true);
    } else {
        for (const int node : element(std::max(model.defaultScene, 0), model.scenes, "scene").nodes) {
            trees.add(node, true);
        }
    }
    std::vector<bool> skin_seen(model.skins.size(), false);
    std::size_t left_out = 0;
    for (std::size_t i = 0; i < model.nodes.size(); ++i) {
        const tinygltf::Node& node = model.nodes[i];
        if (!trees.placed[i].shown) left_out += node.mesh >= 0 ? 1 : 0;
        if (!trees.placed[i].shown || node.skin < 0) continue;
        const std::size_t skin = checked(node.skin, model.skins, "skin");
        if (skin_seen[skin]) continue;
        skin_seen[skin] = true;
        for (const int joint : model.skins[skin].joints) trees.add(joint, false);
    }
    if (left_out > 0) {
        warnings.add({.code = Code::skipped,
                      .message = "meshes outside the default scene were skipped",
                      .hint = "export each scene to a file of its own",
                      .count = left_out});
    }
    return std::move(trees.placed);
}

}  // namespace kiln::offline::gltf
