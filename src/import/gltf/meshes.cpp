#include <glm/gtc/quaternion.hpp>

#include "gltf/parts.hpp"
#include "gltf/primitives.hpp"

namespace kiln::offline::gltf {
namespace {

class Instancer {
public:
    Instancer(const tinygltf::Model& model, Accessors& accessors, std::span<Placed> placed, Scene& scene,
              Warnings& warnings)
        : model_(model), accessors_(accessors), placed_(placed), scene_(scene), warnings_(warnings) {}

    void add(const tinygltf::Node& node, Placed& placed) {
        const Known& known = mesh_for(node, placed);
        if (scene_.meshes[known.mesh].corners.empty()) return;
        Instance instance{placed.node, known.mesh, known.materials};
        if (node.skin >= 0) instance.skin = skin_of(node.skin);
        if (instance.skin.size() < known.joint_count) {
            fail(Code::bad_index, "mesh \"{}\" uses joint {}, but its skin has only {}", scene_.meshes[known.mesh].name,
                 known.joint_count - 1, instance.skin.size());
        }
        const tinygltf::Value& copies = member(extension(node.extensions, "EXT_mesh_gpu_instancing"), "attributes");
        if (!copies.IsObject()) return place(instance);
        const Node parent = scene_.nodes[placed.node];
        std::size_t number = 0;
        for (const Transform& rest : read_copies(copies)) {
            instance.node = static_cast<std::uint32_t>(scene_.nodes.size());
            accessors_.spend(parent.name.size());
            scene_.nodes.push_back(
                {fmt::format("{}_{}", parent.name, number++), placed.node, rest, false, parent.hidden});
            place(instance);
        }
    }

private:
    struct Known {
        std::uint32_t mesh = 0;
        std::vector<std::uint32_t> materials;
        std::size_t joint_count = 0;
    };

    void place(const Instance& instance) {
        accessors_.spend(instance.materials.size() + 16 * instance.skin.size());
        scene_.instances.push_back(instance);
    }

    /// Each node has morph weights of its own, so only a mesh without targets can be shared.
    const Known& mesh_for(const tinygltf::Node& node, Placed& placed) {
        const tinygltf::Mesh& from = element(node.mesh, model_.meshes, "mesh");
        const auto [entry, is_new] = known_.try_emplace({node.mesh, node.skin >= 0});
        Known& known = entry->second;
        if (!is_new && scene_.meshes[known.mesh].targets.empty()) return known;

        Joined joined = join_primitives(from, node.skin >= 0, accessors_, warnings_);
        if (joined.mesh.name.empty()) joined.mesh.name = scene_.nodes[placed.node].name;
        add_morphs(from, node.weights.empty() ? from.weights : node.weights, joined.mesh, placed);
        known = {static_cast<std::uint32_t>(scene_.meshes.size()), {}, joined.joint_count};
        for (const int material : joined.materials) {
            known.materials.push_back(static_cast<std::uint32_t>(
                material < 0 ? model_.materials.size() : checked(material, model_.materials, "material")));
        }
        scene_.meshes.push_back(std::move(joined.mesh));
        return known;
    }

    void add_morphs(const tinygltf::Mesh& from, const std::vector<double>& weights, Mesh& mesh, Placed& placed) {
        placed.first_morph = static_cast<std::uint32_t>(scene_.morphs.size());
        placed.morph_count = static_cast<std::uint32_t>(mesh.targets.size());
        // Not in the standard, but where every exporter puts them.
        const auto& names = member(from.extras, "targetNames").Get<tinygltf::Value::Array>();
        for (std::size_t i = 0; i < mesh.targets.size(); ++i) {
            mesh.targets[i].morph += placed.first_morph;
            const std::string name = i < names.size() ? names[i].Get<std::string>() : "";
            scene_.morphs.push_back({name.empty() ? fmt::format("target{}", i) : name, placed.node,
                                     i < weights.size() ? static_cast<float>(weights[i]) : 0});
        }
    }

    const std::vector<Joint>& skin_of(int index) {
        const auto [entry, is_new] = skins_.try_emplace(index);
        if (!is_new) return entry->second;
        const tinygltf::Skin& skin = element(index, model_.skins, "skin");
        const Buffer<glm::mat4> binds = skin.inverseBindMatrices < 0
                                            ? Buffer<glm::mat4>(skin.joints.size(), glm::mat4(1))
                                            : accessors_.read<glm::mat4>(skin.inverseBindMatrices);
        if (binds.size() < skin.joints.size()) {
            fail(Code::damaged, "skin {} has {} joints, but {} bind matrices", index, skin.joints.size(), binds.size());
        }
        for (std::size_t i = 0; i < skin.joints.size(); ++i) {
            entry->second.push_back({placed_[checked(skin.joints[i], model_.nodes, "node")].node, binds[i]});
        }
        return entry->second;
    }

    std::vector<Transform> read_copies(const tinygltf::Value& attributes) {
        std::vector<Transform> copies;
        for (const std::string_view key : {"TRANSLATION", "ROTATION", "SCALE"}) {
            const int accessor = index_in(member(attributes, std::string(key)));
            if (accessor < 0) continue;
            accessors_.spend(32 * accessors_.count(accessor));
            const Buffer<glm::vec4> values = accessors_.read<glm::vec4>(accessor);
            if (!copies.empty() && copies.size() != values.size()) {
                fail(Code::damaged, "a node has {} instances, but {} values of {}", copies.size(), values.size(), key);
            }
            copies.resize(values.size());
            for (std::size_t i = 0; i < values.size(); ++i) {
                const glm::vec4& v = values[i];
                if (key == "TRANSLATION") copies[i].translation = v;
                if (key == "ROTATION") copies[i].rotation = glm::normalize(glm::quat(v.w, v.x, v.y, v.z));
                if (key == "SCALE") copies[i].scale = v;
            }
        }
        return copies;
    }

    const tinygltf::Model& model_;
    Accessors& accessors_;
    std::span<Placed> placed_;
    Scene& scene_;
    Warnings& warnings_;
    std::map<std::pair<int, bool>, Known> known_;
    std::map<int, std::vector<Joint>> skins_;
};

}  // namespace

void add_meshes(const tinygltf::Model& model, Accessors& accessors, std::span<Placed> placed, Scene& scene,
                Warnings& warnings) {
    Instancer instancer(model, accessors, placed, scene, warnings);
    for (std::size_t i = 0; i < model.nodes.size(); ++i) {
        if (placed[i].shown && model.nodes[i].mesh >= 0) instancer.add(model.nodes[i], placed[i]);
    }
}

}  // namespace kiln::offline::gltf
