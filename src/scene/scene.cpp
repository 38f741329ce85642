#include "scene/scene.hpp"

#include <glm/mat4x4.hpp>

namespace kiln::offline {

std::vector<glm::mat4> model_matrices(const std::vector<SceneNode>& nodes) {
    std::vector<glm::mat4> matrices;
    matrices.reserve(nodes.size());
    for (const SceneNode& node : nodes) {
        const glm::mat4 local = to_matrix(node.rest);
        matrices.push_back(node.parent == none ? local : matrices[node.parent] * local);
    }
    return matrices;
}

bool has_level_data(const SceneBase& scene) {
    const auto is_marker = [](const SceneNode& node) { return node.socket || !node.properties.empty(); };
    return !scene.lights.empty() || !scene.cameras.empty() || !scene.colliders.empty() || !scene.references.empty() ||
           std::ranges::any_of(scene.nodes, is_marker);
}

}  // namespace kiln::offline
