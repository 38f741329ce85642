#include "cook.hpp"

#include "find_images.hpp"
#include "process/passes.hpp"
#include "read_source.hpp"

namespace kiln::offline {

Scene cook(const CookOptions& options, const std::filesystem::path& output, Report& report) {
    Warnings& warnings = report.diagnostics;
    Timings& timings = report.timings;
    Scene scene = read_source(report.source, options.import, warnings);
    timings.finished("import");
    const auto for_meshes = [&scene](void (*pass)(Mesh&)) {
        for_each_mesh(scene, [pass](Mesh& mesh, std::size_t) { pass(mesh); });
    };

    validate(scene);
    clean_names(scene, warnings);
    merge_slots(scene);
    timings.finished("validate");
    for_meshes(make_normals);
    timings.finished("normals");
    for_meshes(weld);
    timings.finished("weld");
    for_meshes(triangulate);
    split_by_node(scene);
    timings.finished("triangulate");
    scene.metres_per_unit = options.metres_per_unit.value_or(scene.source_metres_per_unit);
    convert_space(scene, options.space, options.scale / scene.metres_per_unit);
    timings.finished("space");
    make_tangents(scene);
    timings.finished("tangents");
    for_meshes(order);
    drop_unused(scene);
    measure_bounds(scene);
    timings.finished("order");

    if (scene.instances.empty())
        throw Failure({Code::nothing_to_cook, "the file has no triangles, so there is nothing to cook"});
    name_materials(scene, warnings);
    find_images(scene, report.source, options.texture_folders, output, warnings);
    timings.finished("images");
    return scene;
}

}  // namespace kiln::offline
