#include "animation/skeleton_match.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <glm/matrix.hpp>
#include <set>

#include "shared/names.hpp"

namespace kiln::offline {
namespace {

static_assert(format::unmatched == none);

std::vector<format::Label> labels_of(const std::vector<SceneNode>& nodes) {
    std::vector<format::Label> labels;
    labels.reserve(nodes.size());
    for (const SceneNode& node : nodes) labels.push_back({node.name});
    return labels;
}

std::vector<format::Label> labels_of(const std::vector<SceneMorph>& morphs, const std::vector<SceneNode>& nodes) {
    std::vector<format::Label> labels;
    labels.reserve(morphs.size());
    for (const SceneMorph& morph : morphs) labels.push_back({morph.name, nodes[morph.node].name});
    return labels;
}

/// What all of a file's clips do with one node.
struct Use {
    std::size_t moved_by = 0;  ///< How many of them move it.
    bool slides = false;
    bool resized = false;
};

bool differ(const glm::vec3& a, const glm::vec3& b, float share) {
    return glm::distance(a, b) > share * glm::length(b);
}

bool differ(const glm::quat& a, const glm::quat& b) {
    return std::min(glm::length(a - b), glm::length(a + b)) > 1e-4F;
}

std::vector<Use> uses_of(const Scene& scene) {
    std::vector<Use> uses(scene.nodes.size());
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) {
            const SceneTransform& first = track.frames[0];
            bool slides = false, turns = false;
            Use& use = uses[track.node];
            for (const SceneTransform& frame : track.frames) {
                slides |= differ(frame.translation, first.translation, 0.01F);
                turns |= differ(frame.rotation, first.rotation);
                use.resized |= differ(frame.scale, scene.nodes[track.node].rest.scale, 1e-3F);
            }
            use.slides |= slides;
            use.moved_by += slides || turns ? 1 : 0;
        }
    }
    return uses;
}

/// Both files may have an "Armature", and yet only one has had its turn and scale applied to the bones. Two such nodes
/// are different spaces of one name, and the joints below are placed as if they did not match.
void pass_over_armatures(const Scene& scene, const Rig& rig, const std::vector<Use>& uses, SkeletonMatch& match) {
    std::vector<bool> above_all(rig.nodes.size());
    for (std::size_t i = 0; i < rig.nodes.size(); ++i) {
        above_all[i] = rig.vertex_bounds[i].empty() && (rig.nodes[i].parent == none || above_all[rig.nodes[i].parent]);
    }
    std::vector<bool> carries(scene.nodes.size(), false);
    for (std::size_t i = scene.nodes.size(); i-- > 0;) {
        std::uint32_t& node = match.nodes[i];
        if (scene.nodes[i].parent != none && (node != none || carries[i])) carries[scene.nodes[i].parent] = true;
        if (node == none || !carries[i] || !above_all[node] || uses[i].resized) continue;
        const SceneTransform& ours = scene.nodes[i].rest;
        const SceneTransform& theirs = rig.nodes[node].rest;
        // A track of its own gives it the clip's turn, but no track can make up for another unit below it.
        const bool turned = differ(ours.rotation, theirs.rotation) && uses[i].moved_by != scene.clips.size();
        if (turned || differ(ours.scale, theirs.scale, 1e-3F)) node = none;
    }
}

/// A helper undoes its parent's scale, which the other file does in the children themselves. It is no change of unit.
double unit_of(const SceneNode& node) {
    const glm::dvec3 scale = node.rest.scale;
    const double mean = std::cbrt(std::abs(scale.x * scale.y * scale.z));
    return mean > 0 && !node.helper ? mean : 1;
}

void link_nodes(const Scene& scene, const Rig& rig, const std::vector<Use>& uses, SkeletonMatch& match) {
    std::vector<double> source_units(scene.nodes.size(), 1), units(rig.nodes.size(), 1);  // Of the gaps.
    for (std::uint32_t i = 0; i < match.nodes.size(); ++i) {
        if (match.nodes[i] != none) match.links[match.nodes[i]].source = i;
        const std::uint32_t parent = scene.nodes[i].parent;
        if (parent == none || match.nodes[parent] != none) continue;
        source_units[i] = source_units[parent] * unit_of(scene.nodes[parent]);
    }
    for (std::size_t i = 0; i < match.links.size(); ++i) {
        NodeLink& link = match.links[i];
        link.anchor = rig.nodes[i].parent;
        if (link.anchor != none && match.links[link.anchor].source == none) {
            units[i] = units[link.anchor] * unit_of(rig.nodes[link.anchor]);
            link.gap = match.links[link.anchor].gap * to_precise_matrix(rig.nodes[link.anchor].rest);
            link.anchor = match.links[link.anchor].anchor;
        }
        if (link.source == none) continue;
        link.scale = match.anchor_scale(link) * units[i] / source_units[link.source];
        // A converter that drops an armature leaves its scale on the topmost joint.
        const double own = unit_of(rig.nodes[i]) / unit_of(scene.nodes[link.source]);
        if (link.anchor == none && !uses[link.source].resized && format::is_unit_mismatch(own)) link.scale *= own;
    }
}

void check_names(const Scene& scene, const Rig& rig, const SkeletonMatch& match, Warnings& warnings) {
    std::vector<bool> tracked(scene.nodes.size()), weighted(scene.morphs.size()), passed_on(scene.nodes.size());
    for (const RawClip& clip : scene.clips) {
        for (const SampledTrack& track : clip.tracks) tracked[track.node] = true;
        for (const SampledWeights& track : clip.weight_tracks) weighted[track.morph] = true;
    }
    std::vector<std::string_view> lost, idle;
    std::size_t matched = 0;
    for (std::size_t i = scene.nodes.size(); i-- > 0;) {
        const bool found = match.nodes[i] != none;
        if (scene.nodes[i].parent != none && (found || passed_on[i])) passed_on[scene.nodes[i].parent] = true;
        if (tracked[i] && found) ++matched;
        if (tracked[i] && !found && !passed_on[i] && !scene.nodes[i].helper) lost.push_back(scene.nodes[i].name);
    }
    std::reverse(lost.begin(), lost.end());
    const bool has_tracks = std::ranges::count(tracked, true) != 0;
    for (std::size_t i = 0; i < rig.nodes.size() && has_tracks; ++i) {
        if (rig.skins[i] && match.links[i].source == none) idle.push_back(rig.nodes[i].name);
    }
    warn_of_names(lost, "the skeleton lacks these joints, so their motion is dropped", warnings);
    const std::size_t lost_morphs = warn_of_lost_morphs(scene, match.morphs, warnings);
    std::set<std::string_view> lost_toggles;
    for (const RawClip& clip : scene.clips) {
        for (const KeyedVisibility& track : clip.visibility_tracks) {
            if (match.nodes[track.node] == none && !passed_on[track.node])
                lost_toggles.insert(scene.nodes[track.node].name);
        }
    }
    warn_of_names({lost_toggles.begin(), lost_toggles.end()},
                  "the model lacks these nodes, so their visibility is dropped", warnings);
    warn_of_names(idle, "the clip's file lacks these joints, so they keep their rest pose", warnings);

    const auto weights = static_cast<std::size_t>(std::ranges::count(weighted, true));
    if (has_tracks ? matched == 0 || format::too_few_match(matched, matched + lost.size(), rig.nodes.size())
                   : format::too_few_match(weights - lost_morphs, weights, rig.morphs.size())) {
        throw Failure({Code::skeleton_mismatch, "the skeleton lacks most of what this file's clips move",
                       "give --skeleton the model that they were made for, or pair the joints with --joint-map"});
    }
}

/// In the space of `from`, where neither a rest pose that is bent nor one that is scaled makes a difference.
glm::dvec3 offset(const glm::dmat4& from, const glm::dmat4& to) {
    return glm::inverse(glm::dmat3(from)) * glm::dvec3(to[3] - from[3]);
}

void check_bones(const Scene& scene, const Rig& rig, const std::vector<Use>& uses, const SkeletonMatch& match,
                 Warnings& warnings) {
    const std::vector<glm::mat4> ours = model_matrices(scene.nodes);
    const std::vector<glm::mat4> theirs = model_matrices(rig.nodes);
    std::vector<double> ratios;
    std::vector<std::pair<double, std::size_t>> differing;
    std::size_t misaligned = 0;
    for (std::size_t i = 0; i < rig.nodes.size(); ++i) {
        const NodeLink& link = match.links[i];
        if (link.source == none || link.anchor == none) continue;
        if (glm::distance(theirs[i][3], theirs[link.anchor][3]) <= 1e-4 * rig.size) continue;
        const glm::dvec3 own = offset(ours[match.links[link.anchor].source], ours[link.source]);
        const glm::dvec3 wanted = offset(theirs[link.anchor], theirs[i]);
        const double ratio = glm::length(own) / match.anchor_scale(link) / glm::length(wanted);
        if (!std::isnormal(ratio)) continue;
        ratios.push_back(ratio);
        // Hips under a root are wherever the clip's file left them; that distance is no bone.
        if (uses[link.source].slides) continue;
        if (std::abs(ratio - 1) > 0.02) differing.emplace_back(ratio, i);
        if (glm::dot(glm::normalize(own), glm::normalize(wanted)) < format::min_bone_cosine) ++misaligned;
    }
    if (ratios.empty()) return;
    std::ranges::sort(ratios);
    if (const double median = ratios[ratios.size() / 2]; format::is_unit_mismatch(median)) {
        throw Failure({Code::skeleton_mismatch,
                       fmt::format("its bones are {:.4g} times as long as the skeleton's", median),
                       fmt::format("cook both with the same --units, --source-units and --scale; if this file's own "
                                   "unit is wrong, multiply --scale by {:.4g}",
                                   1 / median)});
    }
    if (format::has_other_axes(misaligned, ratios.size())) {
        throw Failure({Code::skeleton_mismatch,
                       fmt::format("{} of its {} bones lie along other axes of their joints than the skeleton's",
                                   misaligned, ratios.size()),
                       "export both with the same bone axes, or pair a joint with --joint-map to have it retargeted"});
    }
    if (differing.empty()) return;
    const auto [ratio, node] =
        std::ranges::max(differing, {}, [](const auto& bone) { return std::abs(bone.first - 1); });
    warnings.add(
        {Code::bone_lengths,
         fmt::format("{} of {} bones differ in length from the skeleton's; that to \"{}\" is {:.3g} times as long",
                     differing.size(), ratios.size(), rig.nodes[node].name, ratio),
         "the model takes on the clip's proportions; export the clip with this character to avoid that"});
}

}  // namespace

void warn_of_names(const std::vector<std::string_view>& names, std::string_view what, Warnings& warnings) {
    if (names.empty()) return;
    constexpr std::size_t most = 12;
    const std::size_t shown = std::min(most, names.size());
    warnings.add({Code::joints_unmatched,
                  fmt::format("{}: {}{}", what, fmt::join(std::span(names).first(shown), ", "),
                              shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : ""),
                  "names are matched exactly, then without a namespace such as mixamorig:; --joint-map pairs others"});
}

std::vector<std::uint32_t> match_nodes(const Scene& scene, const Rig& rig) {
    return format::match_labels(labels_of(scene.nodes), labels_of(rig.nodes));
}

std::vector<std::uint32_t> match_morphs(const Scene& scene, const Rig& rig) {
    return format::match_labels(labels_of(scene.morphs, scene.nodes), labels_of(rig.morphs, rig.nodes));
}

std::size_t warn_of_lost_morphs(const Scene& scene, const std::vector<std::uint32_t>& morphs, Warnings& warnings) {
    std::set<std::uint32_t> lost;
    for (const RawClip& clip : scene.clips) {
        for (const SampledWeights& track : clip.weight_tracks) {
            if (morphs[track.morph] == none) lost.insert(track.morph);
        }
    }
    std::vector<std::string_view> names;
    names.reserve(lost.size());
    for (const std::uint32_t morph : lost) names.push_back(scene.morphs[morph].name);
    warn_of_names(names, "the model lacks these blend shapes, so their weights are dropped", warnings);
    return lost.size();
}

SkeletonMatch match_skeletons(const Scene& scene, const Rig& rig, Warnings& warnings) {
    SkeletonMatch match{match_nodes(scene, rig), match_morphs(scene, rig), std::vector<NodeLink>(rig.nodes.size())};
    const std::vector<Use> uses = uses_of(scene);
    pass_over_armatures(scene, rig, uses, match);
    link_nodes(scene, rig, uses, match);
    check_names(scene, rig, match, warnings);
    check_bones(scene, rig, uses, match, warnings);
    return match;
}

}  // namespace kiln::offline
