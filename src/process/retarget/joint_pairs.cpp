#include "retarget/joint_pairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "process/pivots.hpp"

namespace kiln::offline {
namespace {

std::uint32_t node_called(const std::string& name, const std::vector<SceneNode>& nodes) {
    return match_names({{name}}, nodes)[0];
}

std::string nearest_node(const std::string& name, const std::vector<SceneNode>& nodes) {
    std::vector<std::string_view> names;
    names.reserve(nodes.size());
    for (const SceneNode& node : nodes) names.push_back(node.name);
    return names.empty() ? "" : fmt::format("the nearest name there is \"{}\"", nearest_word(name, names).word);
}

}  // namespace

JointPairs pair_joints(Scene& scene, const Rig& rig, const JointMap& map, Warnings& warnings) {
    JointPairs pairs{match_names(rig.nodes, scene.nodes), std::vector<bool>(rig.nodes.size(), false)};
    for (const auto& [from, to] : map) {
        const std::uint32_t source = node_called(from, scene.nodes);
        const std::uint32_t node = to.empty() ? none : node_called(to, rig.nodes);
        if (node == none && !to.empty()) {
            throw Failure({Code::name_missing, fmt::format("the joint map names \"{}\", which the skeleton lacks", to),
                           nearest_node(to, rig.nodes)});
        }
        // One map may serve the clips of several libraries.
        if (source == none) {
            warnings.add({Code::joints_unmatched,
                          fmt::format("the joint map names \"{}\", which this file lacks", from),
                          nearest_node(from, scene.nodes)});
        } else if (node == none) {
            for (RawClip& clip : scene.clips)
                std::erase_if(clip.tracks, [&](const SampledTrack& track) { return track.node == source; });
        } else if (pairs.mapped[node]) {
            throw Failure({Code::skeleton_mismatch,
                           fmt::format("the joint map has both \"{}\" and \"{}\" drive \"{}\"",
                                       scene.nodes[pairs.sources[node]].name, from, to),
                           "keep one of the two"});
        } else {
            for (std::size_t i = 0; i < pairs.sources.size(); ++i) {
                if (pairs.sources[i] == source && !pairs.mapped[i]) pairs.sources[i] = none;
            }
            pairs.sources[node] = source;
            pairs.mapped[node] = true;
        }
    }
    return pairs;
}

}  // namespace kiln::offline
