#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "animation/body_motion.hpp"
#include "animation/edit_curves.hpp"
#include "animation/move_tracks.hpp"

namespace kiln::offline {
namespace {

/// An even share of the difference changes each velocity least, and leaves the velocities at the seam as they were.
void close_tracks(RawClip& clip) {
    const auto share = [&](std::size_t frame) { return static_cast<float>(clip.time_of(frame) / clip.duration); };
    for (SampledTrack& track : clip.tracks) {
        const SceneTransform first = track.frames.front(), last = track.frames.back();
        if (first == last) continue;
        const glm::quat turn = glm::normalize(first.rotation * glm::conjugate(last.rotation));
        for (std::size_t frame = 1; frame < clip.frame_count; ++frame) {
            SceneTransform& local = track.frames[frame];
            local.translation += (first.translation - last.translation) * share(frame);
            local.rotation = glm::slerp(glm::quat(1, 0, 0, 0), turn, share(frame)) * local.rotation;
            local.scale += (first.scale - last.scale) * share(frame);
        }
        track.frames.back() = first;
    }
    for (SampledWeights& track : clip.weight_tracks) {
        const float gap = track.frames.front() - track.frames.back();
        for (std::size_t frame = 1; frame < clip.frame_count; ++frame) track.frames[frame] += gap * share(frame);
        track.frames.back() = track.frames.front();
    }
}

}  // namespace

void close_loop(CookedClip& clip, const Body& body, std::uint32_t root_joint) {
    clip.loops = true;
    if (clip.duration == 0) return;
    close_curves(clip);
    const BodyMotion motion = find_body_motion(clip, body, root_joint);
    std::vector<glm::dmat4> moves, undo;
    bool is_still = true;
    for (BodyMotion::Frame frame : motion.frames) {
        if (!motion.changes_level) frame.height = 0;
        const SceneTransform move = motion.transform(frame, body.up);
        is_still = is_still && move == SceneTransform();
        undo.push_back(glm::inverse(moves.emplace_back(to_precise_matrix(move))));
    }
    if (is_still) return close_tracks(clip);

    // A track that only travels stands still once that is undone, so it must be put back by the same choice of tracks.
    const std::vector<std::size_t> carriers = tracks_that_carry(clip, body, motion.carrier);
    move_tracks(clip, body, carriers, undo);
    close_tracks(clip);
    move_tracks(clip, body, carriers, moves);
}

}  // namespace kiln::offline
