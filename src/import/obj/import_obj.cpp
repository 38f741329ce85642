#include "obj/import_obj.hpp"

#include <numeric>

#include "common/far_meshes.hpp"
#include "import/placement.hpp"
#include "obj/geometry.hpp"
#include "obj/materials.hpp"
#include "obj/parsed_file.hpp"
#include "obj/structure.hpp"

namespace kiln::offline {
namespace obj {
namespace {

void place_mesh(RawMesh mesh, Structure structure, Scene& scene) {
    RawInstance instance{.node = structure.first_owner, .mesh = 0};
    instance.materials.resize(structure.materials.size());
    std::iota(instance.materials.begin(), instance.materials.end(), 0U);
    scene.nodes = std::move(structure.nodes);
    scene.meshes.push_back(std::move(mesh));
    scene.instances.push_back(std::move(instance));
}

}  // namespace

Scene import_in_pieces(const Source& source, const ImportOptions& options, std::size_t piece_size, Warnings& warnings) {
    Scene scene;
    scene.source_metres_per_unit = options.source_metres_per_unit;
    const TextInput text(source.input, options.encoding);
    Geometry geometry;
    ParsedFile file = parse_file(text, piece_size, geometry, warnings);
    if (file.totals().faces == 0) return scene;

    RawMesh mesh = geometry.finish(file, text, warnings);
    Structure structure = apply_state_changes(file, source.stem, mesh);
    add_materials(structure, !mesh.color_sets.empty(), source, options.encoding, scene, warnings);
    place_mesh(std::move(mesh), std::move(structure), scene);
    recentre_far_objects(scene, options.source_metres_per_unit,
                         [&](std::size_t) { return read_precise_positions(text, file); });
    change_basis(scene, assumed_basis(options));
    return scene;
}

}  // namespace obj

Scene import_obj(const Source& source, const ImportOptions& options, Warnings& warnings) {
    return obj::import_in_pieces(source, options, obj::default_piece_size, warnings);
}

}  // namespace kiln::offline
