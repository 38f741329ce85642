#include "retarget/stance.hpp"

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

namespace kiln::offline {
namespace {

constexpr double cosine_10 = 0.985, cosine_20 = 0.94, cosine_30 = 0.866, cosine_45 = 0.707;

glm::dvec3 between_sides(const Figure& figure, const Humanoid& body, BodyPart part) {
    return (figure.position(body[{part, 0}]) + figure.position(body[{part, 1}])) / 2.0;
}

/// Returns the axes, turned by right angles, whose left is nearest to the body's at rest.
BodyAxes facing_of(const Figure& figure, const Humanoid& body, const BodyAxes& axes) {
    const glm::dvec3 left = figure.offset(body[{BodyPart::thigh, 1}], body[{BodyPart::thigh, 0}]);
    BodyAxes best = axes;
    for (int i = 1; i < 4; ++i) {
        const BodyAxes turned = axes.turned(axes.quarter_turns(i));
        if (glm::dot(turned.left, left) > glm::dot(best.left, left)) best = turned;
    }
    return best;
}

bool rests_standing(const Figure& figure, const Humanoid& body, const BodyAxes& axes, bool may_hunch) {
    using enum BodyPart;
    const glm::dvec3 pelvis = between_sides(figure, body, thigh);
    const auto rise = [&](const glm::dvec3& from, const glm::dvec3& to) {
        return glm::dot(direction_of(to - from), axes.up);
    };
    for (const BodyPart part : {thigh, shin, foot, upper_arm, forearm, hand}) {
        if (body[{part, 0}] == none || body[{part, 1}] == none) continue;
        const glm::dvec3 left = figure.position(body[{part, 0}]) - pelvis;
        const glm::dvec3 right = figure.position(body[{part, 1}]) - pelvis;
        const glm::dvec3 mirrored = left - 2 * glm::dot(left, axes.left) * axes.left;
        if (glm::distance(mirrored, right) > 0.08 * std::max(body.leg_length, glm::length(left))) return false;
    }
    const glm::dvec3 knees = between_sides(figure, body, shin), ankles = between_sides(figure, body, foot);
    if (may_hunch) return rise(ankles, pelvis) > cosine_45;
    return std::min({rise(ankles, knees), rise(knees, pelvis), rise(pelvis, between_sides(figure, body, upper_arm))}) >
           cosine_20;
}

/// Makes the nodes that are no bones follow their parents.
void carry_the_rest(const Figure& figure, const Humanoid& body, Posture& posture) {
    std::vector<bool> is_bone(figure.size(), false);
    for (const BodyBone& bone : body.bones) is_bone[bone.node] = true;
    for (std::uint32_t i = 0; i < figure.size(); ++i) {
        if (!is_bone[i]) posture[i] = figure.carried(i, figure.parent(i), posture);
    }
}

/// From the index finger's knuckle to the last finger's, or zero.
glm::dvec3 knuckle_line(const Figure& figure, const Humanoid& body, std::uint8_t side) {
    const std::uint32_t index = body[{BodyPart::finger, side, 3}];
    const std::uint32_t last = std::min(body[{BodyPart::finger, side, 12}], body[{BodyPart::finger, side, 9}]);
    return index == none || last == none ? glm::dvec3(0) : figure.offset(index, last);
}

/// Builds a T pose from any pose. A bone's direction is known, but not its twist. That comes from the way an elbow or
/// knee bends, from the knuckles, or else from the joint's own axes, which in a T pose lie along the body's in most
/// rigs.
class Straightener {
public:
    Straightener(const Figure& figure, const Humanoid& body, std::span<const RawClip> clips, const BodyAxes& axes)
        : figure_(figure), body_(body), axes_(axes), frame_(axes.left, axes.up, axes.forward) {
        constexpr std::size_t most_samples = 24;
        add_bends(Posture(figure.size()));
        for (const RawClip& clip : clips) {
            for (std::size_t frame = 0; frame < clip.frame_count; frame += clip.frame_count / most_samples + 1)
                add_bends(figure.posture(clip, frame));
        }
    }

    Posture straighten() const {
        Posture posture(figure_.size());
        for (const BodyBone& bone : body_.bones) {
            posture[bone.node] = figure_.carried(bone.node, bone.carrier, posture);
            glm::dquat& turn = posture[bone.node].turn;
            turn = bone.carrier == none ? upright_hips() : straightened(bone, turn);
        }
        carry_the_rest(figure_, body_, posture);
        return posture;
    }

private:
    static std::size_t limb_of(BodyRole role) { return role.side * 2U + (role.part == BodyPart::thigh ? 1U : 0U); }

    void add_bends(const Posture& posture) {
        for (const BodyBone& upper : body_.bones) {
            if (upper.role.part != BodyPart::thigh && upper.role.part != BodyPart::upper_arm) continue;
            const BodyBone& lower = *(&upper + 1);
            if (lower.tip == none) continue;
            const glm::dquat bend = glm::conjugate(posture[upper.node].turn) * posture[lower.node].turn;
            const glm::dvec3 aside = across(bend * pointing(lower), pointing(upper));
            bends_[limb_of(upper.role)] += glm::length(aside) > 0.25 ? aside : glm::dvec3(0);
        }
    }

    glm::dvec3 pointing(const BodyBone& bone) const {
        return bone.tip == none ? glm::dvec3(0) : direction_of(figure_.offset(bone.node, bone.tip));
    }

    /// Returns the turn that is nearest to `turn` and lays the node's axes along the body's, if that is near enough.
    glm::dquat squared(std::uint32_t node, glm::dquat turn, double least_cosine = 0) const {
        const glm::dquat before = turn;
        glm::dvec3 fixed(0);
        for (int step = 0; step < 2; ++step) {
            glm::dvec3 from(0), to(0);
            for (int own = 0; own < 3; ++own) {
                const glm::dvec3 axis = turn * figure_.axes(node)[own];
                for (int wanted = 0; wanted < 3 && std::abs(glm::dot(axis, fixed)) < 0.5; ++wanted) {
                    const double cosine = glm::dot(axis, frame_[wanted]);
                    if (std::abs(cosine) <= glm::dot(from, to)) continue;
                    from = axis;
                    to = cosine < 0 ? -frame_[wanted] : frame_[wanted];
                }
            }
            turn = swing_between(from, to) * turn;
            fixed = to;
        }
        const double half = glm::dot(before, turn);
        return 2 * half * half - 1 >= least_cosine ? turn : before;
    }

    glm::dquat upright_hips() const {
        const glm::dvec3 left = figure_.offset(body_[{BodyPart::thigh, 1}], body_[{BodyPart::thigh, 0}]);
        const glm::dvec3 pelvis = between_sides(figure_, body_, BodyPart::thigh);
        glm::dvec3 up = between_sides(figure_, body_, BodyPart::upper_arm) - pelvis;
        for (std::size_t i = body_.spine.size(); i-- > 1;) {
            const glm::dvec3 nearer = figure_.position(body_.spine[i]) - pelvis;
            if (glm::length(nearer) > 0.12 * body_.leg_length) up = nearer;
        }
        const glm::dquat turn = swing_between(left, axes_.left);
        return squared(body_.spine[0], twist_between(turn * up, axes_.up, axes_.left) * turn, cosine_30);
    }

    glm::dvec3 wanted_direction(BodyRole role) const {
        const glm::dvec3 outwards = role.side == 0 ? axes_.left : -axes_.left;
        if (role.is_in_chain()) return axes_.up;
        if (role.part == BodyPart::thigh || role.part == BodyPart::shin) return -axes_.up;
        if (role.part == BodyPart::foot) return 0.8 * axes_.forward - 0.6 * axes_.up;
        if (role.part == BodyPart::finger && role.digit < 3) return outwards + 0.5 * (axes_.forward - axes_.up);
        return outwards;
    }

    /// A joint that continues a limb mostly has the axes of the joint before it.
    glm::dquat unbent(const BodyBone& bone, const glm::dquat& turn) const {
        const glm::dmat3 onto = figure_.axes(bone.carrier) * glm::transpose(figure_.axes(bone.node));
        const glm::dvec3 before = direction_of(figure_.offset(bone.carrier, bone.node));
        const bool alike = bone.tip == none || glm::dot(onto * pointing(bone), before) > cosine_30;
        return alike && glm::determinant(onto) > 0 ? turn * glm::quat_cast(onto) : turn;
    }

    glm::dquat straightened(const BodyBone& bone, glm::dquat turn) const {
        using enum BodyPart;
        const BodyPart part = bone.role.part;
        if (part == forearm || part == shin || part == hand || (part == finger && bone.role.digit % 3 != 0))
            turn = unbent(bone, turn);
        const glm::dvec3 wanted = direction_of(wanted_direction(bone.role));
        turn = swing_between(turn * pointing(bone), wanted) * turn;
        if (part == finger && bone.role.digit < 3) return turn;

        glm::dvec3 aside(0);
        if (part == thigh || part == upper_arm) aside = bends_[limb_of(bone.role)];
        if (part == hand) aside = knuckle_line(figure_, body_, bone.role.side);
        if (aside != glm::dvec3(0)) {
            turn = twist_between(turn * aside, part == upper_arm ? axes_.forward : -axes_.forward, wanted) * turn;
            return squared(bone.node, turn, cosine_20);
        }
        // A foot with an axis along its sloping bone keeps that slope.
        const glm::dvec3 along = glm::abs(glm::transpose(figure_.axes(bone.node)) * pointing(bone));
        if (part != foot || std::max({along.x, along.y, along.z}) < cosine_10) return squared(bone.node, turn);
        const glm::dquat level = swing_between(wanted, axes_.forward);
        return glm::conjugate(level) * squared(bone.node, level * turn);
    }

    const Figure& figure_;
    const Humanoid& body_;
    BodyAxes axes_;
    glm::dmat3 frame_;
    std::array<glm::dvec3, 4> bends_{};  ///< Where each limb's lower bone goes when it bends, at rest.
};

}  // namespace

Stance stance_of(const Figure& figure, const Humanoid& body, std::span<const RawClip> clips, const BodyAxes& axes) {
    Stance stance{Posture(figure.size()), facing_of(figure, body, axes), true};
    if (!rests_standing(figure, body, stance.axes, clips.empty()))
        return {Straightener(figure, body, clips, axes).straighten(), axes, false};
    for (std::uint32_t i = 0; i < figure.size(); ++i) stance.posture[i].position = figure.position(i);
    return stance;
}

void align_limbs(const Figure& figure, const Humanoid& body, Stance& stance, const Figure& source,
                 const Humanoid& source_body, const Posture& source_posture, const glm::dquat& facing) {
    using enum BodyPart;
    std::vector<glm::dquat> changes(figure.size(), no_turn);
    for (const BodyBone& bone : body.bones) {
        const BodyPart part = bone.role.part;
        // The trunk and the clavicles keep the model's own shape, and the feet stay flat.
        if (part < upper_arm || part == foot || part == toe || bone.role.is_in_chain()) continue;
        glm::dquat& turn = stance.posture[bone.node].turn;
        const glm::dquat before = turn;
        turn = changes[bone.carrier] * turn;
        if (const BodyBone* other = source_body.bone(bone.role); other && other->tip != none && bone.tip != none) {
            const glm::dquat theirs = facing * source_posture[other->node].turn;
            const glm::dvec3 wanted = direction_of(theirs * source.offset(other->node, other->tip));
            turn = swing_between(turn * figure.offset(bone.node, bone.tip), wanted) * turn;
            // Palms may face down in one rest pose and forwards in the other. A small angle is the hand's own shape.
            const glm::dquat roll = twist_between(turn * knuckle_line(figure, body, bone.role.side),
                                                  theirs * knuckle_line(source, source_body, bone.role.side), wanted);
            if (part == hand && 2 * roll.w * roll.w - 1 < cosine_30) turn = roll * turn;
        }
        changes[bone.node] = turn * glm::conjugate(before);
    }
    // Positions stay as they are: they tell where the body meets the ground.
    Posture carried = stance.posture;
    carry_the_rest(figure, body, carried);
    for (std::uint32_t i = 0; i < figure.size(); ++i) stance.posture[i].turn = carried[i].turn;
}

}  // namespace kiln::offline
