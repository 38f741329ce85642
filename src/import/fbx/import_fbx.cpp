#include "fbx/instances.hpp"
#include "fbx/skipped.hpp"
#include "fbx/space.hpp"
#include "import/import.hpp"

namespace kiln::offline {

Scene import_fbx(const Source& source, const ImportOptions& options, Warnings& warnings) {
    using namespace fbx;
    const Document document = read_document(source.input, options.encoding, warnings);
    const Objects objects = read_objects(document, warnings);
    Hierarchy hierarchy = read_hierarchy(objects);
    const SpaceChange space = read_space_change(objects, hierarchy);
    const MeshPlan plan = plan_meshes(objects, space.mesh_matrix(), hierarchy);
    std::vector<Geometry> geometries = read_geometries(document, plan.meshes, warnings);

    Scene scene;
    scene.source_metres_per_unit = space.unit;
    scene.nodes = convert_nodes(hierarchy, space);
    add_instances(objects, plan.uses, geometries, scene);
    for (Geometry& geometry : geometries) scene.meshes.push_back(std::move(geometry.mesh));
    warn_about_skipped(objects, warnings);
    return scene;
}

}  // namespace kiln::offline
