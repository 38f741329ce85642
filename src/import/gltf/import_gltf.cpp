#include "gltf/convert.hpp"
#include "gltf/document.hpp"

namespace kiln::offline {

Scene import_gltf(const Source& source, const ImportOptions& options, Warnings& warnings) {
    using namespace gltf;
    const std::optional<Container> container = open_container(source.input, options.encoding);
    const std::optional<JsonDocument> document = container ? parse_document(container->json, warnings) : std::nullopt;
    if (!document) return import_other(source, options, warnings);  // glTF 1 is a different format, which Assimp reads.
    const Json root = document->root();
    gltf::Budget budget(container->bytes.size());
    BufferViews views(root, *container, source, budget);
    Accessors accessors(root, views, budget);

    Scene scene;
    std::vector<ImportedNode> nodes = add_nodes(root, scene, warnings);
    add_materials(root, views, budget, scene, warnings);
    state_green(Green::up, scene.materials);
    PropertyKeeper keeper(container->bytes.size(), warnings);
    add_level(root, nodes, keeper, scene);
    add_colliders(root, accessors, nodes, scene);
    add_meshes(root, views, accessors, budget, nodes, keeper, scene);
    if (options.clips) {
        const std::vector<KeyedTake> takes = read_animations(root, accessors, budget, nodes, warnings);
        scene.clips = sample_takes(takes, scene.nodes, options, budget.input_size());
    }
    return scene;
}

}  // namespace kiln::offline
