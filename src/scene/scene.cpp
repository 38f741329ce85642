#include "scene/scene.hpp"

#include <glm/mat4x4.hpp>

#include "base/parallel.hpp"

namespace kiln::offline {

std::vector<glm::mat4> model_matrices(const std::vector<Node>& nodes) {
    std::vector<glm::mat4> matrices;
    matrices.reserve(nodes.size());
    for (const Node& node : nodes) {
        const glm::mat4 local = to_matrix(node.rest);
        matrices.push_back(node.parent == none ? local : matrices[node.parent] * local);
    }
    return matrices;
}

void for_each_mesh(Scene& scene, const std::function<void(Mesh&, std::size_t)>& visit) {
    for_each_mesh(std::as_const(scene), [&](const Mesh&, std::size_t i) { visit(scene.meshes[i], i); });
}

void for_each_mesh(const Scene& scene, const std::function<void(const Mesh&, std::size_t)>& visit) {
    std::vector<std::size_t> starts{0};
    std::size_t corners = 0;
    for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
        corners += scene.meshes[i].corners.size();
        if (corners < default_grain && i + 1 < scene.meshes.size()) continue;
        starts.push_back(i + 1);
        corners = 0;
    }
    parallel_tasks(starts.size() - 1, [&](std::size_t task) {
        for (std::size_t i = starts[task]; i < starts[task + 1]; ++i) visit(scene.meshes[i], i);
    });
}

}  // namespace kiln::offline
