// A foot is down while some joint of it is low, and moves with the ground. Height alone would not do: a walker's toe
// clears the ground by a centimetre in mid-swing. Under a clip that treads on the spot, the ground moves.
#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "animation/clip_poses.hpp"

namespace kiln::offline {
namespace {

/// A joint of a foot, between a frame and the next.
struct SoleStep {
    double clearance;  ///< Above the ground, on the first of those frames.
    glm::dvec3 velocity;
};

struct Sole {
    std::vector<std::vector<SoleStep>> joints;
    double lowest = HUGE_VAL;
    glm::dvec3 travel{0};  ///< Of the ankle, from the first frame to the last.
};

/// A leg is as long as the two bones above its ankle or, if twist joints divide those, as high as its hips.
double leg_length_above(std::uint32_t ankle, const Body& body) {
    double bones = 0, height = 0;
    int count = 0;
    for (std::uint32_t node = ankle; body.nodes[node].parent != none; node = body.nodes[node].parent) {
        const glm::dvec3& above = body.rest[body.nodes[node].parent];
        if (++count <= 2) bones += glm::distance(body.rest[node], above);
        height = std::max(height, glm::dot(above - body.rest[ankle], body.up));
    }
    return std::max(bones, height);
}

Sole trace_sole(const Foot& foot, const Body& body, const ClipPoses& poses) {
    Sole sole;
    const std::vector<std::vector<glm::dvec3>> paths = poses.paths(foot);
    for (std::size_t k = 0; k < foot.joints.size(); ++k) {
        const std::vector<glm::dvec3>& path = paths[k];
        if (k == 0) sole.travel = path.back() - path.front();
        std::vector<SoleStep>& steps = sole.joints.emplace_back();
        for (std::size_t frame = 0; frame + 1 < path.size(); ++frame) {
            const double seconds = std::max(poses.clip.time_of(frame + 1) - poses.clip.time_of(frame), 1e-9);
            steps.push_back(
                {glm::dot(path[frame], body.up) - foot.rest_heights[k], (path[frame + 1] - path[frame]) / seconds});
            sole.lowest = std::min(sole.lowest, steps.back().clearance);
        }
    }
    return sole;
}

/// The ground is where the model stands at rest, unless all feet float a little or some are far below.
void settle_on_ground(std::span<Sole> soles, double leg) {
    const bool floats =
        std::ranges::all_of(soles, [&](const Sole& sole) { return sole.lowest > 0 && sole.lowest < 0.1 * leg; });
    for (Sole& sole : soles) {
        if (!floats && sole.lowest > -0.15 * leg) continue;
        for (std::vector<SoleStep>& steps : sole.joints) {
            for (SoleStep& step : steps) step.clearance -= sole.lowest;
        }
    }
}

/// The feet of a body, through a clip of at least two frames.
struct Soles {
    Soles(const CookedClip& clip, const Body& body, std::span<const Foot> feet) {
        const ClipPoses poses(clip, body.nodes);
        for (const Foot& foot : feet) {
            leg = std::max(leg, leg_length_above(foot.joints[0], body));
            travel += each.emplace_back(trace_sole(foot, body, poses)).travel / static_cast<double>(feet.size());
        }
        settle_on_ground(each, leg);
        is_cycle = clip.loops || std::ranges::all_of(each, [&](const Sole& sole) {
                       return glm::distance(sole.travel, travel) < leg / 50;
                   });
    }

    std::vector<Sole> each;
    double leg = 0;
    glm::dvec3 travel{0};
    bool is_cycle = false;  ///< All feet go equally far, and a swing may start before the seam.
};

/// For each frame on which something touches the ground, the velocity over the ground of whatever is lowest.
std::vector<glm::dvec3> contact_velocities(std::span<const Sole> soles, double leg, const glm::dvec3& up) {
    std::vector<glm::dvec3> velocities;
    for (std::size_t frame = 0; frame < soles[0].joints[0].size(); ++frame) {
        SoleStep lowest{HUGE_VAL, {}};
        for (const Sole& sole : soles) {
            for (const std::vector<SoleStep>& steps : sole.joints) {
                if (steps[frame].clearance < lowest.clearance) lowest = steps[frame];
            }
        }
        const bool is_finite = std::isfinite(glm::length(lowest.velocity));
        if (lowest.clearance <= 0.03 * leg && is_finite) velocities.push_back(on_ground(lowest.velocity, up));
    }
    return velocities;
}

glm::dvec3 median_velocity(std::vector<glm::dvec3> velocities) {
    glm::dvec3 median(0);
    for (int axis = 0; axis < 3 && !velocities.empty(); ++axis) {
        const auto middle = velocities.begin() + std::ssize(velocities) / 2;
        std::nth_element(velocities.begin(), middle, velocities.end(),
                         [axis](const glm::dvec3& a, const glm::dvec3& b) { return a[axis] < b[axis]; });
        median[axis] = (*middle)[axis];
    }
    return median;
}

/// A plant ends a swing, which lasts a while and takes the foot somewhere. `swings` says how far it goes in each step.
std::vector<float> ends_of_swings(const RawClip& clip, std::span<const double> swings, double leg, bool is_cycle) {
    std::vector<float> plants;
    double seconds = 0, distance = 0;
    for (int round = is_cycle ? 0 : 1; round < 2; ++round) {
        for (std::size_t frame = 0; frame < swings.size(); ++frame) {
            if (swings[frame] >= 0) {
                seconds += clip.time_of(frame + 1) - clip.time_of(frame);
                distance += swings[frame];
                continue;
            }
            if (round == 1 && seconds > 0.09 && distance > leg / 10)
                plants.push_back(static_cast<float>(clip.time_of(frame)));
            seconds = distance = 0;
        }
    }
    return plants;
}

}  // namespace

std::vector<std::vector<float>> find_foot_plants(const CookedClip& clip, const Body& body, std::span<const Foot> feet) {
    std::vector<std::vector<float>> plants(feet.size());
    if (feet.empty() || clip.frame_count < 2 || clip.duration == 0) return plants;
    const Soles traced(clip, body, feet);
    const std::vector<Sole>& soles = traced.each;
    const double leg = traced.leg;
    const glm::dvec3& travel = traced.travel;
    const bool climbs = std::abs(glm::dot(travel, body.up)) > leg / 10 && glm::length(travel) > 0.75 * leg;
    const glm::dvec3 ground = climbs ? glm::dvec3(0) : median_velocity(contact_velocities(soles, leg, body.up));
    const double pace = glm::length(travel / clip.duration - ground);
    const double most_slip = std::max((climbs ? 0.3 : 0.8) * pace, 0.3 * leg);

    for (std::size_t i = 0; i < feet.size(); ++i) {
        std::vector<double> swings;  // Negative while the foot is down.
        for (std::size_t frame = 0; frame + 1 < clip.frame_count; ++frame) {
            const bool is_down = std::ranges::any_of(soles[i].joints, [&](const std::vector<SoleStep>& steps) {
                return (climbs || steps[frame].clearance < 0.06 * leg) &&
                       glm::distance(steps[frame].velocity, ground) < most_slip;
            });
            const double seconds = clip.time_of(frame + 1) - clip.time_of(frame);
            swings.push_back(is_down ? -1 : glm::distance(soles[i].joints[0][frame].velocity, ground) * seconds);
        }
        plants[i] = ends_of_swings(clip, swings, leg, traced.is_cycle);
    }
    return plants;
}

// The feet of a standing attack may slide too, but they slide both ways.
double treadmill_speed(const CookedClip& clip, const Body& body) {
    if (body.feet.empty() || clip.frame_count < 2) return 0;
    const Soles soles(clip, body, body.feet);
    const std::vector<glm::dvec3> contacts = contact_velocities(soles.each, soles.leg, body.up);
    const glm::dvec3 belt = median_velocity(contacts);
    const double speed = glm::length(belt);
    const auto along = std::ranges::count_if(
        contacts, [&](const glm::dvec3& velocity) { return glm::dot(velocity, belt) > speed * speed / 3; });
    const bool is_steady = 3 * along >= 2 * std::ssize(contacts);
    return soles.is_cycle && is_steady && speed * clip.duration > 0.8 * soles.leg ? speed : 0;
}

}  // namespace kiln::offline
