#include "retarget/compare_bones.hpp"

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "process/pivots.hpp"
#include "shared/names.hpp"

namespace kiln::offline {

namespace {

BoneComparison compare_some_bones(const SkeletonPair& skeletons, const std::vector<bool>& counts, bool only_rigid) {
    const std::vector<SceneNode> nodes = nodes_without_pivots(skeletons.rig);
    const Figure &source = skeletons.source, model(nodes);
    const std::vector<std::uint32_t>& sources = skeletons.pairs.sources;
    std::vector<bool> resized(source.size(), false);
    for (std::uint32_t node = 0; node < source.size(); ++node)
        resized[node] =
            skeletons.motions[node].resized || (source.parent(node) != none && resized[source.parent(node)]);

    std::vector<std::pair<glm::dvec3, glm::dvec3>> bones;  // The model's, then the source's.
    std::vector<double> ratios;
    std::vector<std::uint32_t> anchors(model.size(), none);
    for (std::uint32_t node = 0; node < model.size(); ++node) {
        const std::uint32_t parent = model.parent(node);
        if (parent == none) continue;
        const std::uint32_t anchor = anchors[node] = sources[parent] != none ? parent : anchors[parent];
        if (anchor == none || sources[node] == none || !counts[node] || !counts[anchor]) continue;
        if (only_rigid && (skeletons.motions[sources[node]].slides || resized[sources[anchor]])) continue;
        const auto& [own, theirs] = bones.emplace_back(
            glm::transpose(model.axes(anchor)) * model.offset(anchor, node),
            glm::transpose(source.axes(sources[anchor])) * source.offset(sources[anchor], sources[node]));
        const double ratio = glm::length(own) / glm::length(theirs);
        if (std::isnormal(ratio) && glm::length(own) > 1e-4 * skeletons.rig.size) ratios.push_back(ratio);
    }
    BoneComparison result{ratios.size()};
    if (ratios.empty()) return result;
    std::ranges::sort(ratios);
    result.scale = ratios[ratios.size() / 2];
    for (const auto& [own, theirs] : bones) {
        if (glm::distance(own, theirs * result.scale) <= 0.02 * glm::length(own) + 1e-4 * skeletons.rig.size) continue;
        ++result.differing;
        if (glm::dot(direction_of(own), direction_of(theirs)) < format::min_bone_cosine) ++result.misaligned;
    }
    return result;
}

}  // namespace

BoneComparison compare_bones(const SkeletonPair& skeletons, const std::vector<bool>& counts, std::size_t least) {
    const BoneComparison rigid = compare_some_bones(skeletons, counts, true);
    return rigid.count >= least ? rigid : compare_some_bones(skeletons, counts, false);
}

}  // namespace kiln::offline
