#include "animation/move_tracks.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

namespace kiln::offline {

std::vector<std::size_t> tracks_that_carry(const RawClip& clip, const Body& body, std::uint32_t carrier) {
    const std::vector<SceneNode>& nodes = body.nodes;
    const ClipPoses poses(clip, nodes);
    std::vector<bool> stays(nodes.size(), false), carried(nodes.size(), false);
    for (std::uint32_t node = carrier == none ? none : nodes[carrier].parent; node != none; node = nodes[node].parent) {
        stays[node] = true;
    }
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        const std::uint32_t parent = nodes[node].parent;
        carried[node] = parent != none && (carried[parent] || (poses.moves(parent) && !stays[parent]));
    }
    std::vector<std::size_t> tracks;
    for (std::size_t i = 0; i < clip.tracks.size(); ++i) {
        const std::uint32_t node = clip.tracks[i].node;
        if (poses.moves(node) && !carried[node] && !stays[node]) tracks.push_back(i);
    }
    return tracks;
}

void move_tracks(RawClip& clip, const Body& body, std::span<const std::size_t> tracks,
                 std::span<const glm::dmat4> moves) {
    const ClipPoses poses(clip, body.nodes);
    std::vector<bool> unsteady(body.nodes.size(), false);  // Whether anything above the node moves.
    for (std::size_t node = 0; node < unsteady.size(); ++node) {
        const std::uint32_t parent = body.nodes[node].parent;
        unsteady[node] = parent != none && (unsteady[parent] || poses.moves(parent));
    }
    for (const std::size_t index : tracks) {
        SampledTrack& track = clip.tracks[index];
        const std::uint32_t parent = body.nodes[track.node].parent;
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            const glm::dmat4 above = unsteady[track.node] ? poses.matrix(parent, frame) : poses.start(parent);
            if (glm::determinant(above) == 0) continue;
            const glm::dmat4 move = glm::inverse(above) * moves[frame] * above;
            SceneTransform& local = track.frames[frame];
            local.translation = move * glm::dvec4(local.translation, 1);
            local.rotation = decompose(move).rotation * local.rotation;
        }
    }
}

}  // namespace kiln::offline
