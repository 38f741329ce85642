#include "animation/trunk.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

namespace kiln::offline {
namespace {

double travel_of(const SampledTrack& track, const glm::dmat3& above, const glm::dvec3& up) {
    const glm::dvec3 first = above * glm::dvec3(track.frames[0].translation);
    double farthest = 0;
    for (const SceneTransform& frame : track.frames) {
        const glm::dvec3 step = above * glm::dvec3(frame.translation) - first;
        farthest = std::max(farthest, glm::length(step - up * glm::dot(step, up)));
    }
    return farthest / (glm::length(first) + 1e-3);
}

}  // namespace

std::vector<TrunkNode> find_trunk(const Body& body, const ClipPoses& poses) {
    const std::vector<SceneNode>& nodes = body.nodes;
    struct Branch {
        std::size_t moving = 0, size = 1, largest_child = 0;
        std::size_t limbs = 0;         ///< Children that have children.
        std::uint32_t busiest = none;  ///< The child with the most moving nodes.
    };
    std::vector<Branch> branches(nodes.size());
    Branch scene;
    for (auto i = static_cast<std::uint32_t>(nodes.size()); i-- > 0;) {
        Branch& branch = branches[i];
        Branch& parent = nodes[i].parent == none ? scene : branches[nodes[i].parent];
        branch.moving += poses.moves(i) ? 1 : 0;
        parent.moving += branch.moving;
        parent.size += branch.size;
        parent.largest_child = std::max(parent.largest_child, branch.size);
        parent.limbs += branch.size > 1 ? 1 : 0;
        if (branch.moving != 0 && (parent.busiest == none || branch.moving >= branches[parent.busiest].moving)) {
            parent.busiest = i;
        }
    }
    std::vector<TrunkNode> chain;
    for (TrunkNode at{scene.busiest}; at.node != none;) {
        if (poses.moves(at.node)) {
            at.travel = travel_of(poses.track(at.node), poses.start(nodes[at.node].parent), body.up);
            chain.push_back(at);
        }
        const Branch& branch = branches[at.node];
        if (branch.busiest == none) break;
        const std::size_t size = branches[branch.busiest].size;
        at.inside = at.inside || body.drawn[at.node] || branch.limbs > (size > 1 ? 1U : 0U);
        at.largest = at.largest && size == branch.largest_child;
        at.node = branch.busiest;
    }
    return chain;
}

}  // namespace kiln::offline
