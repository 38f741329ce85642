#include "clip_notes.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "base/text.hpp"

namespace kiln::cli {
namespace {

/// In the clip's units and in degrees.
struct MotionSummary {
    float distance = 0;  ///< Along the path over the ground.
    float speed = 0;
    float turn = 0;  ///< About the up axis, with the sign of the motion's quaternion.
    float rise = 0;
};

MotionSummary summarise_motion(const Clip& clip) {
    if (!clip.has_root_motion()) return {};
    const bool z_up = clip.space() == Space::d3d_z_up;
    const std::span<const float> keys = clip.key_times();
    double distance = 0, turn = 0, rise = 0;
    float before = 0;
    for (std::size_t i = 1; i < (keys.empty() ? clip.frame_count() : keys.size()); ++i) {
        const float time = keys.empty() ? static_cast<float>(i) / clip.frame_rate() : keys[i];
        const Transform step = clip.root_motion(std::exchange(before, time), time);
        distance += std::hypot(step.translation.x, z_up ? step.translation.y : step.translation.z);
        rise += z_up ? step.translation.z : step.translation.y;
        turn += std::remainder(2 * std::atan2(z_up ? step.rotation.z : step.rotation.y, step.rotation.w),
                               2 * std::numbers::pi);
    }
    return {static_cast<float>(distance), clip.duration() > 0 ? static_cast<float>(distance / clip.duration()) : 0,
            static_cast<float>(turn * 180 / std::numbers::pi), static_cast<float>(rise)};
}

}  // namespace

void print_clip_notes(const Clip& clip) {
    const std::string from = clip.root_joint().empty() ? "" : " from " + offline::printable(clip.root_joint());
    if (clip.has_root_motion()) {
        const MotionSummary motion = summarise_motion(clip);
        const auto metres = [&](float length) {
            return std::round(length * clip.metres_per_unit() * 1000) / 1000 + 0.0F;
        };
        fmt::print("    root motion{}: {:.3f} m at {:.3f} m/s, turns {:.1f} degrees{}\n", from, metres(motion.distance),
                   metres(motion.speed), std::round(motion.turn * 10) / 10 + 0.0F,
                   metres(motion.rise) == 0 ? "" : fmt::format(", rises {:.3f} m", metres(motion.rise)));
    } else if (!from.empty()) {
        fmt::print("    in place: its motion was dropped{}\n", from);
    }
    for (const Event& event : clip.events()) {
        fmt::print("    event at {:.3f} s: {}\n", event.time, offline::printable(event.name));
    }
}

void add_clip_notes(const Clip& clip, Json& json) {
    const MotionSummary motion = summarise_motion(clip);
    json["root_joint"] = clip.root_joint();
    json["distance"] = number(motion.distance);
    json["speed"] = number(motion.speed);
    json["turn"] = number(motion.turn);
    json["rise"] = number(motion.rise);
    json["loops"] = clip.loops();
    json["additive"] = clip.additive();
    json["events"] = Json::array();
    for (const Event& event : clip.events())
        json["events"].push_back({{"name", event.name}, {"time", number(event.time)}});
}

}  // namespace kiln::cli
