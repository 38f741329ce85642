#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "animation/body_motion.hpp"

namespace kiln::offline {

ClipTravel measure_travel(const CookedClip& clip, const Body& body, std::uint32_t root_joint) {
    if (clip.tracks.empty() || clip.duration == 0) return {};
    // Following the feet must not dwarf the cook of a very long clip that has few tracks.
    std::size_t paths = 8;
    for (const Foot& foot : body.feet) paths += foot.joints.size();
    if (clip.frame_count * (paths - std::min(paths, clip.tracks.size())) > 1 << 20) return {};

    const BodyMotion motion = find_body_motion(clip, body, root_joint);
    double distance = 0;
    for (std::size_t frame = 1; frame < motion.frames.size(); ++frame)
        distance += glm::distance(motion.frames[frame - 1].travel, motion.frames[frame].travel);
    const auto stored = [](double value) {
        return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : 0.0F;
    };
    return {stored(distance), stored(std::max(distance / clip.duration, treadmill_speed(clip, body))),
            stored(motion.frames.empty() ? 0 : motion.frames.back().yaw)};
}

}  // namespace kiln::offline
