#include <glm/gtc/quaternion.hpp>

#include "gltf/convert.hpp"
#include "gltf/primitives.hpp"

namespace kiln::offline::gltf {
namespace {

/// Exporters put morph target names in `extras.targetNames`. That is only a convention, so any other type is ignored.
std::string morph_target_name(const Json& mesh, std::size_t target) {
    const Json extras = mesh["extras"];
    if (extras.is_object() && extras["targetNames"].is_array()) {
        const Json name = extras["targetNames"].at(target);
        if (name.is_string() && !name.string().empty()) return std::string(name.string());
    }
    return fmt::format("target{}", target);
}

class MeshInstancer {
public:
    MeshInstancer(const Json& root, Accessors& accessors, const DracoMeshes& draco, Budget& budget,
                  std::span<ImportedNode> nodes, PropertyKeeper& keeper, Scene& scene)
        : root_(root),
          accessors_(accessors),
          draco_(draco),
          budget_(budget),
          nodes_(nodes),
          keeper_(keeper),
          scene_(scene) {}

    void add(const Json& node, ImportedNode& imported) {
        const ImportedMesh& mesh = import_mesh(node, imported);
        if (scene_.meshes[mesh.index].corners.empty()) return;
        RawInstance instance{imported.node, mesh.index, mesh.materials};
        if (node["skin"]) instance.skin = import_skin(node["skin"]);
        if (instance.skin.size() < mesh.joint_count) {
            node["mesh"].fail(Code::bad_index, "(mesh \"{}\") uses joint {}, but its skin has only {}",
                              scene_.meshes[mesh.index].name, mesh.joint_count - 1, instance.skin.size());
        }
        const Json instancing = node.extension("EXT_mesh_gpu_instancing")["attributes"];
        if (instancing.members().empty()) return add_instance(node, instance);
        const SceneNode parent = scene_.nodes[imported.node];
        std::size_t number = 0;
        for (const SceneTransform& rest : read_instance_transforms(instancing)) {
            instance.node = static_cast<std::uint32_t>(scene_.nodes.size());
            budget_.charge(instancing, parent.name.size());
            scene_.nodes.push_back(
                {fmt::format("{}_{}", parent.name, number++), imported.node, rest, false, parent.hidden});
            add_instance(node, instance);
        }
    }

private:
    struct ImportedMesh {
        std::uint32_t index = 0;  ///< In the Scene.
        std::vector<std::uint32_t> materials;
        std::size_t joint_count = 0;
    };

    void add_instance(const Json& node, const RawInstance& instance) {
        budget_.charge(node, instance.materials.size() + 16 * instance.skin.size());
        scene_.instances.push_back(instance);
    }

    /// Each node has morph weights of its own, so only a mesh without targets can be shared.
    const ImportedMesh& import_mesh(const Json& node, ImportedNode& imported) {
        const Json from = node["mesh"].resolve(root_["meshes"]);
        const bool skinned = static_cast<bool>(node["skin"]);
        const auto [entry, is_new] = meshes_.try_emplace({node["mesh"].integer(), skinned});
        ImportedMesh& mesh = entry->second;
        if (!is_new && scene_.meshes[mesh.index].targets.empty()) return mesh;

        MergedMesh merged = merge_primitives(from, skinned, accessors_, draco_, budget_, keeper_.warnings);
        keeper_.add(read_extras(from, 1, keeper_), merged.mesh.properties);
        add_primitive_extras(from["primitives"], merged.mesh.properties);
        if (merged.mesh.name.empty()) merged.mesh.name = scene_.nodes[imported.node].name;
        add_morphs(from, node["weights"].size() > 0 ? node["weights"] : from["weights"], merged.mesh, imported);
        mesh = {static_cast<std::uint32_t>(scene_.meshes.size()), {}, merged.joint_count};
        const Json materials = root_["materials"];
        const auto default_material = static_cast<std::uint32_t>(materials.size());
        for (const Json& material : merged.materials) {
            mesh.materials.push_back(material ? material.index_into(materials) : default_material);
        }
        scene_.meshes.push_back(std::move(merged.mesh));
        return mesh;
    }

    /// A mesh's primitives become one mesh, which lists their extras if any has some.
    void add_primitive_extras(const Json& primitives, PropertyTable& into) {
        PropertyList list;
        bool has_any = false;
        for (const Json& primitive : primitives) {
            PropertyTable table = read_extras(primitive, 3, keeper_);
            has_any |= !table.empty();
            list.items.push_back({{}, std::move(table)});
        }
        if (has_any) keeper_.add({{"primitives", std::move(list)}}, into);
    }

    void add_morphs(const Json& from, const Json& weights, RawMesh& mesh, ImportedNode& imported) {
        imported.first_morph = static_cast<std::uint32_t>(scene_.morphs.size());
        imported.morph_count = static_cast<std::uint32_t>(mesh.targets.size());
        for (std::size_t i = 0; i < mesh.targets.size(); ++i) {
            mesh.targets[i].morph += imported.first_morph;
            scene_.morphs.push_back(
                {morph_target_name(from, i), imported.node, static_cast<float>(weights.at(i).number(0))});
            budget_.charge(from, scene_.morphs.back().name.size());
        }
    }

    const std::vector<SkinJoint>& import_skin(const Json& reference) {
        const auto [entry, is_new] = skins_.try_emplace(reference.integer());
        if (!is_new) return entry->second;
        const Json skin = reference.resolve(root_["skins"]);
        const Json joints = skin["joints"], matrices = skin["inverseBindMatrices"];
        const Buffer<glm::mat4> inverse_binds =
            matrices ? accessors_.read<glm::mat4>(matrices) : Buffer<glm::mat4>(joints.size(), glm::mat4(1));
        if (inverse_binds.size() < joints.size()) {
            skin.fail(Code::damaged, "has {} joints, but {} inverse bind matrices", joints.size(),
                      inverse_binds.size());
        }
        for (std::size_t i = 0; i < joints.size(); ++i) {
            entry->second.push_back({nodes_[joints.at(i).index_into(root_["nodes"])].node, inverse_binds[i]});
        }
        return entry->second;
    }

    std::vector<SceneTransform> read_instance_transforms(const Json& attributes) {
        std::vector<SceneTransform> transforms;
        for (const std::string_view key : {"TRANSLATION", "ROTATION", "SCALE"}) {
            const Json attribute = attributes[key];
            if (!attribute) continue;
            budget_.charge(attribute, 32 * accessors_.count(attribute));
            const Buffer<glm::vec4> values = accessors_.read<glm::vec4>(attribute);
            if (!transforms.empty() && transforms.size() != values.size()) {
                attribute.fail(Code::damaged, "has {} values for {} instances", values.size(), transforms.size());
            }
            transforms.resize(values.size());
            for (std::size_t i = 0; i < values.size(); ++i) {
                const glm::vec4& v = values[i];
                if (key == "TRANSLATION") transforms[i].translation = v;
                if (key == "ROTATION") transforms[i].rotation = glm::normalize(glm::quat(v.w, v.x, v.y, v.z));
                if (key == "SCALE") transforms[i].scale = v;
            }
        }
        return transforms;
    }

    const Json& root_;
    Accessors& accessors_;
    const DracoMeshes& draco_;
    Budget& budget_;
    std::span<ImportedNode> nodes_;
    PropertyKeeper& keeper_;
    Scene& scene_;
    std::map<std::pair<std::uint32_t, bool>, ImportedMesh> meshes_;  ///< By glTF's mesh index, and whether skinned.
    std::map<std::uint32_t, std::vector<SkinJoint>> skins_;
};

/// Returns the primitives with Draco streams that the default scene shows.
std::vector<Json> find_draco_primitives(const Json& root, std::span<const ImportedNode> nodes) {
    const Json meshes = root["meshes"];
    std::vector<bool> seen(meshes.size());
    std::vector<Json> primitives;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Json mesh = root["nodes"].at(i)["mesh"];
        if (!nodes[i].in_default_scene || !mesh || seen[mesh.index_into(meshes)]) continue;
        seen[mesh.integer()] = true;
        for (const Json& primitive : mesh.resolve(meshes)["primitives"]) {
            if (primitive.extension(draco_extension) && has_triangles(primitive)) primitives.push_back(primitive);
        }
    }
    return primitives;
}

}  // namespace

void add_meshes(const Json& root, BufferViews& views, Accessors& accessors, Budget& budget,
                std::span<ImportedNode> nodes, PropertyKeeper& keeper, Scene& scene) {
    const DracoMeshes draco(root, find_draco_primitives(root, nodes), views, budget);
    MeshInstancer instancer(root, accessors, draco, budget, nodes, keeper, scene);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Json node = root["nodes"].at(i);
        if (nodes[i].in_default_scene && node["mesh"]) instancer.add(node, nodes[i]);
    }
}

}  // namespace kiln::offline::gltf
