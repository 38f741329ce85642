// Nothing is known of a creature's anatomy, so its two rest poses have to stand for each other.
#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "retarget/plan.hpp"
#include "shared/names.hpp"

namespace kiln::offline {
namespace {

/// A paired node of the model, and its nearest paired ancestor.
struct PairedBone {
    std::uint32_t from, to;
    glm::dvec3 offset, source_offset;
};

/// Leaves out what the clips move about, such as the body under a root.
std::vector<PairedBone> paired_bones(const SkeletonPair& both, const std::vector<std::uint32_t>& anchors) {
    const std::vector<std::uint32_t>& sources = both.pairs.sources;
    std::vector<PairedBone> bones;
    for (std::uint32_t node = 0; node < sources.size(); ++node) {
        const std::uint32_t anchor = anchors[node];
        if (sources[node] == none || anchor == none || both.motions[sources[node]].slides) continue;
        if (!both.source.is_within(sources[node], sources[anchor])) continue;
        bones.push_back(
            {anchor, node, both.model.offset(anchor, node), both.source.offset(sources[anchor], sources[node])});
    }
    return bones;
}

/// Compares the bones in the lower half of the model, which are its legs if it has any.
double size_ratio(const Figure& model, const std::vector<PairedBone>& bones, const glm::dvec3& up) {
    const auto height = [&](const PairedBone& bone) { return glm::dot(model.position(bone.to), up); };
    if (bones.empty()) return 1;
    const auto [lowest, highest] = std::ranges::minmax(bones, {}, height);
    double own = 0, theirs = 0;
    for (const PairedBone& bone : bones) {
        if (2 * height(bone) > height(lowest) + height(highest)) continue;
        own += glm::length(bone.offset);
        theirs += glm::length(bone.source_offset);
    }
    return std::isnormal(own / theirs) ? own / theirs : 1;
}

glm::dquat best_facing(const std::vector<PairedBone>& bones, const BodyAxes& axes) {
    glm::dquat best = no_turn;
    double most = -HUGE_VAL;
    for (int i = 0; i < 4; ++i) {
        const glm::dquat turn = axes.quarter_turns(i);
        double agreement = 0;
        for (const PairedBone& bone : bones)
            agreement += glm::dot(direction_of(bone.offset), turn * direction_of(bone.source_offset));
        // An upright chain faces nowhere, and is not turned for the sake of rounding.
        if (agreement <= most + 0.1) continue;
        most = agreement;
        best = turn;
    }
    return best;
}

/// Points each joint that has one bone as its source does.
void aim_bones(const Figure& model, const std::vector<PairedBone>& bones, RetargetPlan& plan) {
    std::vector<std::vector<const PairedBone*>> own(model.size());
    for (const PairedBone& bone : bones) own[bone.from].push_back(&bone);
    for (std::uint32_t node = 0; node < model.size(); ++node) {
        glm::dquat turn = model.carried(node, model.parent(node), plan.stance).turn;
        if (own[node].size() == 1)
            turn = swing_between(turn * own[node][0]->offset, plan.facing * own[node][0]->source_offset) * turn;
        plan.stance[node].turn = turn;
    }
}

}  // namespace

RetargetPlan plan_creature(const SkeletonPair& skeletons, bool same_axes) {
    const Figure &source = skeletons.source, &model = skeletons.model;
    const std::vector<std::uint32_t>& sources = skeletons.pairs.sources;
    std::vector<std::uint32_t> anchors(model.size(), none);
    std::vector<bool> is_paired(source.size(), false);
    for (std::uint32_t node = 0; node < model.size(); ++node) {
        const std::uint32_t parent = model.parent(node);
        if (parent != none) anchors[node] = sources[parent] != none ? parent : anchors[parent];
        if (sources[node] != none) is_paired[sources[node]] = true;
    }
    const std::vector<PairedBone> bones = paired_bones(skeletons, anchors);
    const BodyAxes axes = BodyAxes::of(skeletons.rig.space);

    // An armature is none: its axes are those of its exporter.
    std::vector<bool> is_joint = skeletons.rig.skins;
    for (const PairedBone& bone : bones) {
        const glm::dvec3 own = glm::transpose(model.axes(bone.from)) * direction_of(bone.offset);
        const glm::dvec3 theirs = glm::transpose(source.axes(sources[bone.from])) * direction_of(bone.source_offset);
        if (glm::dot(own, theirs) > format::min_bone_cosine) is_joint[bone.from] = true;
    }

    RetargetPlan plan;
    plan.scale = size_ratio(model, bones, axes.up);
    plan.source_stance.resize(source.size());
    plan.stance.resize(model.size());
    if (!same_axes) {
        plan.facing = best_facing(bones, axes);
        aim_bones(model, bones, plan);
    }
    for (std::uint32_t node = 0; node < model.size(); ++node) {
        Drive& drive = plan.others.emplace_back(Drive{node, model.parent(node)});
        if (sources[node] == none) continue;
        drive.kind = Drive::Kind::turned;
        drive.first = sources[node];
        drive.resizes = true;
        drive.reason = skeletons.pairs.mapped[node] ? "map" : "name";
        for (std::uint32_t at = drive.first; at != none && (at == drive.first || !is_paired[at]);
             at = source.parent(at))
            if (at == drive.first || skeletons.motions[at].slides) drive.slides.push_back(at);
        // Joints with the same axes mean the same where those axes agree, however the two files rest.
        const glm::dmat3 onto = model.axes(node) * glm::transpose(source.axes(drive.first));
        if (same_axes && is_joint[node] && glm::determinant(onto) > 0)
            plan.source_stance[drive.first].turn = glm::quat_cast(onto);
    }
    return plan;
}

}  // namespace kiln::offline
