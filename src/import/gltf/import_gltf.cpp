#include "gltf/parts.hpp"

namespace kiln::offline {

Scene import_gltf(const Source& source, const ImportOptions& options, Warnings& warnings) {
    using namespace gltf;
    const std::optional<Container> container = open_container(source.input, options.encoding);
    const std::optional<Document> document = container ? parse_document(container->json, warnings) : std::nullopt;
    if (!document) return import_other(source, options, warnings);  // Version 1 is another format but for its name.
    const tinygltf::Model& model = document->model;
    Views views(*document, *container, source);
    Accessors accessors(model, views);

    Scene scene;
    std::vector<Placed> placed = add_nodes(model, scene, warnings);
    add_materials(*document, views, scene);
    add_meshes(model, accessors, placed, scene, warnings);
    if (options.clips)
        scene.clips = sample_takes(read_takes(model, accessors, placed), scene.nodes, options.frame_rate, views.held());
    return scene;
}

}  // namespace kiln::offline
