#include <algorithm>
#include <cmath>

#include "retarget/joint_names.hpp"
#include "retarget/plan.hpp"
#include "retarget/stance.hpp"

namespace kiln::offline {
namespace {

/// Returns the joints of both legs, with their heights where the feet are flat on the ground.
std::array<LegJoints, 2> legs_of(const Figure& figure, const Humanoid& body, const Stance& stance,
                                 std::span<const RawClip> clips) {
    const auto height = [&](const glm::dvec3& point) { return glm::dot(point, stance.axes.up); };
    std::array<LegJoints, 2> legs{};
    for (std::uint8_t side = 0; side < 2; ++side) {
        const std::uint32_t foot = body[{BodyPart::foot, side}], toe = body[{BodyPart::toe, side}];
        legs[side] = {body[{BodyPart::thigh, side}],
                      body[{BodyPart::shin, side}],
                      foot,
                      toe,
                      height(stance.posture[foot].position),
                      height(stance.posture[toe != none ? toe : foot].position)};
    }
    // Some clips' files rest with the hips at the origin, and the feet far below the ground.
    if (stance.is_rest && (clips.empty() || legs[0].toe_height > -body.leg_length / 4)) return legs;

    // The ground is then where the toes are lowest, unless they never come near zero.
    const auto tip = [](const LegJoints& leg) { return leg.toe != none ? leg.toe : leg.foot; };
    double lowest = clips.empty()
                        ? std::min(height(figure.position(tip(legs[0]))), height(figure.position(tip(legs[1]))))
                        : HUGE_VAL;
    for (const RawClip& clip : clips) {
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            const Posture posture = figure.posture(clip, frame);
            for (const LegJoints& leg : legs) lowest = std::min(lowest, height(posture[tip(leg)].position));
        }
    }
    const double usual = (legs[0].toe != none ? 0.02 : 0.11) * body.leg_length;
    if (std::abs(lowest - usual) < body.leg_length / 2) lowest = std::clamp(lowest, 0.0, usual + body.leg_length / 20);
    for (LegJoints& leg : legs) {
        leg.ankle_height += lowest - leg.toe_height;
        leg.toe_height = lowest;
    }
    return legs;
}

/// A body is taken to be as thick as its hips are wide.
PelvisHeights pelvis_of(const Figure& figure, const std::array<LegJoints, 2>& legs, double leg_length) {
    const double radius = std::min(glm::length(figure.offset(legs[0].thigh, legs[1].thigh)), leg_length) / 2;
    return {std::min(legs[0].toe_height, legs[0].ankle_height) + radius, legs[0].ankle_height + leg_length};
}

class HumanoidPlanner {
public:
    HumanoidPlanner(const SkeletonPair& skeletons, const Humanoid& source_body, const Humanoid& body)
        : both_(skeletons), source_(skeletons.source), model_(skeletons.model), theirs_(source_body), body_(body) {}

    RetargetPlan plan() {
        place_bodies();
        for (const BodyBone& bone : body_.bones) plan_.body.push_back(drive_of(bone));
        std::vector<bool> is_bone(model_.size(), false);
        for (const BodyBone& bone : body_.bones) is_bone[bone.node] = true;
        // Whether a node moves with the body, and whether that is by hanging from one of its bones.
        std::vector<bool> attached = is_bone, below_bone = is_bone;
        const std::uint32_t root = find_root();
        for (std::uint32_t node = 0; node < model_.size(); ++node) {
            if (is_bone[node]) continue;
            const std::uint32_t parent = model_.parent(node);
            below_bone[node] = parent != none && below_bone[parent];
            attached[node] = parent != none && attached[parent];
            const Drive& drive = plan_.others.emplace_back(
                node == root ? root_drive(root) : other_drive(node, below_bone[node], attached[node]));
            attached[node] = attached[node] || drive.carrier != parent;
        }
        return std::move(plan_);
    }

private:
    void place_bodies() {
        Stance stance = stance_of(model_, body_, {}, BodyAxes::of(both_.rig.space));
        const Stance theirs = stance_of(source_, theirs_, both_.scene.clips, stance.axes);
        const glm::dvec3 up = stance.axes.up;
        plan_.facing = twist_between(theirs.axes.left, stance.axes.left, up);
        plan_.scale = body_.leg_length / theirs_.leg_length;
        const std::array<LegJoints, 2> source_legs = legs_of(source_, theirs_, theirs, both_.scene.clips);
        const std::array<LegJoints, 2> own_legs = legs_of(model_, body_, stance, {});
        const LegPlan& legs =
            plan_.legs.emplace(LegPlan{source_legs, own_legs, pelvis_of(source_, source_legs, theirs_.leg_length),
                                       pelvis_of(model_, own_legs, body_.leg_length), stance.axes, body_.leg_length});
        for (std::size_t side = 0; side < 2; ++side) {
            plan_.shift += up * (legs.model[side].ankle_height - plan_.scale * legs.source[side].ankle_height) / 2.0;
            if (stance.is_rest) plan_.shift += across(model_.position(legs.model[side].thigh), up) / 2.0;
            if (theirs.is_rest)
                plan_.shift -= plan_.facing * across(source_.position(legs.source[side].thigh), up) * plan_.scale / 2.0;
        }
        align_limbs(model_, body_, stance, source_, theirs_, theirs.posture, plan_.facing);
        plan_.source_stance = theirs.posture;
        plan_.stance = std::move(stance.posture);
    }

    /// A joint of a chain takes the turn from as far along the source's chain.
    static void follow_chain(Drive& drive, const std::vector<std::uint32_t>& chain,
                             const std::vector<std::uint32_t>& sources) {
        const auto index = static_cast<std::size_t>(std::ranges::find(chain, drive.node) - chain.begin());
        const std::size_t steps = chain.size() - 1, place = index * (sources.size() - 1);
        drive.first = sources[place / steps];
        if (place % steps == 0) return;
        drive.second = sources[place / steps + 1];
        drive.share = static_cast<double>(place % steps) / static_cast<double>(steps);
    }

    Drive drive_of(const BodyBone& bone) const {
        Drive drive{bone.node, bone.carrier, Drive::Kind::turned, theirs_[bone.role]};
        drive.reason = bone.role.name();
        if (bone.role.is_in_chain() && both_.pairs.mapped[bone.node]) {
            drive.first = both_.pairs.sources[bone.node];
        } else if (bone.role.part == BodyPart::spine) {
            follow_chain(drive, body_.spine, theirs_.spine);
        } else if (bone.role.part == BodyPart::neck) {
            follow_chain(drive, body_.neck, theirs_.neck);
        }
        if (drive.first == none) drive.kind = Drive::Kind::carried;
        return drive;
    }

    bool is_on_ground(const Figure& figure, std::uint32_t node, const LegJoints& leg, double leg_length) const {
        return glm::dot(figure.position(node), plan_.legs->axes.up) < leg.ankle_height + leg_length / 4;
    }

    std::uint32_t find_root() const {
        for (std::uint32_t node = model_.parent(body_.spine[0]); node != none; node = model_.parent(node)) {
            if (!model_.nodes[node].helper && read_joint_name(model_.nodes[node].name).word == JointWord::root &&
                is_on_ground(model_, node, plan_.legs->model[0], body_.leg_length))
                return node;
        }
        return none;
    }

    /// The source's root is the node on the ground, nearest above the hips, that its clips move.
    Drive root_drive(std::uint32_t root) const {
        Drive drive{root, model_.parent(root)};
        std::uint32_t node = source_.parent(theirs_.spine[0]);
        while (node != none &&
               !(both_.motions[node].any() && is_on_ground(source_, node, plan_.legs->source[0], theirs_.leg_length)))
            node = source_.parent(node);
        drive.first = both_.pairs.mapped[root] ? both_.pairs.sources[root] : node;
        if (drive.first == none) return drive;
        drive.kind = Drive::Kind::root;
        drive.reason = "root";
        return drive;
    }

    /// A twist joint spreads the twist at a limb's one end along the bone that it lies on.
    std::optional<Drive> twist_drive(std::uint32_t node) const {
        using enum BodyPart;
        const bool is_named = read_joint_name(model_.nodes[node].name).word == JointWord::twist;
        std::optional<Drive> best;
        double least = 0.2;
        for (const BodyBone& bone : body_.bones) {
            const BodyPart part = bone.role.part;
            const bool is_upper = part == upper_arm || part == thigh;
            if (bone.tip == none || !(is_upper || part == forearm || part == shin)) continue;
            const bool is_segment = model_.is_within(bone.tip, node) && model_.is_within(node, bone.node);
            if (is_segment ? is_upper : !is_named) continue;
            const glm::dvec3 along = model_.offset(bone.node, bone.tip), own = model_.offset(bone.node, node);
            const double share = std::clamp(glm::dot(own, along) / glm::dot(along, along), 0.0, 1.0);
            // One at the elbow is the forearm's.
            const double distance = glm::distance(own, along * share) / glm::length(along) + (share > 0.95 ? 0.1 : 0);
            if (!(distance < least)) continue;
            least = distance;
            best = Drive{.node = node,
                         .carrier = bone.node,
                         .kind = Drive::Kind::twisted,
                         .first = is_upper ? bone.carrier : bone.node,
                         .second = is_upper ? bone.node : bone.tip,
                         .share = is_upper ? share - 1 : share,
                         .axis = direction_of(along),
                         .reason = "twist of " + model_.nodes[bone.node].name};
        }
        return best;
    }

    Drive following(std::uint32_t node, std::uint32_t bone) const {
        return {.node = node, .carrier = bone, .reason = "follows " + model_.nodes[bone].name};
    }

    Drive paired(std::uint32_t node, Drive::Kind kind, const char* reason) const {
        const std::uint32_t source = both_.pairs.sources[node];
        return {.node = node,
                .carrier = model_.parent(node),
                .kind = kind,
                .first = source,
                .slides = {source},
                .resizes = true,
                .reason = reason};
    }

    Drive other_drive(std::uint32_t node, bool is_below_bone, bool is_attached) const {
        Drive still{node, model_.parent(node)};
        if (both_.pairs.mapped[node]) return paired(node, Drive::Kind::turned, "map");
        if (model_.nodes[node].helper) return still;
        if (std::optional<Drive> twist = is_below_bone ? twist_drive(node) : std::nullopt) return *twist;

        // Files put all manner of nodes at the origin, so a place there says nothing.
        const bool is_placed = glm::length(model_.position(node)) > body_.leg_length / 10;
        if (model_.is_within(body_.spine[0], node)) {
            const bool is_raised = !is_on_ground(model_, node, plan_.legs->model[0], body_.leg_length);
            return is_placed && is_raised ? following(node, body_.spine[0]) : still;
        }
        // Targets for IK, and the copies of joints that Rigify hangs others from, lie on a bone but are not below it.
        const auto distance = [&](const BodyBone& bone) { return glm::length(model_.offset(node, bone.node)); };
        const BodyBone& nearest = *std::ranges::min_element(body_.bones, {}, distance);
        const bool has_rigid_mesh = !both_.rig.skins[node] && !both_.rig.vertex_bounds[node].empty();
        if (!is_below_bone && is_placed && !has_rigid_mesh && distance(nearest) < body_.leg_length / 100)
            return following(node, nearest.node);

        const std::uint32_t source = both_.pairs.sources[node];
        const auto is_above = [&](const BodyBone& bone) { return model_.is_within(bone.node, node); };
        const auto is_source_above = [&](const BodyBone& bone) { return source_.is_within(bone.node, source); };
        if (source != none && both_.motions[source].any() && std::ranges::none_of(body_.bones, is_above) &&
            std::ranges::none_of(theirs_.bones, is_source_above))
            return paired(node, Drive::Kind::relative, "name");
        return !is_attached && is_placed && both_.rig.skins[node] ? following(node, nearest.node) : still;
    }

    const SkeletonPair& both_;
    const Figure &source_, &model_;
    const Humanoid &theirs_, &body_;
    RetargetPlan plan_;
};

}  // namespace

RetargetPlan plan_humanoid(const SkeletonPair& skeletons, const Humanoid& source_body, const Humanoid& body) {
    return HumanoidPlanner(skeletons, source_body, body).plan();
}

}  // namespace kiln::offline
