#include "base/parallel.hpp"
#include "format/in_betweens.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

// Past this many placed vertices, a forest of instances gets the looser box around its meshes' boxes.
constexpr std::size_t most_exact_vertices = std::size_t{1} << 28;

Box box_around(std::span<const glm::vec3> points, const glm::mat4& matrix) {
    Box box;
    for (const glm::vec3& point : points) box.add(glm::vec3(matrix * glm::vec4(point, 1)));
    return box;
}

/// With the default weights of its morphs, and its skin.
Box deformed_box(const Scene& scene, const Instance& instance, std::span<const glm::mat4> palette,
                 std::span<const float> weights) {
    const Mesh& mesh = scene.meshes[instance.mesh];
    auto points = Buffer<glm::vec3>::copy_of(mesh.positions);
    format::for_each_active(mesh.targets, weights, [&](std::size_t target, float factor) {
        for (const Delta& delta : mesh.targets[target].deltas) points[delta.index] += delta.position * factor;
    });
    if (mesh.weights.empty()) return box_around(points, palette[instance.joint]);
    Box box;
    for (std::size_t i = 0; i < points.size(); ++i) {
        glm::vec4 sum(0);
        for (const auto& [joint, weight] : mesh.weights[i]) sum += palette[joint] * glm::vec4(points[i], 1) * weight;
        box.add(glm::vec3(sum));
    }
    return box;
}

}  // namespace

void measure_bounds(Scene& scene) {
    const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
    std::size_t placed = 0;
    for (const Instance& instance : scene.instances) placed += scene.meshes[instance.mesh].positions.size();

    struct Piece {
        std::span<const glm::vec3> points;
        std::uint32_t node;
        Box box;
    };
    std::vector<Piece> pieces;
    std::vector<glm::mat4> palette;
    palette.reserve(scene.joints.size());
    for (const Joint& joint : scene.joints) palette.push_back(matrices[joint.node] * joint.inverse_bind);
    std::vector<float> weights;
    weights.reserve(scene.morphs.size());
    for (const Morph& morph : scene.morphs) weights.push_back(morph.default_weight);

    scene.bounds = {};
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        if (!mesh.weights.empty() || !mesh.targets.empty()) {
            scene.bounds.add(deformed_box(scene, instance, palette, weights));
            continue;
        }
        if (placed > most_exact_vertices) {
            const Box box = mesh.bounds();
            for (int i = 0; i < 8; ++i)
                scene.bounds.add(glm::vec3(matrices[instance.node] * glm::vec4(box.corner(i), 1)));
            continue;
        }
        for (std::size_t first = 0; first < mesh.positions.size(); first += default_grain) {
            pieces.push_back(
                {{&mesh.positions[first], std::min(default_grain, mesh.positions.size() - first)}, instance.node, {}});
        }
    }
    const std::size_t grain = pieces.size() * default_grain / (placed + 1) + 1;
    parallel_blocks(pieces.size(), grain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
            pieces[i].box = box_around(pieces[i].points, matrices[pieces[i].node]);
    });
    for (const Piece& piece : pieces) scene.bounds.add(piece.box);
}

}  // namespace kiln::offline
