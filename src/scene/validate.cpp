#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <limits>

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"
#include "checker.hpp"
#include "scene/limits.hpp"
#include "scene/scene.hpp"
#include "scene/slots.hpp"

namespace kiln::offline {
namespace {

/// `is_bad` must be free of branches, so that the loop vectorises.
template <class T, class Predicate>
bool any_bad(std::span<const T> values, const Predicate& is_bad) {
    std::atomic<bool> found = false;
    parallel_blocks(values.size(), 4 * default_grain, [&](std::size_t begin, std::size_t end) {
        unsigned bad = 0;
        for (const T value : values.subspan(begin, end - begin)) bad |= static_cast<unsigned>(is_bad(value));
        if (bad != 0) found = true;
    });
    return found;
}

bool all_below(std::span<const std::uint32_t> indices, std::size_t count) {
    const auto limit = static_cast<std::uint32_t>(std::min<std::size_t>(count, none));
    return !any_bad(indices, [limit](std::uint32_t index) { return index >= limit; });
}

/// For any type that is made of floats alone.
template <class T>
bool all_finite(const T* values, std::size_t count) {
    const std::span floats(reinterpret_cast<const float*>(values), count * sizeof(T) / sizeof(float));
    return !any_bad(floats, [](float x) { return !(std::abs(x) <= std::numeric_limits<float>::max()); });
}

bool faces_are_whole(const RawMesh& mesh) {
    const Buffer<std::uint32_t>& starts = mesh.face_starts;
    if (starts.empty()) return mesh.corners.size() % 3 == 0;
    std::atomic<bool> too_short = false;
    parallel_for(starts.size() - 1, [&](std::size_t face) {
        if (starts[face + 1] < std::uint64_t{starts[face]} + 3) too_short.store(true, std::memory_order_relaxed);
    });
    return starts[0] == 0 && starts.back() == mesh.corners.size() && !too_short;
}

std::size_t smoothing_length(const RawMesh& mesh) {
    if (mesh.smoothing == Smoothing::hard_edges) return mesh.corners.size();
    return mesh.smoothing == Smoothing::flat || mesh.smoothing == Smoothing::smooth ? 0 : mesh.face_count();
}

/// Returns how many material slots the mesh needs.
std::size_t validate_mesh(const RawMesh& mesh, std::size_t node_count) {
    const Checker check("mesh", mesh.name);
    // Triangulating can triple the corners, each may become a vertex, and all must be numbered in 32 bits.
    if (mesh.corners.size() >= none / 8 || mesh.positions.size() >= none / 8) {
        throw Failure({Code::too_large, fmt::format("mesh \"{}\" has too many corners", mesh.name), "split it"});
    }
    check.length(faces_are_whole(mesh), "faces");
    check.indices(all_below(mesh.corners, mesh.positions.size()), "position indices");
    check.finite(all_finite(mesh.positions.data(), mesh.positions.size()), "positions");
    for_each_attribute(mesh, [&](const auto& attribute) {
        check.length(attribute.indices.empty() ? attribute.values.size() == mesh.positions.size()
                                               : attribute.indices.size() == mesh.corners.size(),
                     "attributes");
        check.indices(all_below(attribute.indices, attribute.values.size()), "attribute indices");
        check.finite(all_finite(attribute.values.data(), attribute.values.size()), "normals, UVs and colours");
    });
    check.length(mesh.smoothing_data.size() == smoothing_length(mesh), "smoothing groups");
    check.length(mesh.face_slots.empty() || mesh.face_slots.size() == mesh.face_count(), "face materials");
    check.length(mesh.face_nodes.empty() || mesh.face_nodes.size() == mesh.face_count(), "face groups");
    check.indices(all_below(mesh.face_nodes, node_count), "face groups");
    return count_slots(mesh);
}

/// Returns how many joints a skin for the mesh needs.
std::size_t validate_deformers(const RawMesh& mesh, std::size_t morph_count) {
    const Checker check("mesh", mesh.name);
    for (const PointTarget& target : mesh.targets) {
        const auto inside = [&](const PointDelta& delta) { return delta.index < mesh.positions.size(); };
        const auto finite = [](const PointDelta& delta) {
            return is_finite(delta.position) && is_finite(delta.normal);
        };
        check.indices(target.morph < morph_count && std::ranges::all_of(target.deltas, inside), "blend shapes");
        check.finite(std::isfinite(target.full_weight) && std::ranges::all_of(target.deltas, finite), "blend shapes");
    }
    if (mesh.weights.empty()) return 0;
    const Buffer<std::uint32_t>& starts = mesh.weights.starts;
    check.length(starts.size() == mesh.positions.size() + 1 && std::ranges::is_sorted(starts) &&
                     starts.back() == mesh.weights.influences.size(),
                 "skin weights");
    std::size_t joint_count = 0;
    for (const Influence& influence : mesh.weights.influences) {
        check.finite(std::isfinite(influence.weight), "skin weights");
        joint_count = std::max(joint_count, std::size_t{influence.joint} + 1);
    }
    return joint_count;
}

void validate_clip(const RawClip& clip, const Scene& scene) {
    const Checker check("take", clip.take);
    check.length(clip.frame_count > 0 && clip.frame_rate > 0 && clip.duration >= 0, "times");
    const auto ascend = [](const std::vector<float>& times) {
        const auto out_of_order = [](float a, float b) { return !(a < b); };
        return times.empty() || (times.front() >= 0 && std::isfinite(times.back()) &&
                                 std::ranges::adjacent_find(times, out_of_order) == times.end());
    };
    check.length(ascend(clip.times) && (clip.times.empty() || clip.times.size() == clip.frame_count), "times");
    for (const KeyedVisibility& track : clip.visibility_tracks) {
        check.indices(track.node < scene.nodes.size(), "visibility tracks");
        check.length(ascend(track.toggles), "visibility tracks");
    }
    std::size_t next = 0;
    for (const SampledTrack& track : clip.tracks) {
        check.indices(track.node >= next && track.node < scene.nodes.size(), "tracks");
        check.length(track.frames.size() == clip.frame_count, "tracks");
        check.finite(all_finite(track.frames.data(), track.frames.size()), "keys");
        next = std::size_t{track.node} + 1;
    }
    for (const SampledWeights& track : clip.weight_tracks) {
        check.indices(track.morph < scene.morphs.size(), "weight tracks");
        check.length(track.frames.size() == clip.frame_count, "weight tracks");
        check.finite(std::ranges::all_of(track.frames, [](float w) { return std::isfinite(w); }), "keys");
    }
}

}  // namespace

void validate(const Scene& scene) {
    check_node_count(scene.nodes.size());
    for (std::size_t i = 0; i < scene.nodes.size(); ++i) {
        const SceneNode& node = scene.nodes[i];
        const Checker check("node", node.name);
        check.indices(node.parent == none || node.parent < i, "parents");
        check.finite(is_finite(node.rest), "transform values");
    }
    for (const SceneMaterial& material : scene.materials) {
        const auto has_image = [&](const SceneTexture& texture) { return texture.image < scene.images.size(); };
        Checker("material", material.name).indices(std::ranges::all_of(material.textures, has_image), "images");
    }

    for (const SceneMorph& morph : scene.morphs) {
        const Checker check("blend shape", morph.name);
        check.indices(morph.node < scene.nodes.size(), "nodes");
        check.finite(std::isfinite(morph.default_weight), "weights");
    }
    parallel_batches(
        scene.clips.size(), [&](std::size_t i) { return scene.clips[i].tracks.size() * scene.clips[i].frame_count; },
        [&](std::size_t i) { validate_clip(scene.clips[i], scene); });
    validate_level(scene);

    std::vector<std::size_t> slot_counts(scene.meshes.size()), joint_counts(scene.meshes.size());
    for_each_mesh(scene, [&](const RawMesh& mesh, std::size_t i) {
        slot_counts[i] = validate_mesh(mesh, scene.nodes.size());
        joint_counts[i] = validate_deformers(mesh, scene.morphs.size());
    });
    Budget deformed = Budget::of_placed_vertices();
    for (const RawInstance& instance : scene.instances) {
        Checker("the", "scene")
            .indices(instance.node < scene.nodes.size() && instance.mesh < scene.meshes.size(), "instances");
        const RawMesh& mesh = scene.meshes[instance.mesh];
        if (!mesh.weights.empty() || !mesh.targets.empty()) deformed.spend(mesh.positions.size());
        const Checker check("node", scene.nodes[instance.node].name);
        check.indices(instance.materials.size() >= slot_counts[instance.mesh], "material slots");
        check.indices(all_below(instance.materials, scene.materials.size()), "materials");
        check.indices(instance.skin.size() >= joint_counts[instance.mesh], "skin weights");
        for (const SkinJoint& joint : instance.skin) {
            check.indices(joint.node < scene.nodes.size(), "joints");
            check.finite(is_finite(joint.inverse_bind), "bind matrices");
        }
    }
}

}  // namespace kiln::offline
