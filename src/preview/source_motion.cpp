#include "preview/source_motion.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <set>

#include "cook/cook.hpp"
#include "formats/formats.hpp"

namespace kiln::offline {
namespace {

using NameSet = std::set<std::string, std::less<>>;

/// Returns the nodes that are named, and those below them.
std::vector<std::uint32_t> nodes_from(const std::vector<SceneNode>& nodes, const NameSet& names) {
    std::vector<bool> within(nodes.size(), false);
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        within[i] = names.contains(nodes[i].name) || (nodes[i].parent != none && within[nodes[i].parent]);
        if (within[i] && !nodes[i].helper) found.push_back(i);
    }
    return found;
}

/// Returns the height that the nodes span at rest.
float height_of(const std::vector<SceneNode>& nodes, const NameSet& names, int up) {
    const std::vector<glm::mat4> matrices = model_matrices(nodes);
    Box box;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (names.contains(nodes[i].name)) box.add(glm::vec3(matrices[i][3]));
    }
    return box.empty() ? 0 : box.upper[up] - box.lower[up];
}

std::vector<std::uint32_t> parents_among(const std::vector<SceneNode>& nodes,
                                         const std::vector<std::uint32_t>& joints) {
    std::vector<std::uint32_t> nearest(nodes.size(), none), parents;
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i].parent != none) nearest[i] = nearest[nodes[i].parent];
        if (parents.size() == joints.size() || joints[parents.size()] != i) continue;
        parents.push_back(nearest[i]);
        nearest[i] = static_cast<std::uint32_t>(parents.size() - 1);
    }
    return parents;
}

}  // namespace

std::vector<glm::vec3> SourceMotion::positions_at(float time) const {
    const auto after = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    const std::size_t from = std::max<std::size_t>(after, 1) - 1, to = std::min(after, times.size() - 1);
    const float share = from == to ? 0 : (time - times[from]) / (times[to] - times[from]);
    std::vector<glm::vec3> joints(parents.size());
    for (std::size_t i = 0; i < joints.size(); ++i)
        joints[i] = glm::mix(positions[from * joints.size() + i], positions[to * joints.size() + i], share);
    return joints;
}

std::map<std::string, SourceMotion, std::less<>> source_motions(const std::filesystem::path& file, CookOptions options,
                                                                const Model& model, const JointMatch& match) {
    Disk disk;
    Inputs inputs(disk);
    Report report{.source = file};
    options.space = model.space();
    const CookedScene scene = cook(source_formats(), options, nullptr, to_text(file.stem()), inputs, report);

    NameSet sources, driven;
    for (const JointMatch::Joint& joint : match.joints) {
        if (joint.sources.empty() || joint.reason == "root") continue;
        sources.insert(joint.sources.begin(), joint.sources.end());
        driven.insert(joint.name);
    }
    const int up = model.space() == Space::d3d_z_up ? 2 : 1;
    const auto travel_scale = static_cast<float>(match.scale * scene.metres_per_unit / model.metres_per_unit());
    float scale = height_of(rig_of(model).nodes, driven, up) / height_of(scene.nodes, sources, up);
    if (match.method == JointMatch::Method::exact || !std::isnormal(scale)) scale = travel_scale;

    const std::vector<std::uint32_t> joints = nodes_from(scene.nodes, sources);
    std::map<std::string, SourceMotion, std::less<>> motions;
    for (const CookedClip& clip : joints.empty() ? std::span<const CookedClip>() : scene.clips) {
        SourceMotion& motion = motions[clip.name] = {parents_among(scene.nodes, joints), {}, {}};
        std::vector<SceneNode> posed = scene.nodes;
        for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
            for (const SampledTrack& track : clip.tracks) posed[track.node].rest = track.frames[frame];
            const std::vector<glm::mat4> matrices = model_matrices(posed);
            const glm::mat4 root = glm::mat4_cast(match.turn) *
                                   to_matrix(clip.root_motion.empty() ? SceneTransform{} : clip.root_motion[frame]);
            glm::vec3 travel = root * matrices[joints[0]][3] * (travel_scale - scale);
            travel[up] = 0;
            motion.times.push_back(static_cast<float>(clip.time_of(frame)));
            for (const std::uint32_t joint : joints)
                motion.positions.push_back(glm::vec3(root * matrices[joint][3]) * scale + travel);
        }
    }
    return motions;
}

}  // namespace kiln::offline
