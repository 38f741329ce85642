// The motion is a turn about the up axis through the hips, and their travel over the ground. It is the identity on
// the first frame, so the remaining pose starts just where the source does.
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "process/clips.hpp"

namespace kiln::offline {
namespace {

class Posed {
public:
    Posed(Clip& clip, const std::vector<Node>& nodes) : nodes_(nodes), tracks_(nodes.size(), nullptr) {
        for (Track& track : clip.tracks) tracks_[track.node] = &track;
    }

    /// In model space. `node` may be none.
    glm::dmat4 matrix(std::uint32_t node, std::size_t frame) const {
        glm::dmat4 product(1);
        for (; node != none; node = nodes_[node].parent) {
            product = to_precise_matrix(tracks_[node] ? tracks_[node]->frames[frame] : nodes_[node].rest) * product;
        }
        return product;
    }

    /// Exporters write tracks for nodes that stand still, with a little noise.
    bool moves(std::uint32_t node) const {
        return tracks_[node] && std::ranges::any_of(tracks_[node]->frames, [&](const Transform& frame) {
                   const Transform& first = tracks_[node]->frames[0];
                   return glm::distance(frame.translation, first.translation) >
                              1e-5F * glm::length(first.translation) + 1e-7F ||
                          turn(first.rotation, frame.rotation) > 1e-5F ||
                          glm::distance(frame.scale, first.scale) > 1e-5F * glm::length(first.scale);
               });
    }

    Track& track(std::uint32_t node) const { return *tracks_[node]; }

private:
    static float turn(const glm::quat& a, const glm::quat& b) {
        return std::min(glm::length(a - b), glm::length(a + b));
    }

    const std::vector<Node>& nodes_;
    std::vector<Track*> tracks_;
};

/// The nodes from a root downwards that have most of the moving nodes under them: a character's root and hips.
std::vector<std::uint32_t> trunk(const std::vector<Node>& nodes, const std::vector<bool>& moves) {
    std::vector<std::size_t> counts(moves.begin(), moves.end());
    std::uint32_t root = none;
    std::vector<std::uint32_t> heaviest(nodes.size(), none);
    for (auto i = static_cast<std::uint32_t>(nodes.size()); i-- > 0;) {
        if (nodes[i].parent != none) counts[nodes[i].parent] += counts[i];
        std::uint32_t& best = nodes[i].parent == none ? root : heaviest[nodes[i].parent];
        if (counts[i] != 0 && (best == none || counts[i] >= counts[best])) best = i;
    }
    std::vector<std::uint32_t> chain;
    for (std::uint32_t i = root; i != none; i = heaviest[i]) {
        if (moves[i]) chain.push_back(i);
    }
    return chain;
}

/// The first whose own translation changes, or else the first.
std::uint32_t find_carrier(const std::vector<std::uint32_t>& chain, const Posed& posed) {
    for (const std::uint32_t node : chain) {
        const std::vector<Transform>& frames = posed.track(node).frames;
        const glm::vec3& first = frames[0].translation;
        const auto away = [&](const Transform& f) {
            return glm::distance(f.translation, first) > 1e-3F * glm::length(first) + 1e-6F;
        };
        if (std::ranges::any_of(frames, away)) return node;
    }
    return chain.front();
}

std::vector<Transform> measure_motion(const Posed& posed, std::uint32_t carrier, std::size_t frame_count,
                                      const glm::dvec3& up, bool with_yaw) {
    const auto ground = [&](const glm::dmat4& m) { return glm::dvec3(m[3]) - up * glm::dot(glm::dvec3(m[3]), up); };
    const glm::dmat4 start = posed.matrix(carrier, 0);
    const glm::dquat from_start = glm::conjugate(glm::dquat(decompose(start).rotation));
    std::vector<Transform> motion;
    double yaw = 0;
    for (std::size_t frame = 0; frame < frame_count; ++frame) {
        const glm::dmat4 now = posed.matrix(carrier, frame);
        const glm::dquat change = glm::dquat(decompose(now).rotation) * from_start;
        const double about_up = glm::dot(glm::dvec3(change.x, change.y, change.z), up);
        // Upside down, as in a somersault, there is no telling which way it faces.
        if (with_yaw && frame != 0 && std::hypot(about_up, change.w) > 0.3) yaw = 2 * std::atan2(about_up, change.w);
        const glm::dquat turn = glm::angleAxis(yaw, up);
        motion.push_back({ground(now) - turn * ground(start), turn});
    }
    return motion;
}

}  // namespace

void extract_root_motion(Clip& clip, const std::vector<Node>& nodes, Space space, RootMotion mode) {
    if (mode == RootMotion::keep) return;
    const Posed posed(clip, nodes);
    std::vector<bool> moves(nodes.size());
    for (std::uint32_t i = 0; i < nodes.size(); ++i) moves[i] = posed.moves(i);
    const std::vector<std::uint32_t> chain = trunk(nodes, moves);
    if (chain.empty()) return;
    const glm::dvec3 up = space == Space::d3d_z_up ? glm::dvec3(0, 0, 1) : glm::dvec3(0, 1, 0);
    std::vector<Transform> motion =
        measure_motion(posed, find_carrier(chain, posed), clip.frame_count, up, mode == RootMotion::extract);

    // It comes out of each topmost moving node, so props and targets beside the hips stay with them.
    std::vector<bool> carried(nodes.size(), false);
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        const std::uint32_t parent = nodes[node].parent;
        carried[node] = parent != none && (carried[parent] || moves[parent]);
        if (!moves[node] || carried[node]) continue;
        const glm::dmat4 above = posed.matrix(parent, 0);
        if (glm::determinant(above) == 0) continue;
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            Transform& local = posed.track(node).frames[frame];
            const glm::dmat4 undo = glm::inverse(to_precise_matrix(motion[frame]) * above) * above;
            local.translation = undo * glm::dvec4(local.translation, 1);
            local.rotation = decompose(undo).rotation * local.rotation;
        }
    }
    if (mode == RootMotion::extract) clip.root_motion = std::move(motion);
}

}  // namespace kiln::offline
