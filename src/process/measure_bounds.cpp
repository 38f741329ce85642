#include "base/parallel.hpp"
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
    scene.bounds = {};
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = scene.meshes[instance.mesh];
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
