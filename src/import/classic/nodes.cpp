#include "classic/nodes.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

namespace kiln::offline::classic {
namespace {

/// More than the rounding of two float matrices explains.
bool has_shear(const glm::dmat4& matrix) {
    const glm::dmat3 axes(matrix);
    for (int i = 0; i < 3; ++i) {
        const glm::dvec3 &a = axes[i], &b = axes[(i + 1) % 3];
        if (std::abs(glm::dot(a, b)) > 1e-4 * glm::length(a) * glm::length(b)) return true;
    }
    return false;
}

/// The rotation V for which the axes of matrix * V are perpendicular, by one-sided Jacobi sweeps.
glm::dmat3 squaring_turn(glm::dmat3 axes) {
    glm::dmat3 turn(1);
    for (int step = 0; step < 30; ++step) {
        const int a = step % 3, b = (step + 1) % 3;
        const double angle =
            std::atan2(2 * glm::dot(axes[a], axes[b]), glm::dot(axes[a], axes[a]) - glm::dot(axes[b], axes[b])) / 2;
        glm::dmat3 plane(1);
        plane[a][a] = plane[b][b] = std::cos(angle);
        plane[a][b] = std::sin(angle);
        plane[b][a] = -std::sin(angle);
        axes = axes * plane;
        turn = turn * plane;
    }
    return turn;
}

}  // namespace

glm::dmat4 local_matrix(std::span<const ClassicBone> bones, std::size_t bone) {
    const glm::dmat4 own(bones[bone].transform);
    const std::uint32_t parent = bones[bone].parent;
    return parent == none ? own : glm::inverse(invertible(bones[parent].transform)) * own;
}

bool is_helper(std::span<const ClassicBone> bones, std::size_t bone) {
    return !pivot_of(bones[bone].name).stage.empty() || (bone == 0 && bones[0].transform == glm::mat4(1));
}

std::vector<std::uint32_t> add_nodes(std::span<const ClassicBone> bones, const Encoding& encoding,
                                     std::vector<Node>& nodes) {
    std::vector<std::uint32_t> node_of;
    for (std::size_t i = 0; i < bones.size(); ++i) {
        Node node{encoding.decode(bones[i].name), bones[i].parent == none ? none : node_of[bones[i].parent]};
        glm::dmat4 local = local_matrix(bones, i);
        node.helper = is_helper(bones, i);
        // No clip has a track for the helper, which makes it the identity while one plays, as it should be.
        if (has_shear(local)) {
            const glm::dmat4 turn(squaring_turn(glm::dmat3(local)));
            nodes.push_back({node.name + "$shear", node.parent, decompose(local * turn), true});
            node.parent = static_cast<std::uint32_t>(nodes.size() - 1);
            local = glm::transpose(turn);
        }
        node.rest = decompose(local);
        node_of.push_back(static_cast<std::uint32_t>(nodes.size()));
        nodes.push_back(std::move(node));
    }
    return node_of;
}

}  // namespace kiln::offline::classic
