#include <fmt/core.h>

#include "base/diagnostics.hpp"
#include "vertices.hpp"

namespace kiln::offline::glb {
namespace {

/// Each in-between is a target of its own, and the clips weigh them as the runtime does.
void name_targets(const Model& model, const Mesh& mesh, Json& result) {
    std::vector<float> factors(mesh.targets.size());
    mesh.target_weights(Pose(model).morph_weights(), factors);
    result["weights"] = factors;
    result["extras"]["targetNames"] = Json::array();
    for (const MorphTarget& target : mesh.targets) {
        const std::string name(model.morphs()[target.morph].name);
        result["extras"]["targetNames"].push_back(
            target.full_weight == 1 ? name : fmt::format("{}@{:.4g}", name, target.full_weight));
    }
}

/// With a primitive for each section that has triangles, but no materials or weights yet.
Json describe(const Model& model, const Mesh& mesh, const MaterialNeeds& needs, Document& document) {
    const auto is_empty = [](const Section& section) { return section.index_count == 0; };
    if (std::ranges::all_of(mesh.sections, is_empty)) {
        throw Failure({Code::damaged, fmt::format("mesh \"{}\" has no triangles", mesh.name)});
    }
    const ToGltf to_gltf(model);
    Json result{{"name", mesh.name}};
    add_extras(mesh.properties(), result);
    Json primitive{{"attributes", add_vertices(mesh, to_gltf, needs, document)}};
    for (const MorphTarget& target : mesh.targets) {
        primitive["targets"].push_back(add_target(mesh, target, to_gltf, document));
    }
    if (!mesh.targets.empty()) name_targets(model, mesh, result);
    for (const Section& section : mesh.sections) {
        if (is_empty(section)) continue;
        primitive["indices"] = add_indices(mesh, section, to_gltf.mirrors(), document);
        result["primitives"].push_back(primitive);
    }
    return result;
}

}  // namespace

std::size_t add_indices(const Mesh& mesh, const Section& section, bool reverse, Document& document) {
    std::vector<std::uint32_t> indices(section.index_count);
    for (std::uint32_t i = 0; i < indices.size(); ++i) indices[i] = mesh.index(section.first_index + i);
    for (std::size_t i = 0; reverse && i + 2 < indices.size(); i += 3) std::swap(indices[i + 1], indices[i + 2]);
    // The largest value of a type is reserved for restarting strips.
    const Component component = mesh.vertex_count <= UINT16_MAX ? Component::uint16 : Component::uint32;
    return document.add_integers(indices, 1, component, Target::indices);
}

void add_meshes(const Model& model, const Nodes& nodes, const Skins& skins, std::span<const std::uint32_t> uv_needs,
                Document& document) {
    std::vector<MaterialNeeds> needs(model.meshes().size());
    for (const Instance& instance : model.instances()) {
        MaterialNeeds& of_mesh = needs[instance.mesh];
        for (std::size_t section = 0; section < instance.materials.size(); ++section) {
            const std::uint32_t material = instance.materials[section];
            of_mesh.uv_sets = std::max(of_mesh.uv_sets, uv_needs[material]);
            const std::optional<Texture> map = model.materials()[material].texture(TextureRole::normal);
            if (map && map->green != Green::automatic) of_mesh.greens[section] = map->green;
        }
    }
    // In glTF the materials belong to the mesh. Versions with other materials share their accessors.
    std::vector<Json> bare(model.meshes().size());
    std::map<std::pair<std::uint32_t, std::vector<std::uint32_t>>, std::size_t> versions;
    for (std::size_t i = 0; i < model.instances().size(); ++i) {
        const Instance instance = model.instances()[i];
        const Mesh mesh = model.meshes()[instance.mesh];
        const std::optional<std::size_t> skin = skins.of_meshes[instance.mesh];
        Json& described = bare[instance.mesh];
        if (described.is_null()) {
            described = describe(model, mesh, needs[instance.mesh], document);
            const Json weights = skin ? add_weights(mesh, skins.places[*skin], document) : Json::object();
            for (Json& primitive : described["primitives"]) primitive["attributes"].update(weights);
        }
        const auto [version, is_new] =
            versions.try_emplace({instance.mesh, {instance.materials.begin(), instance.materials.end()}});
        if (is_new) {
            for (std::size_t k = 0, primitive = 0; k < mesh.sections.size(); ++k) {
                if (mesh.sections[k].index_count != 0)
                    described["primitives"][primitive++]["material"] = instance.materials[k];
            }
            version->second = document.add("meshes", described);
        }
        Json& node = document["nodes"][nodes.of_instances[i]];
        node["mesh"] = version->second;
        if (skin && instance.skinned) node["skin"] = *skin;
    }
}

}  // namespace kiln::offline::glb
