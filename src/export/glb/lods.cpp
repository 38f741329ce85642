// Levels of detail as MSFT_lod. A coarser level is a node outside the scene, which replaces the full mesh's node.
#include <fmt/core.h>

#include <map>

#include "parts.hpp"
#include "scene/lod_screen.hpp"

namespace kiln::offline::glb {
namespace {

/// The share of the screen's height down to which each level is used, the full mesh first.
Json coverages_of(const Mesh& mesh) {
    const double diagonal = glm::distance(glm::dvec3(loaded(mesh.bounds.lower)), glm::dvec3(loaded(mesh.bounds.upper)));
    Json coverages;
    for (const Lod& lod : mesh.lods)
        coverages.push_back(lod.error > 0 ? std::min(1.0, diagonal / (lod.error * lod_screen_rows)) : 1.0);
    coverages.push_back(0);
    return coverages;
}

/// Returns each level's mesh, or null for an empty level. They share the accessors of the document's mesh `full`.
Json add_level_meshes(const Model& model, const Instance& instance, std::size_t full, Document& document) {
    const Mesh mesh = model.meshes()[instance.mesh];
    Json indices;
    for (const Lod& lod : mesh.lods) {
        Json level = document["meshes"][full], primitive = level["primitives"][0];
        level["name"] = fmt::format("{}_LOD{}", mesh.name, indices.size() + 1);
        level["primitives"].clear();
        for (std::size_t i = 0; i < lod.sections.size(); ++i) {
            if (lod.sections[i].index_count == 0) continue;
            primitive["indices"] = add_indices(mesh, lod.sections[i], ToGltf(model).mirrors(), document);
            primitive["material"] = instance.materials[i];
            level["primitives"].push_back(primitive);
        }
        indices.push_back(level["primitives"].empty() ? Json() : Json(document.add("meshes", level)));
    }
    return indices;
}

/// Gives each level's node the channels that weigh the full mesh's targets.
void share_weight_channels(const std::multimap<std::size_t, std::size_t>& levels_of, Document& document) {
    for (Json& animation : document["animations"]) {
        for (Json channel : Json(animation["channels"])) {
            if (channel["target"]["path"] != "weights") continue;
            const auto [first, last] = levels_of.equal_range(channel["target"]["node"].get<std::size_t>());
            for (auto level = first; level != last; ++level) {
                channel["target"]["node"] = level->second;
                animation["channels"].push_back(channel);
            }
        }
    }
}

}  // namespace

void add_lods(const Model& model, const Nodes& nodes, Document& document) {
    std::map<std::size_t, Json> level_meshes;
    std::multimap<std::size_t, std::size_t> levels_of;
    for (std::size_t i = 0; i < model.instances().size(); ++i) {
        const Instance instance = model.instances()[i];
        const Mesh mesh = model.meshes()[instance.mesh];
        if (mesh.lods.empty()) continue;
        const std::size_t node = nodes.of_instances[i], full = document["nodes"][node]["mesh"];
        Json& meshes = level_meshes[full];
        if (meshes.is_null()) meshes = add_level_meshes(model, instance, full, document);
        Json ids;
        for (const Json& index : meshes) {
            Json level = index.is_null() ? Json::object() : document["nodes"][node];
            level["name"] = fmt::format("{}$lod{}", model.nodes()[instance.node].name, ids.size() + 1);
            if (!index.is_null()) level["mesh"] = index;
            ids.push_back(document.add("nodes", level));
            if (!index.is_null()) levels_of.emplace(node, ids.back().get<std::size_t>());
        }
        document["nodes"][node]["extensions"]["MSFT_lod"]["ids"] = ids;
        document["nodes"][node]["extras"]["MSFT_screencoverage"] = coverages_of(mesh);
        document.uses_extension("MSFT_lod");
    }
    if (!levels_of.empty() && document.has("animations")) share_weight_channels(levels_of, document);
}

}  // namespace kiln::offline::glb
