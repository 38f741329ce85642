#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>
#include <map>
#include <set>

#include "process/clips.hpp"
#include "process/pivots.hpp"
#include "scene/pivots.hpp"
#include "shared/names.hpp"

namespace kiln::offline {
namespace {

/// The rig as a file without pivots would have it. `offsets` gets each node's geometric transform, which the old
/// converters make part of the node's own space.
Rig without_pivots(const Rig& rig, std::map<std::uint32_t, SceneTransform>& offsets) {
    Rig plain = rig;
    for (std::uint32_t i = 0; i < rig.nodes.size(); ++i) {
        if (!pivot_of(rig.nodes[i].name).stage.empty()) {
            plain.nodes[i].rest = {};
            continue;
        }
        glm::dmat4 local = to_precise_matrix(rig.nodes[i].rest), offset(1);
        for (std::uint32_t above = rig.nodes[i].parent; above != none; above = rig.nodes[above].parent) {
            const Pivot pivot = pivot_of(rig.nodes[above].name);
            if (pivot.stage.empty() || pivot.node != rig.nodes[i].name) break;
            glm::dmat4& product = pivot.stage.starts_with("Geometric") ? offset : local;
            product = to_precise_matrix(rig.nodes[above].rest) * product;
            plain.nodes[i].rest = decompose(local);
        }
        if (offset != glm::dmat4(1)) offsets[i] = decompose(offset);
    }
    return plain;
}

/// A .mesh of ours numbers the nodes that share a name, as in "Wheel#2", and has a root that is none of the source's.
void restore_shared_names(std::vector<SceneNode>& nodes) {
    std::set<std::string> earlier;
    for (SceneNode& node : nodes) {
        const std::size_t mark = node.name.find_last_not_of("0123456789");
        if (mark != std::string::npos && node.name[mark] == '#' && earlier.contains(node.name.substr(0, mark))) {
            node.name.resize(mark);
        }
        earlier.insert(node.name);
    }
    if (std::ranges::count(nodes, "RootNode", &SceneNode::name) > 1 && nodes[0].name == "RootNode")
        nodes[0].name += '$';
}

/// Our FBX importer moves a unit scale on the roots, such as Blender's 100, into the lengths below them. The old
/// converters do not, and their bind poses expect it back.
void restore_root_scales(Scene& scene, const Rig& rig, std::span<const std::uint32_t> places) {
    std::vector<float> factors(scene.nodes.size(), 1);
    for (std::size_t i = 0; i < factors.size(); ++i) {
        const SceneNode& node = scene.nodes[i];
        if (node.parent != none) factors[i] = factors[node.parent];
        if (node.parent != none || places[i] == none) continue;
        const glm::vec3 ratios = rig.nodes[places[i]].rest.scale / node.rest.scale;
        const float ratio = std::cbrt(std::abs(ratios.x * ratios.y * ratios.z));
        if (std::isnormal(ratio) && format::is_unit_mismatch(ratio)) factors[i] = ratio;
    }
    const auto restore = [&](std::size_t node, SceneTransform& local) {
        scene.nodes[node].parent == none ? local.scale *= factors[node] : local.translation /= factors[node];
    };
    for (std::size_t i = 0; i < factors.size(); ++i) restore(i, scene.nodes[i].rest);
    for (RawClip& clip : scene.clips) {
        for (SampledTrack& track : clip.tracks) {
            for (SceneTransform& frame : track.frames) restore(track.node, frame);
        }
    }
}

}  // namespace

std::vector<SceneNode> nodes_without_pivots(const Rig& rig) {
    std::map<std::uint32_t, SceneTransform> offsets;
    return without_pivots(rig, offsets).nodes;
}

std::vector<std::uint32_t> match_names(const std::vector<SceneNode>& nodes, const std::vector<SceneNode>& others) {
    std::vector<format::Label> wanted, offered;
    for (const SceneNode& node : nodes) wanted.push_back({node.name});
    for (const SceneNode& node : others) offered.push_back({node.name});
    return format::match_labels(wanted, offered);
}

SceneTransform compose(const SceneTransform& outer, const SceneTransform& inner) {
    return decompose(to_precise_matrix(outer) * to_precise_matrix(inner));
}

SampledTrack& track_for(RawClip& clip, std::uint32_t node, const SceneTransform& still) {
    const auto at = std::ranges::lower_bound(clip.tracks, node, {}, &SampledTrack::node);
    if (at != clip.tracks.end() && at->node == node) return *at;
    return *clip.tracks.insert(at, SampledTrack{node, std::vector(clip.frame_count, still)});
}

void bind_through_pivots(Scene& scene, const Rig& rig, Warnings& warnings) {
    std::map<std::uint32_t, SceneTransform> offsets;
    Rig plain = without_pivots(rig, offsets);
    // A model that was cooked from a .mesh, or for one, still starts with that file's root.
    const bool has_classic_root = !rig.nodes.empty() && rig.nodes[0].helper;
    if (has_classic_root) restore_shared_names(plain.nodes);
    const std::vector<std::uint32_t> places = match_names(scene.nodes, plain.nodes);
    for (std::uint32_t i = 0; i < places.size() && rig.rests_at_bind; ++i) {
        if (places[i] == none) continue;
        SceneTransform& rest = scene.nodes[i].rest;
        for (RawClip& clip : scene.clips) track_for(clip, i, rest);
        // No bind pose has a zero scale, and the two skeletons' sizes are about to be compared.
        if (const glm::dmat4 matrix = to_precise_matrix(rest); invertible(matrix) != matrix) {
            rest = decompose(invertible(matrix));
        }
    }
    if (rig.rests_at_bind || has_classic_root) restore_root_scales(scene, plain, places);
    bind_clips(scene, plain, warnings);

    for (RawClip& clip : scene.clips) {
        for (std::uint32_t i = 0; i < rig.nodes.size(); ++i) {
            // These follow a node with a geometric transform, and undo that for its children.
            const Pivot pivot = pivot_of(rig.nodes[i].name);
            if (pivot.stage.starts_with("Geometric") && pivot.stage.ends_with("Inverse")) continue;
            if (plain.nodes[i].rest != rig.nodes[i].rest) track_for(clip, i, plain.nodes[i].rest);
        }
        for (const auto& [node, offset] : offsets) {
            for (SceneTransform& frame : track_for(clip, node, plain.nodes[node].rest).frames)
                frame = compose(frame, offset);
        }
    }
    scene.nodes = rig.nodes;
}

}  // namespace kiln::offline
