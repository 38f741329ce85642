// Lengths are judged against the length of a leg, so that size and unit do not matter.
#include "animation/body_motion.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "animation/steady_path.hpp"
#include "animation/trunk.hpp"

namespace kiln::offline {
namespace {

constexpr double one_degree = std::numbers::pi / 180;

/// A whole turn leaves a body facing as it did.
double net_yaw(const BodyMotion& motion) {
    return std::abs(std::remainder(motion.frames.back().yaw, 360 * one_degree));
}

double net_travel(const BodyMotion& motion) {
    return glm::length(motion.frames.back().travel);
}

double farthest_travel(const BodyMotion& motion) {
    double farthest = 0;
    for (const BodyMotion::Frame& frame : motion.frames) farthest = std::max(farthest, glm::length(frame.travel));
    return farthest;
}

void drop_ground_motion(BodyMotion& motion) {
    for (BodyMotion::Frame& frame : motion.frames) frame = {.height = frame.height};
}

BodyMotion follow_places(std::span<const glm::dmat4> places, std::uint32_t joint, const glm::dvec3& up) {
    const glm::dmat4& start = places.front();
    const glm::dquat from_start = glm::conjugate(glm::dquat(decompose(start).rotation));
    BodyMotion motion{.joint = joint, .pivot = on_ground(start[3], up), .frames = std::vector<BodyMotion::Frame>(1)};
    double yaw = 0, most_height = 0;
    for (const glm::dmat4& now : places.subspan(1)) {
        const glm::dquat change = glm::dquat(decompose(now).rotation) * from_start;
        const double about_up = glm::dot(glm::dvec3(change.x, change.y, change.z), up);
        // Upside down, as in a somersault, there is no telling which way it faces.
        if (std::hypot(about_up, change.w) > 0.3) {
            yaw += std::remainder(2 * std::atan2(about_up, change.w) - yaw, 360 * one_degree);
        }
        const glm::dvec3 step(now[3] - start[3]);
        motion.frames.push_back({on_ground(step, up), yaw, glm::dot(step, up)});
        most_height = std::max(most_height, std::abs(motion.frames.back().height));
    }
    motion.changes_level = std::abs(motion.frames.back().height) > 0.75 * most_height;
    return motion;
}

BodyMotion follow_joint(const ClipPoses& poses, std::uint32_t joint, const glm::dvec3& up) {
    return follow_places(poses.matrices(joint), joint, up);
}

/// For a vehicle, a prop or a creature that has no legs. Returns none if the body stands still, and only a limb moves.
std::uint32_t carrier_without_legs(std::span<const TrunkNode> trunk, const ClipPoses& poses, const glm::dvec3& up) {
    const TrunkNode& top = trunk.front();
    if (top.inside && !top.goes_far() && !(top.travels() && top.largest)) return none;
    if (top.travels()) return top.node;
    const auto hips = std::ranges::find_if(trunk, [](const TrunkNode& one) { return one.travels() && one.largest; });
    if (hips == trunk.end()) return top.node;
    // A body that sways over a root that turns on the spot is part of the pose.
    return !hips->goes_far() && net_yaw(follow_joint(poses, top.node, up)) > 2 * one_degree ? top.node : hips->node;
}

BodyMotion motion_without_legs(std::span<const TrunkNode> trunk, const ClipPoses& poses, const glm::dvec3& up) {
    const std::uint32_t joint = carrier_without_legs(trunk, poses, up);
    if (joint == none) return {};
    BodyMotion motion = follow_joint(poses, joint, up);
    if (net_travel(motion) <= farthest_travel(motion) / 20 && net_yaw(motion) < 2 * one_degree)
        drop_ground_motion(motion);
    return motion;
}

struct Legs {
    std::uint32_t hips = none;  ///< The lowest node above all of `feet`.
    std::vector<const Foot*> feet;
    double length = 0;
};

/// Returns the legs below `top`, which have no hips unless there are at least two.
Legs legs_below(std::uint32_t top, const Body& body) {
    Legs legs;
    for (const Foot& foot : body.feet) {
        std::uint32_t node = foot.joints[0];
        while (node != none && node > top) node = body.nodes[node].parent;
        if (node != top) continue;
        legs.feet.push_back(&foot);
        node = foot.joints[0];
        if (legs.hips == none) legs.hips = node;
        while (node != legs.hips) {
            std::uint32_t& later = node > legs.hips ? node : legs.hips;
            later = body.nodes[later].parent;
        }
    }
    for (const Foot* foot : legs.feet) {
        // Feet that hang straight from the root are driven by handles, and say nothing of where the hips are.
        if (foot->joints[0] == legs.hips || body.nodes[foot->joints[0]].parent == legs.hips) return {};
        double length = 0;
        for (std::uint32_t node = foot->joints[0]; node != legs.hips; node = body.nodes[node].parent) {
            length += glm::distance(body.rest[node], body.rest[body.nodes[node].parent]);
        }
        legs.length = legs.length == 0 ? length : std::min(legs.length, length);
    }
    return legs.length > 0 ? legs : Legs();
}

/// A root joint lies on the ground, well away from the hips. Returns the lowest that moves, or none.
std::uint32_t root_above(const Legs& legs, std::span<const TrunkNode> trunk, const Body& body) {
    std::uint32_t root = none;
    for (const TrunkNode& above : trunk) {
        if (above.node < legs.hips && glm::distance(body.rest[above.node], body.rest[legs.hips]) > legs.length / 2)
            root = above.node;
    }
    return root;
}

/// Tells travel and turning from sway, from a fall, and from a change of stance.
class Walker {
public:
    Walker(const Body& body, const ClipPoses& poses, Legs legs)
        : body_(body), poses_(poses), legs_(std::move(legs)), hips_(follow_joint(poses, legs_.hips, body.up)) {
        std::vector<double> lowest(poses.clip.frame_count, HUGE_VAL);
        for (const Foot* foot : legs_.feet) {
            std::vector<glm::dvec3>& middle = feet_.emplace_back(lowest.size(), glm::dvec3(0));
            const std::vector<std::vector<glm::dvec3>> paths = poses.paths(*foot);
            for (std::size_t k = 0; k < foot->joints.size(); ++k) {
                const std::vector<glm::dvec3>& path = paths[k];
                for (std::size_t frame = 0; frame < path.size(); ++frame) {
                    middle[frame] += path[frame] / static_cast<double>(foot->joints.size());
                    lowest[frame] = std::min(lowest[frame], glm::dot(path[frame], body.up) - foot->rest_heights[k]);
                }
            }
        }
        // Hips bob and crouch. The body is as high as its lowest foot.
        const double hips_rise = hips_.frames.back().height;
        for (std::size_t frame = 0; frame < lowest.size(); ++frame)
            hips_.frames[frame].height = lowest[frame] - lowest[0];
        const double rise = hips_.frames.back().height;
        hips_.changes_level = std::abs(rise) > legs_.length / 10 && hips_rise / rise > 0.5;
    }

    BodyMotion motion(std::span<const TrunkNode> trunk) const {
        const std::uint32_t root = root_above(legs_, trunk, body_);
        std::uint32_t carrier = legs_.hips;
        for (const TrunkNode& above : trunk) {
            if (root == none || above.node > root) carrier = std::min(carrier, above.node);
        }
        const Verdict real = judge();
        if (root != none || !poses_.clip.source_root.empty()) {
            BodyMotion own = root != none ? follow_joint(poses_, root, body_.up) : follow_source_root(carrier);
            const bool travels = net_travel(own) > legs_.length / 50 || farthest_travel(own) > legs_.length / 5;
            const bool leaves_it_to_hips =
                real.travels && net_travel(hips_) > std::max(3 * farthest_travel(own), legs_.length / 4);
            if (!leaves_it_to_hips && (travels || (real.turns && net_yaw(own) > 0.75 * net_yaw(hips_)))) return own;
        }
        BodyMotion steady = without_sway(real);
        steady.carrier = carrier;
        return steady;
    }

private:
    struct Verdict {
        bool travels, turns;
    };

    BodyMotion follow_source_root(std::uint32_t carrier) const {
        std::vector<glm::dmat4> places;
        places.reserve(poses_.clip.source_root.size());
        for (const SceneTransform& place : poses_.clip.source_root) places.push_back(to_precise_matrix(place));
        BodyMotion motion = follow_places(places, legs_.hips, body_.up);
        motion.carrier = carrier;
        return motion;
    }

    /// The squared distance that is left between the first and last poses, if the body is taken to have stayed, to
    /// have travelled with its hips, and to have turned with them too.
    struct Misfit {
        double stayed = 0, travelled = 0, turned = 0;
    };

    void add_misfit(const glm::dvec3& first, glm::dvec3 last, double weight, Misfit& misfit) const {
        const BodyMotion::Frame& end = hips_.frames.back();
        if (hips_.changes_level) last -= body_.up * end.height;
        const auto squared = [&](const glm::dvec3& place) { return weight * glm::dot(last - place, last - place); };
        misfit.stayed += squared(first);
        misfit.travelled += squared(first + end.travel);
        misfit.turned += squared(glm::angleAxis(end.yaw, body_.up) * (first - hips_.pivot) + hips_.pivot + end.travel);
    }

    /// A joint counts by the length of its bone, so that fingers do not outweigh the trunk.
    Misfit misfit_of_joints() const {
        const std::size_t last = poses_.clip.frame_count - 1;
        std::map<std::uint32_t, std::pair<glm::dmat4, glm::dmat4>> ends{
            {legs_.hips, {poses_.matrix(legs_.hips, 0), poses_.matrix(legs_.hips, last)}}};
        Misfit misfit;
        for (std::uint32_t node = legs_.hips + 1; node < body_.nodes.size(); ++node) {
            const auto above = ends.find(body_.nodes[node].parent);
            if (above == ends.end()) continue;
            const auto& [start, end] = ends[node] = {above->second.first * poses_.local(node, 0),
                                                     above->second.second * poses_.local(node, last)};
            add_misfit(start[3], end[3], glm::distance(body_.rest[node], body_.rest[above->first]), misfit);
        }
        return misfit;
    }

    /// Motion is real if the feet come along, and if it is large, or is a step, or accounts for most of the change of
    /// pose. After a step the feet are on the ground again, and the body has neither sat down nor fallen.
    Verdict judge() const {
        constexpr double most_left = 0.25;
        const Misfit joints = misfit_of_joints();
        const double distance = net_travel(hips_);
        Misfit feet;
        double least_step = HUGE_VAL, most_lift = 0;
        for (const std::vector<glm::dvec3>& path : feet_) {
            add_misfit(path.front(), path.back(), 1, feet);
            const double along = glm::dot(path.back() - path.front(), hips_.frames.back().travel);
            least_step = std::min(least_step, distance > 0 ? along / distance : 0);
            most_lift = std::max(most_lift, std::abs(glm::dot(path.back() - path.front(), body_.up)));
        }
        const glm::dmat4 first = poses_.matrix(legs_.hips, 0),
                         last = poses_.matrix(legs_.hips, poses_.clip.frame_count - 1);
        const glm::dmat3 change = glm::dmat3(last) * glm::inverse(glm::dmat3(invertible(first)));
        const bool keeps_upright = glm::dot(change * body_.up, body_.up) > 0.7 * glm::length(change * body_.up);

        const bool turns =
            net_yaw(hips_) > 2 * one_degree && feet.turned < std::min(feet.travelled, feet.stayed) &&
            (joints.turned < most_left * joints.travelled || (net_yaw(hips_) > 60 * one_degree && keeps_upright));
        const bool fits = (turns ? joints.turned : joints.travelled) < most_left * joints.stayed &&
                          (turns ? feet.turned : feet.travelled) < most_left * feet.stayed;
        const bool stands = keeps_upright && most_lift < legs_.length / 20 &&
                            std::abs(glm::dot(glm::dvec3(last[3] - first[3]), body_.up)) < legs_.length / 5;
        const bool is_far = std::min(least_step, distance) > legs_.length * (stands ? 0.125 : keeps_upright ? 0.5 : 1);
        return {distance > legs_.length / 50 && (fits || is_far), turns};
    }

    /// Returns the stretches in which the body stands. The moment of a walk when both feet are down is none.
    std::vector<FrameRange> find_stands(const Verdict& real) const {
        const RawClip& clip = poses_.clip;
        const BodyMotion::Frame& end = hips_.frames.back();
        const auto progress = [&](std::size_t frame) {
            const BodyMotion::Frame& now = hips_.frames[frame];
            return real.travels ? glm::dot(now.travel, end.travel) / glm::dot(end.travel, end.travel)
                                : now.yaw / end.yaw;
        };
        const auto is_still_after = [&](std::size_t frame) {
            const double creep = 0.15 * legs_.length * (clip.time_of(frame + 1) - clip.time_of(frame));
            return std::ranges::all_of(feet_, [&](const std::vector<glm::dvec3>& path) {
                return glm::distance(path[frame], path[frame + 1]) <= creep;
            });
        };
        std::vector<FrameRange> stands;
        for (std::size_t first = 0, last = 0; first < clip.frame_count; first = ++last) {
            while (last + 1 < clip.frame_count && is_still_after(last)) ++last;
            const double seconds = clip.time_of(last) - clip.time_of(first);
            const bool halts = progress(last) - progress(first) < seconds / clip.duration / 3;
            if (seconds > 0.5 || (seconds > 0.09 && halts)) stands.push_back({first, last});
        }
        return stands;
    }

    BodyMotion without_sway(const Verdict& real) const {
        BodyMotion steady = hips_;
        drop_ground_motion(steady);
        if (!real.travels && !real.turns) return steady;
        std::vector<glm::dvec3> travel, yaw;
        for (const BodyMotion::Frame& frame : hips_.frames) {
            travel.push_back(frame.travel);
            yaw.emplace_back(real.turns ? frame.yaw : 0, 0, 0);
        }
        // A turn on the spot takes what little travel it has along, or it would not end in the pose that it starts in.
        const std::vector<FrameRange> stands = find_stands(real);
        travel = steady_path(poses_.clip, travel, stands, legs_.length / 4);
        yaw = steady_path(poses_.clip, yaw, stands, 30 * one_degree);
        for (std::size_t frame = 0; frame < travel.size(); ++frame) {
            steady.frames[frame].travel = travel[frame];
            steady.frames[frame].yaw = yaw[frame].x;
        }
        return steady;
    }

    const Body& body_;
    const ClipPoses& poses_;
    Legs legs_;
    BodyMotion hips_;
    std::vector<std::vector<glm::dvec3>> feet_;  ///< The middle of each foot on each frame.
};

}  // namespace

SceneTransform BodyMotion::transform(const Frame& frame, const glm::dvec3& up) const {
    const glm::dquat turn = glm::angleAxis(frame.yaw, up);
    return {pivot + frame.travel + up * frame.height - turn * pivot, turn};
}

BodyMotion find_body_motion(const RawClip& clip, const Body& body, std::uint32_t joint) {
    const ClipPoses poses(clip, body.nodes);
    if (joint != none) return follow_joint(poses, joint, body.up);
    const std::vector<TrunkNode> trunk = find_trunk(body, poses);
    if (trunk.empty()) return {};
    Legs legs = legs_below(trunk.front().node, body);
    if (legs.hips == none) return motion_without_legs(trunk, poses, body.up);
    return Walker(body, poses, std::move(legs)).motion(trunk);
}

std::uint32_t find_moving_root(const Body& body, const ClipPoses& poses) {
    const std::vector<TrunkNode> trunk = find_trunk(body, poses);
    if (trunk.empty()) return none;
    const Legs legs = legs_below(trunk.front().node, body);
    return legs.hips == none ? none : root_above(legs, trunk, body);
}

}  // namespace kiln::offline
