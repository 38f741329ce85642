// Decides whether a file's clips are for the model's own skeleton, for another humanoid or for another creature.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "animation/body_motion.hpp"
#include "animation/edit_curves.hpp"
#include "animation/skeleton_match.hpp"
#include "base/parallel.hpp"
#include "process/pivots.hpp"
#include "process/retarget.hpp"
#include "retarget/compare_bones.hpp"
#include "scene/basis.hpp"
#include "shared/names.hpp"

namespace kiln::offline {
namespace {

using Method = JointMatch::Method;

/// A pair of the map gives the role of one joint to the other, so a map can make a humanoid of an unknown rig.
void share_roles(const SkeletonPair& both, BodyRoles& theirs, BodyRoles& ours) {
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        if (!both.pairs.mapped[node]) continue;
        const std::uint32_t source = both.pairs.sources[node];
        const std::optional<BodyRole> their_role = theirs.role_of(source), own_role = ours.role_of(node);
        if (their_role) ours.assign(*their_role, node);
        if (!their_role && own_role) theirs.assign(*own_role, source);
    }
    for (const auto& [roles, figure] : {std::pair(&theirs, &both.source), std::pair(&ours, &both.model)}) {
        const std::uint32_t fork =
            figure->common_ancestor((*roles)[{BodyPart::thigh, 0}], (*roles)[{BodyPart::thigh, 1}]);
        if ((*roles)[{BodyPart::hips}] == none) roles->assign({BodyPart::hips}, fork);
    }
}

struct Decision {
    std::optional<RetargetPlan> plan;  ///< Unless the tracks can be copied.
    double scale = 1;                  ///< If they can: the model's size over the source's.
    std::string doubt = {};            ///< Why the two do not count as humanoids, if one of them is.
};

/// Tracks can be copied to a skeleton of another size, unless a joint's own scale makes the size.
bool can_copy(const SkeletonPair& both, const BoneComparison& bones, const std::vector<bool>& counts) {
    if (std::abs(bones.scale - 1) < 1e-3) return true;
    for (std::uint32_t node = 0; node < counts.size(); ++node) {
        if (!counts[node] || both.pairs.sources[node] == none) continue;
        const glm::vec3& own = both.model.nodes[node].rest.scale;
        if (glm::distance(own, both.source.nodes[both.pairs.sources[node]].rest.scale) > 1e-3F * glm::length(own))
            return false;
    }
    return true;
}

Decision decide_for_humanoids(const SkeletonPair& both, const Humanoid& theirs, const Humanoid& ours) {
    std::vector<bool> counts(both.model.size(), false);
    bool same_joints = true;
    for (const BodyBone& bone : ours.bones) {
        counts[bone.node] = true;
        const std::uint32_t source = both.pairs.sources[bone.node];
        same_joints = same_joints && (bone.role.is_in_chain() ? source != none : source == theirs[bone.role]);
    }
    const BoneComparison bones = compare_bones(both, counts, 8);
    if (same_joints && bones.differing == 0 && can_copy(both, bones, counts)) return {{}, bones.scale};
    return {plan_humanoid(both, theirs, ours)};
}

Decision decide_for_creatures(const SkeletonPair& both) {
    const bool has_map = std::ranges::count(both.pairs.mapped, true) != 0;
    std::size_t paired = 0, mapped = 0;
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        if (both.pairs.sources[node] == none || !both.motions[both.pairs.sources[node]].any()) continue;
        ++paired;
        mapped += both.pairs.mapped[node] ? 1U : 0U;
    }
    const auto moving = static_cast<std::size_t>(std::ranges::count_if(both.motions, &NodeMotion::any));
    const bool too_few = format::too_few_match(paired, moving, both.model.size());
    if (too_few && mapped == 0) return {};

    // Without a map only a skin counts, since the parts of a machine are wherever a clip's file puts them.
    const std::vector<bool> counts = has_map ? std::vector<bool>(both.model.size(), true) : both.rig.skins;
    const BoneComparison bones = compare_bones(both, counts);
    const bool alike =
        has_map ? bones.differing == 0 && !too_few : bones.differing < 2 || 4 * bones.differing < bones.count;
    const bool shows_size = bones.count >= 2 && 4 * bones.differing < bones.count;
    if (alike && !shows_size) return {};
    if (alike && can_copy(both, bones, counts)) return {{}, bones.scale};
    return {plan_creature(both, 2 * mapped < paired && 4 * bones.misaligned <= bones.count)};
}

Decision decide(const SkeletonPair& both) {
    BodyRoles theirs(both.source), ours(both.model);
    share_roles(both, theirs, ours);
    const std::optional<BodyRole> they_lack = theirs.lacking(), we_lack = ours.lacking();
    if (!they_lack && !we_lack) {
        const Humanoid source_body(both.source, theirs), body(both.model, ours);
        constexpr std::size_t most_bones = 256;  // A body has 46, and its trunk.
        if (std::isnormal(body.leg_length / source_body.leg_length) && body.bones.size() <= most_bones &&
            source_body.bones.size() <= most_bones)
            return decide_for_humanoids(both, source_body, body);
    }
    Decision decision = decide_for_creatures(both);
    if (they_lack && !we_lack) decision.doubt = "this file has no joint that is known as the " + they_lack->name();
    if (we_lack && !they_lack) decision.doubt = "the skeleton has no joint that is known as the " + we_lack->name();
    return decision;
}

/// Fills in the lists of what is left over. `used` is for each node of the source.
void list_the_rest(const SkeletonPair& both, std::vector<bool> used, const std::vector<bool>& driven,
                   JointMatch& match) {
    // A joint's turn is part of those below it.
    for (std::uint32_t node = both.source.size(); node-- > 0;) {
        if (used[node] && both.source.parent(node) != none) used[both.source.parent(node)] = true;
    }
    for (std::uint32_t node = 0; node < both.source.size(); ++node) {
        if (!used[node] && both.motions[node].any() && !both.source.nodes[node].helper)
            match.unused.push_back(both.source.nodes[node].name);
    }
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        if (!driven[node] && both.rig.skins[node]) match.at_rest.push_back(both.model.nodes[node].name);
    }
}

/// For tracks that are copied, each pair is a drive.
std::vector<Drive> copying_drives(const SkeletonPair& both) {
    std::vector<Drive> drives;
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        if (both.pairs.sources[node] == none || both.model.nodes[node].helper) continue;
        drives.push_back({.node = node,
                          .kind = Drive::Kind::turned,
                          .first = both.pairs.sources[node],
                          .reason = both.pairs.mapped[node] ? "map" : "name"});
    }
    return drives;
}

JointMatch describe_match(const SkeletonPair& both, const Decision& decision) {
    JointMatch match;
    match.scale = decision.scale;
    std::vector<Drive> drives;
    if (const std::optional<RetargetPlan>& plan = decision.plan) {
        match.method = plan->legs ? Method::humanoid : Method::by_name;
        match.scale = plan->scale;
        match.turn = glm::quat(plan->facing);
        drives = plan->body;
        drives.insert(drives.end(), plan->others.begin(), plan->others.end());
    } else {
        drives = copying_drives(both);
    }
    std::vector<bool> used(both.source.size(), false), driven(both.model.size(), false);
    for (const Drive& drive : drives) {
        const bool follows = drive.kind == Drive::Kind::carried && drive.reason.starts_with("follows");
        if (drive.kind == Drive::Kind::carried && !follows) continue;
        driven[drive.node] = true;
        match.joints.push_back({both.model.nodes[drive.node].name, {}, drive.reason});
        for (const std::uint32_t source : {drive.first, drive.second}) {
            if (source == none || drive.kind == Drive::Kind::twisted) continue;
            used[source] = true;
            match.joints.back().sources.push_back(both.source.nodes[source].name);
        }
    }
    list_the_rest(both, std::move(used), driven, match);
    return match;
}

/// Copied tracks are relative to their nearest paired ancestor, wherever the model has that.
bool moves_with_its_pairs(const SkeletonPair& both, std::uint32_t root) {
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        const std::uint32_t source = both.pairs.sources[node];
        if (source == none || !both.source.is_within(root, source)) continue;
        const glm::dmat3 &own = both.model.axes(node), &other = both.source.axes(source);
        if (glm::distance(own[0], other[0]) + glm::distance(own[1], other[1]) > 1e-3) return true;
    }
    return false;
}

/// Returns RawClip::source_root for each clip. Without it, hips that take over a root's travel would have to be judged
/// by their looks.
std::vector<std::vector<SceneTransform>> trace_roots(const SkeletonPair& both, const Decision& decision) {
    const std::optional<RetargetPlan>& plan = decision.plan;
    const glm::dquat facing = plan ? plan->facing : no_turn;
    const glm::dvec3 shift = plan ? plan->shift : glm::dvec3(0);
    const double scale = plan ? plan->scale : decision.scale;
    const Body body(both.scene.nodes, both.rig.space);
    std::vector<std::vector<SceneTransform>> paths(both.scene.clips.size());
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const ClipPoses poses(both.scene.clips[i], both.scene.nodes);
        const std::uint32_t root = find_moving_root(body, poses);
        if (root == none || (plan ? !plan->legs : moves_with_its_pairs(both, root))) continue;
        for (const glm::dmat4& place : poses.matrices(root))
            paths[i].push_back(
                {facing * glm::dvec3(place[3]) * scale + shift, glm::quat(facing) * decompose(place).rotation});
    }
    return paths;
}

void copy_tracks(Scene& scene, const Rig& rig, const JointPairs& pairs, const Decision& decision, Warnings& warnings) {
    if (std::ranges::count(pairs.mapped, true) != 0) {
        // Binding goes by names, so each node gets its partner's, and no other may have that.
        for (SceneNode& node : scene.nodes) node.name += " (unpaired)";
        for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
            if (pairs.sources[node] != none) scene.nodes[pairs.sources[node]].name = rig.nodes[node].name;
        }
    }
    if (std::abs(decision.scale - 1) >= 1e-3) change_basis(scene, {.scale = decision.scale});
    try {
        bind_through_pivots(scene, rig, warnings);
    } catch (const Failure& failure) {
        Diagnostic fault = failure.diagnostic();
        if (!decision.doubt.empty()) fault.message += ", and " + decision.doubt;
        throw Failure(std::move(fault));
    }
}

void retarget_all(Scene& scene, const SkeletonPair& both, const RetargetPlan& plan, Warnings& warnings) {
    std::vector<std::uint32_t> nodes(scene.nodes.size(), none);
    for (std::uint32_t node = 0; node < both.model.size(); ++node) {
        if (both.pairs.sources[node] != none) nodes[both.pairs.sources[node]] = node;
    }
    const std::vector<std::uint32_t> morphs = match_morphs(scene, both.rig);
    warn_of_lost_morphs(scene, morphs, warnings);
    parallel_tasks(scene.clips.size(), [&](std::size_t i) {
        scene.clips[i].tracks = retarget_clip(both, plan, scene.clips[i]);
        bind_weights_and_visibility(scene.clips[i], both.rig, nodes, morphs);
    });
}

}  // namespace

JointMatch fit_clips(Scene& scene, const Rig& rig, const JointMap& map, Warnings& warnings) {
    const SkeletonPair both{scene, rig, pair_joints(scene, rig, map, warnings)};
    const Decision decision = decide(both);
    JointMatch match = describe_match(both, decision);
    std::vector<std::vector<SceneTransform>> roots = trace_roots(both, decision);
    // Humanoids are expected to differ in their fingers and accessories.
    if (match.method == Method::by_name) {
        warn_of_names({match.unused.begin(), match.unused.end()},
                      "the skeleton lacks these joints, so their motion is dropped", warnings);
    }
    bind_curves(scene, rig, both.pairs.sources, warnings);
    if (decision.plan) {
        retarget_all(scene, both, *decision.plan, warnings);
        scene.nodes = rig.nodes;
        scene.morphs = rig.morphs;
    } else {
        copy_tracks(scene, rig, both.pairs, decision, warnings);
    }
    for (std::size_t i = 0; i < roots.size(); ++i) scene.clips[i].source_root = std::move(roots[i]);
    return match;
}

}  // namespace kiln::offline
