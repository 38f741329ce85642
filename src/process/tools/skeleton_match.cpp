#include "tools/skeleton_match.hpp"

#include <fmt/format.h>

#include <glm/matrix.hpp>

#include "format/names.hpp"

namespace kiln::offline {
namespace {

static_assert(format::unmatched == none);

std::vector<format::Label> labels_of(const std::vector<Node>& nodes) {
    std::vector<format::Label> labels;
    labels.reserve(nodes.size());
    for (const Node& node : nodes) labels.push_back({node.name});
    return labels;
}

std::vector<format::Label> labels_of(const std::vector<Morph>& morphs, const std::vector<Node>& nodes) {
    std::vector<format::Label> labels;
    labels.reserve(morphs.size());
    for (const Morph& morph : morphs) labels.push_back({morph.name, nodes[morph.node].name});
    return labels;
}

double scale_of(const glm::dmat4& matrix) {
    const double scale = std::cbrt(std::abs(glm::determinant(matrix)));
    return scale > 0 ? scale : 1;
}

void link_nodes(const Scene& scene, const Rig& rig, SkeletonMatch& match) {
    std::vector<glm::dmat4> source_gaps(scene.nodes.size(), glm::dmat4(1));
    for (std::uint32_t i = 0; i < match.nodes.size(); ++i) {
        if (match.nodes[i] != none) match.links[match.nodes[i]].source = i;
        const std::uint32_t parent = scene.nodes[i].parent;
        if (parent == none || match.nodes[parent] != none) continue;
        source_gaps[i] = source_gaps[parent] * to_precise_matrix(scene.nodes[parent].rest);
    }
    for (std::size_t i = 0; i < match.links.size(); ++i) {
        NodeLink& link = match.links[i];
        link.anchor = rig.nodes[i].parent;
        if (link.anchor != none && match.links[link.anchor].source == none) {
            link.gap = match.links[link.anchor].gap * to_precise_matrix(rig.nodes[link.anchor].rest);
            link.anchor = match.links[link.anchor].anchor;
        }
        if (link.source == none) continue;
        link.scale = match.anchor_scale(link) * scale_of(link.gap) / scale_of(source_gaps[link.source]);
    }
}

void warn_about(const std::vector<std::string_view>& names, std::string_view what, Warnings& warnings) {
    if (names.empty()) return;
    constexpr std::size_t most = 12;
    const std::size_t shown = std::min(most, names.size());
    warnings.add({Code::joints_unmatched,
                  fmt::format("{}: {}{}", what, fmt::join(std::span(names).first(shown), ", "),
                              shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : ""),
                  "names are matched exactly, then without a namespace such as mixamorig:"});
}

void check_names(const Scene& scene, const Rig& rig, const SkeletonMatch& match, Warnings& warnings) {
    std::vector<bool> tracked(scene.nodes.size()), weighted(scene.morphs.size()), passed_on(scene.nodes.size());
    for (const Clip& clip : scene.clips) {
        for (const Track& track : clip.tracks) tracked[track.node] = true;
        for (const WeightTrack& track : clip.weight_tracks) weighted[track.morph] = true;
    }
    std::vector<std::string_view> lost, lost_morphs, idle;
    std::size_t matched = 0;
    for (std::size_t i = scene.nodes.size(); i-- > 0;) {
        const bool found = match.nodes[i] != none;
        if (scene.nodes[i].parent != none && (found || passed_on[i])) passed_on[scene.nodes[i].parent] = true;
        if (tracked[i] && found) ++matched;
        if (tracked[i] && !found && !passed_on[i] && !scene.nodes[i].helper) lost.push_back(scene.nodes[i].name);
    }
    std::reverse(lost.begin(), lost.end());
    for (std::size_t i = 0; i < weighted.size(); ++i) {
        if (weighted[i] && match.morphs[i] == none) lost_morphs.push_back(scene.morphs[i].name);
    }
    const bool has_tracks = std::ranges::count(tracked, true) != 0;
    for (std::size_t i = 0; i < rig.nodes.size() && has_tracks; ++i) {
        if (rig.skins[i] && match.links[i].source == none) idle.push_back(rig.nodes[i].name);
    }
    warn_about(lost, "the skeleton lacks these joints, so their motion is dropped", warnings);
    warn_about(lost_morphs, "the model lacks these blend shapes, so their weights are dropped", warnings);
    warn_about(idle, "the clip's file lacks these joints, so they keep their rest pose", warnings);

    const auto weights = static_cast<std::size_t>(std::ranges::count(weighted, true));
    if (has_tracks ? matched == 0 || format::too_few_match(matched, matched + lost.size(), rig.nodes.size())
                   : format::too_few_match(weights - lost_morphs.size(), weights, rig.morphs.size())) {
        throw Failure({Code::skeleton_mismatch, "the skeleton lacks most of what this file's clips move",
                       "give --skeleton the model that they were made for"});
    }
}

void check_lengths(const Scene& scene, const Rig& rig, const SkeletonMatch& match, Warnings& warnings) {
    const std::vector<glm::mat4> ours = model_matrices(scene.nodes);
    const std::vector<glm::mat4> theirs = model_matrices(rig.nodes);
    // Hips under a root are wherever the clip's file left them; that distance is no bone.
    std::vector<bool> slides(scene.nodes.size(), false);
    for (const Clip& clip : scene.clips) {
        for (const Track& track : clip.tracks) {
            const glm::vec3& first = track.frames[0].translation;
            slides[track.node] = slides[track.node] || std::ranges::any_of(track.frames, [&](const Transform& frame) {
                                     return glm::distance(frame.translation, first) > 0.01F * glm::length(first);
                                 });
        }
    }
    std::vector<double> ratios;
    std::vector<std::pair<double, std::size_t>> differing;
    for (std::size_t i = 0; i < rig.nodes.size(); ++i) {
        const NodeLink& link = match.links[i];
        if (link.source == none || link.anchor == none) continue;
        const double own = glm::distance(ours[link.source][3], ours[match.links[link.anchor].source][3]);
        const double wanted = glm::distance(theirs[i][3], theirs[link.anchor][3]);
        if (own == 0 || wanted <= 1e-4 * rig.size) continue;
        ratios.push_back(own / wanted);
        if (std::abs(own / wanted - 1) > 0.02 && !slides[link.source]) differing.emplace_back(own / wanted, i);
    }
    if (ratios.empty()) return;
    std::ranges::sort(ratios);
    if (const double median = ratios[ratios.size() / 2]; format::grossly_differs(median)) {
        throw Failure({Code::skeleton_mismatch,
                       fmt::format("its bones are {:.4g} times as long as the skeleton's", median),
                       fmt::format("cook both with the same --units, --source-units and --scale; if this file's own "
                                   "unit is wrong, multiply --scale by {:.4g}",
                                   1 / median)});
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

SkeletonMatch match_skeletons(const Scene& scene, const Rig& rig, Warnings& warnings) {
    SkeletonMatch match{format::match_labels(labels_of(scene.nodes), labels_of(rig.nodes)),
                        format::match_labels(labels_of(scene.morphs, scene.nodes), labels_of(rig.morphs, rig.nodes)),
                        std::vector<NodeLink>(rig.nodes.size())};
    link_nodes(scene, rig, match);
    check_names(scene, rig, match, warnings);
    check_lengths(scene, rig, match, warnings);
    return match;
}

}  // namespace kiln::offline
