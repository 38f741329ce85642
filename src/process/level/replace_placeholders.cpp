#include "level/unshown_meshes.hpp"
#include "process/references.hpp"

namespace kiln::offline {
namespace {

void drop_meshes_below(Scene& scene, std::vector<bool> is_placeholder) {
    for (std::size_t i = 0; i < scene.nodes.size(); ++i) {
        if (scene.nodes[i].parent != none && is_placeholder[scene.nodes[i].parent]) is_placeholder[i] = true;
    }
    std::erase_if(scene.instances, [&](const RawInstance& instance) { return is_placeholder[instance.node]; });
    std::erase_if(scene.lod_groups, [&](const LodGroup& group) { return is_placeholder[group.node]; });
    empty_unshown_meshes(scene);
}

}  // namespace

void replace_placeholders(Scene& scene) {
    if (scene.references.empty()) return;
    std::vector<bool> is_reference(scene.nodes.size(), false);
    for (const SceneReference& reference : scene.references) is_reference[reference.node] = true;
    drop_meshes_below(scene, is_reference);
}

}  // namespace kiln::offline
