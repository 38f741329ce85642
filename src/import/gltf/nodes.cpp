#include <array>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "gltf/convert.hpp"
#include "import/placement.hpp"

namespace kiln::offline::gltf {
namespace {

/// Returns the root of each node's tree. Throws if a node has two parents or the hierarchy has a cycle.
std::vector<std::size_t> find_roots(const Json& nodes) {
    std::vector<bool> is_child(nodes.size(), false);
    for (const Json& node : nodes) {
        for (const Json& child : node["children"]) {
            const std::uint32_t index = child.index_into(nodes);
            if (is_child[index]) child.fail(Code::damaged, "gives nodes[{}] a second parent", index);
            is_child[index] = true;
        }
    }
    std::vector<std::size_t> roots(nodes.size(), none);
    for (std::size_t root = 0; root < roots.size(); ++root) {
        if (is_child[root]) continue;
        for (std::vector<std::size_t> stack{root}; !stack.empty();) {
            const std::size_t node = stack.back();
            stack.pop_back();
            roots[node] = root;
            for (const Json& child : nodes.at(node)["children"]) stack.push_back(child.integer());
        }
    }
    if (const auto unreached = std::ranges::find(roots, none); unreached != roots.end()) {
        nodes.at(static_cast<std::size_t>(unreached - roots.begin()))
            .fail(Code::damaged, "has a cycle among its ancestors");
    }
    return roots;
}

SceneTransform read_trs(const Json& node) {
    SceneTransform trs;
    trs.translation = node["translation"].vector(glm::dvec3(0));
    trs.scale = node["scale"].vector(glm::dvec3(1));
    const glm::dvec4 rotation = node["rotation"].vector(glm::dvec4(0, 0, 0, 1));
    trs.rotation = glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z));
    return trs;
}

/// Tools that write map coordinates put them into the nodes, since only JSON has doubles.
glm::dmat4 read_precise_trs(const Json& node) {
    const glm::dvec4 rotation = node["rotation"].vector(glm::dvec4(0, 0, 0, 1));
    glm::dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
    const glm::dvec3 scale = node["scale"].vector(glm::dvec3(1));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = glm::dvec4(node["translation"].vector(glm::dvec3(0)), 1);
    return matrix;
}

/// Returns the share of the screen below which a level of detail gives way to the next.
std::optional<float> read_coverage(const Json& extras, std::size_t level) {
    if (!extras.is_object() || !extras["MSFT_screencoverage"].is_array()) return std::nullopt;
    const Json coverage = extras["MSFT_screencoverage"].at(level);
    if (!coverage.is_number() || coverage.number() <= 0) return std::nullopt;
    return static_cast<float>(std::min(coverage.number(), 1.0));
}

class HierarchyBuilder {
public:
    HierarchyBuilder(const Json& root, std::vector<SceneNode>& nodes)
        : imported(root["nodes"].size()),
          from_(root["nodes"]),
          nodes_(nodes),
          roots_(find_roots(from_)),
          animated_(from_.size(), false) {
        for (const Json& animation : root["animations"]) {
            for (const Json& channel : animation["channels"]) {
                if (const Json node = channel["target"]["node"]) animated_[node.index_into(from_)] = true;
            }
        }
    }

    /// Adds the whole tree that contains a node, unless that tree has been added already.
    void add_tree(std::size_t node, bool in_default_scene) {
        const std::size_t root = roots_[node];
        if (imported[root].node == none) add_tree_under(root, none, in_default_scene);
    }

    /// MSFT_lod names nodes outside the scene, each of which stands in for the node that has the extension.
    std::vector<LodGroup> add_levels_of_detail(Warnings& warnings) {
        std::vector<LodGroup> groups;
        std::vector<bool> is_level(from_.size(), false);
        while (groups.size() < with_levels_.size()) {  // A level may have levels below it.
            const auto [index, parent] = with_levels_[groups.size()];
            const Json node = from_.at(index), ids = node.extension("MSFT_lod")["ids"], extras = node["extras"];
            LodGroup& group = groups.emplace_back(LodGroup{imported[index].node, {{imported[index].node}}});
            for (std::size_t i = 0; i < ids.size(); ++i) {
                const std::uint32_t id = ids.at(i).index_into(from_);
                if (imported[id].node == none && roots_[id] == id) add_tree_under(id, parent, true);
                if (imported[id].node == none || id == index || is_level[id]) {
                    warnings.add({Code::bad_lod, "a level of detail that belongs to another node was skipped",
                                  "give each node levels of its own, without parents"});
                    continue;
                }
                is_level[id] = true;
                group.levels.push_back({.node = imported[id].node, .coverage = read_coverage(extras, i)});
            }
        }
        std::erase_if(groups, [](const LodGroup& group) { return group.levels.size() < 2; });
        return groups;
    }

    std::vector<ImportedNode> imported;

private:
    void add_tree_under(std::size_t root, std::uint32_t top, bool in_default_scene) {
        for (std::vector<std::pair<std::size_t, std::uint32_t>> stack{{root, top}}; !stack.empty();) {
            const auto [index, parent] = stack.back();
            stack.pop_back();
            imported[index] = {import_node(index, parent), in_default_scene};
            if (from_.at(index).extension("MSFT_lod")) with_levels_.emplace_back(index, parent);
            const Json children = from_.at(index)["children"];
            for (std::size_t i = children.size(); i-- > 0;) {
                stack.emplace_back(children.at(i).integer(), imported[index].node);
            }
        }
    }

    std::uint32_t import_node(std::size_t index, std::uint32_t parent) {
        const Json from = from_.at(index);
        // Clips find their nodes by name, so each node needs one.
        SceneNode node{from.name().empty() ? fmt::format("node{}", index) : std::string(from.name()), parent,
                       read_trs(from)};
        const bool visible = from.extension("KHR_node_visibility")["visible"].boolean(true);
        node.hidden = !visible || (parent != none && nodes_[parent].hidden);
        if (from["matrix"]) {
            std::array<double, 16> elements{};
            from["matrix"].numbers(elements);
            const glm::dmat4 matrix = glm::make_mat4(elements.data());
            if (!animated_[index]) return add_node(nodes_, std::move(node), matrix);
            node.rest = decompose(matrix);
            node.precise_rest = matrix;
        } else {
            node.precise_rest = read_precise_trs(from);
        }
        nodes_.push_back(std::move(node));
        return static_cast<std::uint32_t>(nodes_.size() - 1);
    }

    Json from_;
    std::vector<SceneNode>& nodes_;
    std::vector<std::size_t> roots_;
    std::vector<bool> animated_;
    std::vector<std::pair<std::size_t, std::uint32_t>> with_levels_;  ///< Each with its parent in the Scene.
};

}  // namespace

Json default_scene(const Json& root) {
    const Json scenes = root["scenes"];
    return root["scene"] && scenes.size() > 0 ? root["scene"].resolve(scenes) : scenes.at(0);
}

std::vector<ImportedNode> add_nodes(const Json& root, Scene& scene, Warnings& warnings) {
    const Json nodes = root["nodes"], scenes = root["scenes"], skins = root["skins"];
    HierarchyBuilder hierarchy(root, scene.nodes);
    if (scenes.size() == 0) {
        for (std::size_t node = 0; node < nodes.size(); ++node) hierarchy.add_tree(node, true);
    } else {
        for (const Json& node : default_scene(root)["nodes"]) hierarchy.add_tree(node.index_into(nodes), true);
    }
    scene.lod_groups = hierarchy.add_levels_of_detail(warnings);
    std::vector<bool> skin_seen(skins.size(), false);
    std::size_t skipped_meshes = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Json node = nodes.at(i);
        const bool in_default_scene = hierarchy.imported[i].in_default_scene;
        if (!in_default_scene && node["mesh"]) ++skipped_meshes;
        if (!in_default_scene || !node["skin"]) continue;
        const std::size_t skin = node["skin"].index_into(skins);
        if (skin_seen[skin]) continue;
        skin_seen[skin] = true;
        for (const Json& joint : skins.at(skin)["joints"]) hierarchy.add_tree(joint.index_into(nodes), false);
    }
    if (skipped_meshes > 0) {
        warnings.add({.code = Code::skipped,
                      .message = "meshes outside the default scene were skipped",
                      .hint = "export each scene to a file of its own",
                      .count = skipped_meshes});
    }
    return std::move(hierarchy.imported);
}

}  // namespace kiln::offline::gltf
