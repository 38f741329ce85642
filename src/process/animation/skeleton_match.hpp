#pragma once

#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// How a node of the rig follows the clip's file.
struct NodeLink {
    std::uint32_t source = none;
    std::uint32_t anchor = none;  ///< Its nearest ancestor that has a source.
    glm::dmat4 gap{1};            ///< The rest transforms of the nodes between the two.
    double scale = 1;             ///< How much larger its own space is than its source's.
};

struct SkeletonMatch {
    std::vector<std::uint32_t> nodes;   ///< For each of the scene's, the rig's or none.
    std::vector<std::uint32_t> morphs;  ///< Likewise.
    std::vector<NodeLink> links;        ///< For each of the rig's nodes.

    double anchor_scale(const NodeLink& link) const { return link.anchor == none ? 1 : links[link.anchor].scale; }
};

/// Warns about what differs, and throws if the scene's clips do not fit the rig at all.
SkeletonMatch match_skeletons(const Scene& scene, const Rig& rig, Warnings& warnings);

/// Returns, for each of the scene's nodes, the rig's node of that name, or none.
std::vector<std::uint32_t> match_nodes(const Scene& scene, const Rig& rig);

/// Returns, for each of the scene's morphs, the rig's or none.
std::vector<std::uint32_t> match_morphs(const Scene& scene, const Rig& rig);
/// Returns the number of morphs that the clips move and the rig lacks.
std::size_t warn_of_lost_morphs(const Scene& scene, const std::vector<std::uint32_t>& morphs, Warnings& warnings);
/// Lists the first few names after `what`, if there are any.
void warn_of_names(const std::vector<std::string_view>& names, std::string_view what, Warnings& warnings);

/// Restates those two kinds of track for the rig. `nodes` and `morphs` are as in a SkeletonMatch.
void bind_weights_and_visibility(RawClip& clip, const Rig& rig, const std::vector<std::uint32_t>& nodes,
                                 const std::vector<std::uint32_t>& morphs);

}  // namespace kiln::offline
