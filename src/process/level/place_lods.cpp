#include "level/place_lods.hpp"

#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>
#include <map>

#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// Equal but for the rounding of an exporter.
bool is_same_placement(const glm::dmat4& a, const glm::dmat4& b) {
    for (int i = 0; i < 4; ++i) {
        const double size = std::max(glm::length(glm::dvec3(a[i])), i == 3 ? glm::length(glm::dvec3(a[0])) / 100 : 0);
        if (glm::distance(a[i], b[i]) > (i == 3 ? 1e-6 : 1e-5) * size) return false;
    }
    return true;
}

/// Returns the matrix that `to` must follow to do what `from` does.
glm::dmat4 relative_to(const glm::dmat4& from, const glm::dmat4& to) {
    return is_same_placement(from, to) ? glm::dmat4(1) : glm::inverse(invertible(to)) * from;
}

Box placed_box(const Box& box, const glm::mat4& matrix) {
    Box placed;
    for (int i = 0; i < 8; ++i) placed.add(glm::vec3(matrix * glm::vec4(box.corner(i), 1)));
    return placed;
}

bool boxes_overlap(const Box& a, const Box& b) {
    const glm::vec3 margin(glm::distance(a.lower, a.upper) / 100);  // For flat things.
    return glm::all(glm::lessThanEqual(a.lower - margin, b.upper)) &&
           glm::all(glm::lessThanEqual(b.lower, a.upper + margin));
}

}  // namespace

LodPlacer::LodPlacer(const SceneOf<OrderedMesh>& scene, std::span<const RawClip> clips, Budget& budget)
    : scene_(scene), budget_(budget), matrices_(model_matrices(scene.nodes)), animated_(scene.nodes.size(), false) {
    for (const RawClip& clip : clips) {
        for (const SampledTrack& track : clip.tracks) {
            const glm::dmat4 rest = to_precise_matrix(scene.nodes[track.node].rest);
            const auto moves = [&](const SceneTransform& frame) {
                return !is_same_placement(rest, to_precise_matrix(frame));
            };
            if (!animated_[track.node]) animated_[track.node] = std::ranges::any_of(track.frames, moves);
        }
    }
}

/// A skinned mesh goes by one of its joints.
glm::dmat4 LodPlacer::rest_matrix(const RawInstance& instance) const {
    if (instance.skin.empty()) return matrices_[instance.node];
    const SkinJoint& joint = instance.skin[scene_.meshes[instance.mesh].skin_weights.influences[0].joint];
    return glm::dmat4(matrices_[joint.node]) * glm::dmat4(joint.inverse_bind);
}

float LodPlacer::scale_of(const RawInstance& instance) const {
    return largest_scale(stored(glm::mat4(rest_matrix(instance))));
}

/// Goes only as far up as the nodes' common ancestor, so that all copies of a set get the same bits.
glm::dmat4 LodPlacer::between_nodes(std::uint32_t from, std::uint32_t to) {
    glm::dmat4 from_matrix(1), to_matrix(1);
    while (from != to) {
        budget_.spend(1);
        const bool from_is_lower = to == none || (from != none && from > to);
        std::uint32_t& node = from_is_lower ? from : to;
        glm::dmat4& matrix = from_is_lower ? from_matrix : to_matrix;
        matrix = to_precise_matrix(scene_.nodes[node].rest) * matrix;
        node = scene_.nodes[node].parent;
    }
    return relative_to(from_matrix, to_matrix);
}

glm::dmat4 LodPlacer::between(const RawInstance& part, const RawInstance& host) {
    if (part.skin.empty() && host.skin.empty()) return between_nodes(part.node, host.node);
    if (!part.skin.empty()) {
        // Through a joint of both, since the rest pose need not be the one that they were bound in.
        const SkinJoint& joint = part.skin[scene_.meshes[part.mesh].skin_weights.influences[0].joint];
        budget_.spend(host.skin.size());
        const auto shared = std::ranges::find(host.skin, joint.node, &SkinJoint::node);
        if (shared != host.skin.end()) return relative_to(joint.inverse_bind, shared->inverse_bind);
    }
    return relative_to(rest_matrix(part), rest_matrix(host));
}

bool LodPlacer::has_moving_parts(const LodSet::Level& level) {
    if (level.instances.size() < 2) return false;
    for (const std::uint32_t instance : level.instances) {
        for (std::uint32_t node = scene_.instances[instance].node; node != level.node;
             node = scene_.nodes[node].parent) {
            budget_.spend(1);
            if (animated_[node]) return true;
        }
    }
    return false;
}

/// Artists often lay named levels out in a row. A level that lies clear of the finest, and would not if their nodes
/// were in one place, is moved there.
void LodPlacer::bring_together(const LodSet& set, std::span<LodPart> parts) {
    std::vector<Box> boxes(set.levels.size());
    for (const LodPart& part : parts)
        boxes[part.level].add(placed_box(scene_.meshes[part.mesh].mesh.bounds(), part.matrix));
    const std::uint32_t host = scene_.instances[set.levels[0].instances[0]].node;
    for (LodPart& part : parts) {
        const Box& box = boxes[part.level];
        if (boxes_overlap(boxes[0], box)) continue;
        const glm::vec3 shift(between_nodes(set.levels[0].node, host)[3] -
                              between_nodes(set.levels[part.level].node, host)[3]);
        if (boxes_overlap(boxes[0], {box.lower + shift, box.upper + shift})) part.matrix[3] += glm::vec4(shift, 0);
    }
}

std::vector<SkinJoint> LodPlacer::place(const LodSet& set, std::span<LodPart> parts) {
    std::vector<const RawInstance*> instances;
    bool skinned = false;
    for (const LodSet::Level& level : set.levels) {
        for (const std::uint32_t instance : level.instances) {
            instances.push_back(&scene_.instances[instance]);
            skinned = skinned || !instances.back()->skin.empty();
        }
        skinned = skinned || has_moving_parts(level);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i].matrix = between(*instances[i], *instances[0]);
    if (!skinned) {
        if (set.by_name) bring_together(set, parts);
        return {};
    }

    std::vector<SkinJoint> skin;
    std::map<std::uint32_t, std::uint32_t> first_at_node;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i].matrix = invertible(parts[i].matrix);
        const glm::dmat4 back = glm::inverse(glm::dmat4(parts[i].matrix));
        const std::vector<SkinJoint> own_node{{instances[i]->node}};
        for (const SkinJoint& joint : instances[i]->skin.empty() ? own_node : instances[i]->skin) {
            SkinJoint moved{joint.node, glm::dmat4(joint.inverse_bind) * back};
            // With equal bits, the levels share their entries of the palette.
            const auto [first, is_new] = first_at_node.try_emplace(joint.node, static_cast<std::uint32_t>(skin.size()));
            if (!is_new && is_same_placement(moved.inverse_bind, skin[first->second].inverse_bind))
                moved = skin[first->second];
            parts[i].joints.push_back(static_cast<std::uint32_t>(skin.size()));
            skin.push_back(moved);
        }
    }
    return skin;
}

}  // namespace kiln::offline
