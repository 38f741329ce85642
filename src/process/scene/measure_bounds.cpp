#include <array>

#include "base/parallel.hpp"
#include "process/passes.hpp"
#include "scene/values.hpp"
#include "shared/dual_quaternions.hpp"
#include "shared/in_betweens.hpp"

namespace kiln::offline {
namespace {

// Past this many placed vertices, a forest of instances gets the looser box around its meshes' boxes.
constexpr std::size_t most_exact_vertices = std::size_t{1} << 28;

Box box_around(std::span<const glm::vec3> points, const glm::mat4& matrix) {
    Box box;
    for (const glm::vec3& point : points) box.add(glm::vec3(matrix * glm::vec4(point, 1)));
    return box;
}

/// Whether each axis goes along one axis, so that a box stays exactly the box around its points.
bool keeps_axes(const glm::mat4& matrix) {
    for (int row = 0; row < 3; ++row) {
        const std::array factors{matrix[0][row], matrix[1][row], matrix[2][row]};
        if (std::ranges::count(factors, 0.0F) < 2) return false;
    }
    return true;
}

struct Piece {
    std::span<const glm::vec3> points;
    glm::mat4 matrix;
    Box box;
};

void add_pieces(std::vector<Piece> pieces, Box& bounds) {
    std::size_t points = 0;
    for (const Piece& piece : pieces) points += piece.points.size();
    const std::size_t grain = pieces.size() * default_grain / (points + 1) + 1;
    parallel_blocks(pieces.size(), grain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) pieces[i].box = box_around(pieces[i].points, pieces[i].matrix);
    });
    for (const Piece& piece : pieces) bounds.add(piece.box);
}

glm::vec3 skinned(const glm::vec3& point, std::span<const Influence> influences, std::span<const glm::mat4> palette,
                  bool dual_quaternion) {
    if (dual_quaternion) {
        format::DualQuaternionBlend blend;
        for (const auto& [joint, weight] : influences) blend.add(stored(palette[joint]), weight);
        return loaded(transform_point(blend.matrix(), stored(point)));
    }
    glm::vec4 sum(0);
    for (const auto& [joint, weight] : influences) sum += palette[joint] * glm::vec4(point, 1) * weight;
    return sum;
}

/// With the default weights of its morphs, and its skin.
Box deformed_box(const CookedScene& scene, const CookedInstance& instance, std::span<const glm::mat4> palette,
                 std::span<const float> weights) {
    const CookedMesh& mesh = scene.meshes[instance.mesh];
    auto points = Buffer<glm::vec3>::copy_of(mesh.positions);
    format::for_each_active(mesh.targets, weights, [&](std::size_t target, float factor) {
        for (const VertexDelta& delta : mesh.targets[target].deltas) points[delta.index] += delta.position * factor;
    });
    if (mesh.weights.empty()) return box_around(points, palette[instance.joint]);
    constexpr std::size_t grain = default_grain / 8;
    std::vector<Box> boxes(block_count(points.size(), grain));
    parallel_blocks(points.size(), grain, [&](std::size_t begin, std::size_t end) {
        Box own;
        for (std::size_t i = begin; i < end; ++i)
            own.add(skinned(points[i], mesh.weights[i], palette, instance.dual_quaternion));
        boxes[begin / grain] = own;
    });
    Box box;
    for (const Box& own : boxes) box.add(own);
    return box;
}

}  // namespace

void measure_bounds(CookedScene& scene) {
    const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
    std::size_t placed = 0;
    for (const CookedInstance& instance : scene.instances) placed += scene.meshes[instance.mesh].positions.size();

    std::vector<Piece> pieces;
    std::vector<glm::mat4> palette;
    palette.reserve(scene.joints.size());
    for (const SkinJoint& joint : scene.joints) palette.push_back(matrices[joint.node] * joint.inverse_bind);
    std::vector<float> weights;
    weights.reserve(scene.morphs.size());
    for (const SceneMorph& morph : scene.morphs) weights.push_back(morph.default_weight);

    scene.bounds = {};
    for (const CookedInstance& instance : scene.instances) {
        const CookedMesh& mesh = scene.meshes[instance.mesh];
        if (!mesh.weights.empty() || !mesh.targets.empty()) {
            scene.bounds.add(deformed_box(scene, instance, palette, weights));
            continue;
        }
        const glm::mat4& matrix = matrices[instance.node];
        const Box own = mesh.bounds();
        Box loose = scene.bounds;
        for (int i = 0; i < 8; ++i) loose.add(glm::vec3(matrix * glm::vec4(own.corner(i), 1)));
        if (placed > most_exact_vertices || keeps_axes(matrix)) scene.bounds = loose;
        // Most instances of a large scene lie inside what is known so far, and their vertices need not be read.
        if (loose.lower == scene.bounds.lower && loose.upper == scene.bounds.upper) continue;
        for (std::size_t first = 0; first < mesh.positions.size(); first += default_grain) {
            pieces.push_back(
                {{&mesh.positions[first], std::min(default_grain, mesh.positions.size() - first)}, matrix, {}});
        }
        if (pieces.size() >= 32) add_pieces(std::exchange(pieces, {}), scene.bounds);
    }
    add_pieces(std::move(pieces), scene.bounds);
}

}  // namespace kiln::offline
