#include <fmt/core.h>

#include <glm/matrix.hpp>
#include <map>
#include <numeric>

#include "mesh/vertices.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

/// A body and its clothes have the same binds but for rounding.
bool nearly_equal(const glm::mat4& a, const glm::mat4& b) {
    for (int i = 0; i < 4; ++i) {
        if (glm::distance(glm::vec3(a[i]), glm::vec3(b[i])) > 2e-6F * glm::length(glm::vec3(a[i]))) return false;
    }
    return true;
}

class JointTable {
public:
    explicit JointTable(CookedScene& scene) : joints_(scene.joints), of_node_(scene.nodes.size()) {}

    std::uint32_t add(const SkinJoint& joint) {
        constexpr std::size_t most_compared = 64;
        std::vector<std::uint32_t>& known = of_node_[joint.node];
        for (const std::uint32_t index : known) {
            if (nearly_equal(joints_[index].inverse_bind, joint.inverse_bind)) return index;
        }
        const auto index = static_cast<std::uint32_t>(joints_.size());
        if (known.size() < most_compared) known.push_back(index);
        joints_.push_back(joint);
        return index;
    }

private:
    std::vector<SkinJoint>& joints_;
    std::vector<std::vector<std::uint32_t>> of_node_;
};

CookedMesh copy_of(const CookedMesh& mesh) {
    Buffer<std::uint32_t> all(mesh.positions.size());
    std::iota(all.begin(), all.end(), 0);
    CookedMesh copy{select_vertices(mesh, all), mesh.name};
    copy.corners = Buffer<std::uint32_t>::copy_of(mesh.corners);
    copy.sections = mesh.sections;
    copy.properties = mesh.properties;
    copy.weights = {Buffer<std::uint32_t>::copy_of(mesh.weights.starts),
                    Buffer<Influence>::copy_of(mesh.weights.influences)};
    for (const VertexTarget& target : mesh.targets) {
        copy.targets.push_back({target.morph, target.full_weight, Buffer<VertexDelta>::copy_of(target.deltas)});
    }
    return copy;
}

/// For each joint of an instance's skin, its place in the table; none if no vertex uses it.
std::vector<std::uint32_t> add_skin(CookedInstance& instance, std::span<const SkinJoint> skin, const Weights& weights,
                                    JointTable& table) {
    std::vector<double> totals(skin.size(), 0);
    for (const Influence& influence : weights.influences) totals[influence.joint] += influence.weight;
    std::vector<std::uint32_t> places(totals.size(), none);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (totals[i] > 0) places[i] = table.add(skin[i]);
    }
    instance.joint = places[static_cast<std::size_t>(std::ranges::max_element(totals) - totals.begin())];

    return places;
}

}  // namespace

CookedScene gather_joints(SceneOf<OrderedMesh> ordered) {
    CookedScene scene{std::move(static_cast<SceneBase&>(ordered))};
    scene.meshes.reserve(ordered.meshes.size());
    for (OrderedMesh& mesh : ordered.meshes) {
        scene.meshes.emplace_back(std::move(mesh.mesh)).weights = std::move(mesh.skin_weights);
    }

    JointTable table(scene);
    // Vertices name the model's joints directly, so a mesh that is shown with two different skins is stored twice.
    std::map<std::pair<std::uint32_t, std::vector<std::uint32_t>>, std::uint32_t> versions;
    std::vector<bool> claimed(scene.meshes.size(), false);
    for (const RawInstance& raw : ordered.instances) {
        if (scene.meshes[raw.mesh].sections.empty()) continue;
        CookedInstance& instance = scene.instances.emplace_back(CookedInstance{raw.node, raw.mesh});
        for (const std::uint32_t slot : ordered.meshes[raw.mesh].slots)
            instance.materials.push_back(raw.materials[slot]);
        if (raw.skin.empty()) continue;
        instance.dual_quaternion = raw.dual_quaternion;
        const std::uint32_t mesh = instance.mesh;
        const auto [version, is_new] =
            versions.try_emplace({mesh, add_skin(instance, raw.skin, scene.meshes[mesh].weights, table)}, mesh);
        if (is_new && claimed[mesh]) {
            version->second = static_cast<std::uint32_t>(scene.meshes.size());
            scene.meshes.push_back(copy_of(scene.meshes[mesh]));
        }
        claimed[mesh] = true;
        instance.mesh = version->second;
    }
    if (scene.joints.size() > std::size_t{UINT16_MAX} + 1) {
        throw Failure(
            {Code::too_large, fmt::format("its skins use {} joints, and the most is 65,536", scene.joints.size())});
    }
    for (const auto& [key, mesh] : versions) {
        for (Influence& influence : scene.meshes[mesh].weights.influences)
            influence.joint = key.second[influence.joint];
    }
    for (CookedInstance& instance : scene.instances) {
        if (instance.joint == none) instance.joint = table.add({instance.node});
    }
    return scene;
}

}  // namespace kiln::offline
