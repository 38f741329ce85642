#include "scene/rig.hpp"

#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>

#include "base/parallel.hpp"
#include "kiln/pose.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// For each vertex, the box that blend shapes can move it in.
std::vector<Box> vertex_boxes(const Mesh& mesh) {
    const VertexAttribute position = *mesh.attribute(Semantic::position);
    std::vector<Box> boxes(mesh.vertex_count);
    for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) boxes[i].add(glm::vec3(loaded(mesh.read(position, i))));
    for (const MorphTarget& target : mesh.targets) {
        const float most = std::max(1.0F, 1 / std::abs(target.full_weight));
        for (const MorphDelta& delta : target.deltas) {
            boxes[delta.vertex].lower += glm::min(loaded(delta.position) * most, 0.0F);
            boxes[delta.vertex].upper += glm::max(loaded(delta.position) * most, 0.0F);
        }
    }
    return boxes;
}

/// A linear blend stays between the places that its joints give a vertex. A dual-quaternion blend of a joint with its
/// parent swings out on an arc about the joint, so there the joint's box must hold the vertex in every direction.
void add_skinned_vertices(const Model& model, const Instance& instance, std::span<const Box> boxes, std::size_t begin,
                          std::size_t end, Rig& rig) {
    const Mesh mesh = model.meshes()[instance.mesh];
    std::vector<std::uint32_t> top_nodes(instance.dual_quaternion ? end - begin : 0, none);
    const auto for_each_joint = [&](const auto& visit) {
        for (std::uint32_t set = 0; set < max_influence_sets; ++set) {
            const std::optional<VertexAttribute> joints = mesh.attribute(Semantic::joints, set);
            const std::optional<VertexAttribute> weights = mesh.attribute(Semantic::weights, set);
            if (!joints || !weights) return;
            for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
                const glm::vec4 indices = loaded(mesh.read(*joints, i));
                const glm::vec4 shares = loaded(mesh.read(*weights, i));
                for (int k = 0; k < 4; ++k) {
                    if (shares[k] != 0) visit(i, model.joints()[static_cast<std::size_t>(indices[k])]);
                }
            }
        }
    };
    if (instance.dual_quaternion) {
        for_each_joint([&](std::uint32_t i, const Joint& joint) {
            top_nodes[i - begin] = std::min(top_nodes[i - begin], joint.node);
        });
    }
    for_each_joint([&](std::uint32_t i, const Joint& joint) {
        Box box = moved(boxes[i], joint.inverse_bind);
        if (instance.dual_quaternion && joint.node != top_nodes[i - begin]) {
            const glm::vec3 radius(glm::length(glm::max(-box.lower, box.upper)));
            box = {-radius, radius};
        }
        rig.vertex_bounds[joint.node].add(box);
        rig.skins[joint.node] = true;
    });
}

void add_skin(const Model& model, const Instance& instance, Rig& rig) {
    const std::vector<Box> boxes = vertex_boxes(model.meshes()[instance.mesh]);
    // Each block after the first has bounds of its own for every node, so it must have as many vertices.
    const std::size_t node_count = rig.vertex_bounds.size(), grain = std::max(default_grain / 8, node_count);
    std::vector<Rig> blocks(block_count(boxes.size(), grain));
    parallel_blocks(boxes.size(), grain, [&](std::size_t begin, std::size_t end) {
        Rig& own = begin == 0 ? rig : blocks[begin / grain];
        own.vertex_bounds.resize(node_count);
        own.skins.resize(node_count);
        add_skinned_vertices(model, instance, boxes, begin, end, own);
    });
    for (const Rig& block : blocks) {
        for (std::size_t node = 0; node < block.skins.size(); ++node) {
            if (!block.skins[node]) continue;
            rig.vertex_bounds[node].add(block.vertex_bounds[node]);
            rig.skins[node] = true;
        }
    }
}

void add_vertex_bounds(const Model& model, Rig& rig) {
    std::vector<bool> skinned(model.meshes().size(), false);
    std::vector<Box> rigid(model.meshes().size());
    for (const Instance& instance : model.instances()) {
        const Mesh mesh = model.meshes()[instance.mesh];
        if (instance.skinned) {
            if (!skinned[instance.mesh]) add_skin(model, instance, rig);
            skinned[instance.mesh] = true;
            continue;
        }
        Box& box = rigid[instance.mesh];
        if (box.empty() && mesh.targets.empty()) box = loaded(mesh.bounds);
        if (box.empty()) {
            for (const Box& vertex : vertex_boxes(mesh)) box.add(vertex);
        }
        const Joint& joint = model.joints()[instance.joint];
        rig.vertex_bounds[joint.node].add(moved(box, joint.inverse_bind));
    }
}

void add_morph_reach(const Model& model, Rig& rig) {
    const Pose rest(model);
    std::vector<float> scales(model.meshes().size(), 0);
    for (const Instance& instance : model.instances()) {
        scales[instance.mesh] = std::max(scales[instance.mesh], largest_scale(rest.palette()[instance.joint]));
    }
    for (std::size_t mesh = 0; mesh < scales.size(); ++mesh) {
        for (const MorphTarget& target : model.meshes()[mesh].targets) {
            float& reach = rig.morph_reach[target.morph];
            const float factor = scales[mesh] / std::abs(target.full_weight);
            for (const MorphDelta& delta : target.deltas) {
                reach = std::max(reach, glm::length(loaded(delta.position)) * factor);
            }
        }
    }
}

float longest_side(const Box& box) {
    const glm::vec3 sides = box.upper - box.lower;
    return box.empty() ? 0 : std::max({sides.x, sides.y, sides.z});
}

/// Gives a box to the nodes that `moves` flags, and to those below them.
Rig rig_around(const CookedScene& scene, std::vector<bool> moves) {
    const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
    Box box;
    for (std::size_t i = 0; i < moves.size(); ++i) {
        moves[i] = moves[i] || (scene.nodes[i].parent != none && moves[scene.nodes[i].parent]);
        if (moves[i]) box.add(glm::vec3(matrices[i][3]));
    }
    const float size = longest_side(box) > 0 ? longest_side(box) : static_cast<float>(1 / scene.metres_per_unit);

    Rig rig{.nodes = scene.nodes,
            .morphs = scene.morphs,
            .vertex_bounds = std::vector<Box>(moves.size()),
            .skins = std::vector<bool>(moves.size(), false),
            .morph_reach = std::vector<float>(scene.morphs.size(), size / 20),
            .size = size,
            .space = scene.space,
            .metres_per_unit = scene.metres_per_unit};
    for (std::size_t i = 0; i < moves.size(); ++i) {
        const float scale = largest_scale(stored(matrices[i]));
        const glm::vec3 half(size / 20 / (scale > 0 ? scale : 1));
        if (moves[i]) rig.vertex_bounds[i] = {-half, half};
    }
    return rig;
}

}  // namespace

Rig rig_of(const Model& model) {
    Rig rig{.vertex_bounds = std::vector<Box>(model.nodes().size()),
            .skins = std::vector<bool>(model.nodes().size(), false),
            .morph_reach = std::vector<float>(model.morphs().size(), 0),
            .size = longest_side(loaded(model.bounds())),
            .space = model.space(),
            .metres_per_unit = model.metres_per_unit(),
            .origin = {model.origin().x, model.origin().y, model.origin().z}};
    for (const Node& node : model.nodes()) {
        rig.nodes.push_back({std::string(node.name), static_cast<std::uint32_t>(node.parent),
                             loaded(model.rest_pose()[rig.nodes.size()]), node.helper, node.hidden});
        rig.nodes.back().socket = node.socket;
    }
    for (const Morph& morph : model.morphs()) {
        rig.morphs.push_back({std::string(morph.name), morph.node, morph.default_weight});
    }
    if (model.instances().empty()) {
        return skeleton_rig({{.nodes = std::move(rig.nodes),
                              .morphs = std::move(rig.morphs),
                              .space = rig.space,
                              .metres_per_unit = rig.metres_per_unit,
                              .origin = rig.origin}});
    }
    add_vertex_bounds(model, rig);
    add_morph_reach(model, rig);
    return rig;
}

Rig bare_rig(const CookedScene& scene) {
    // A clip's scene often keeps a camera or an origin far from the skeleton, and only what moves gives its size.
    std::vector<bool> moves(scene.nodes.size(), false);
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) moves[track.node] = true;
    }
    return rig_around(scene, std::move(moves));
}

Rig skeleton_rig(const CookedScene& scene) {
    // Cameras and lights stand alone, and joints form trees.
    std::vector<bool> in_tree(scene.nodes.size(), false);
    for (std::size_t i = 0; i < in_tree.size(); ++i) in_tree[i] = scene.nodes[i].parent != none;
    Rig rig = rig_around(scene, std::move(in_tree));
    for (std::size_t i = 0; i < rig.nodes.size(); ++i)
        rig.skins[i] = !rig.vertex_bounds[i].empty() && !rig.nodes[i].helper;
    rig.origin = scene.origin;
    return rig;
}

}  // namespace kiln::offline
