#include "cook.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "classic.hpp"
#include "open_cooked.hpp"
#include "process/classic.hpp"
#include "process/clips.hpp"
#include "process/passes.hpp"
#include "process/shipping.hpp"
#include "read_source.hpp"
#include "shipping.hpp"
#include "write/compress_model.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

void for_meshes(Scene& scene, void (*pass)(Mesh&)) {
    for_each_mesh(scene, [pass](Mesh& mesh, std::size_t) { pass(mesh); });
}

void convert_to_target(Scene& scene, const CookOptions& options, const Rig* skeleton) {
    const Space space = options.space.value_or(skeleton ? skeleton->space : Space::d3d);
    if (skeleton && skeleton->metres_per_unit == 0) skeleton = nullptr;  // A .mesh takes whatever unit the clip has.
    const double usual_unit = options.format == Format::native ? 1 : scene.source_metres_per_unit;
    scene.metres_per_unit = skeleton ? skeleton->metres_per_unit : usual_unit;
    if (options.units == Units::metres) scene.metres_per_unit = 1;
    if (options.units == Units::centimetres) scene.metres_per_unit = 0.01;
    if (options.units == Units::source) scene.metres_per_unit = scene.source_metres_per_unit;

    if (skeleton && space != skeleton->space) {
        throw Failure({Code::skeleton_mismatch, "the skeleton was cooked for another space",
                       "leave out --space, and the clips follow it"});
    }
    if (skeleton && std::abs(scene.metres_per_unit / skeleton->metres_per_unit - 1) > 1e-4) {
        throw Failure({Code::skeleton_mismatch,
                       fmt::format("the skeleton's unit is {:.4g} m, and this file's would be {:.4g} m",
                                   skeleton->metres_per_unit, scene.metres_per_unit),
                       "leave out --units, and the clips follow the skeleton"});
    }
    convert_space(scene, space, options.scale / scene.metres_per_unit);
}

void cook_model(Scene& scene, const CookOptions& options, Report& report) {
    Timings& timings = report.timings;
    const Shipping shipping = shipping_of(options);
    merge_slots(scene);
    limit_influences(scene, options.influences, report.diagnostics);
    for_meshes(scene, tidy_targets);
    timings.finished("weights");
    drop_unstored(scene, shipping.vertex);
    for_meshes(scene, make_normals);
    timings.finished("normals");
    for_meshes(scene, weld);
    timings.finished("weld");
    for_meshes(scene, triangulate);
    split_by_node(scene);
    timings.finished("triangulate");
    convert_to_target(scene, options, nullptr);
    timings.finished("space");
    if (shipping.vertex.has_tangents()) make_tangents(scene);
    timings.finished("tangents");
    for_meshes(scene, shipping.compress ? order_for_size : order);
    for_meshes(scene, finish_deformers);
    drop_unused(scene);
    gather_joints(scene);
    check_precision(scene, report.diagnostics);
    name_materials(scene, report.diagnostics);
    timings.finished("order");
    ship_meshes(scene, shipping, report);
    measure_bounds(scene);
    if (scene.instances.empty() && scene.clips.empty()) {
        throw Failure(
            {Code::nothing_to_cook, "the file has no triangles and no animation, so there is nothing to cook"});
    }
}

void cook_for_skeleton(Scene& scene, const CookOptions& options, const Rig& skeleton, Report& report) {
    if (scene.clips.empty()) {
        throw Failure({Code::nothing_to_cook, "the file has no animation, and --skeleton cooks only clips",
                       "convert it without --skeleton"});
    }
    scene.instances.clear();
    scene.meshes.clear();
    drop_unused(scene);
    convert_to_target(scene, options, &skeleton);
    if (is_classic_clip(report.source)) {
        bind_classic_clip(scene, skeleton, report.diagnostics);
    } else {
        bind_through_pivots(scene, skeleton, is_classic_mesh(options.skeleton), report.diagnostics);
    }
    report.timings.finished("bind");
}

std::vector<Opened<kiln::Clip>> pack_clips(const Scene& scene, const Rig& rig, double tolerance, Warnings& warnings) {
    std::vector<Buffer<char>> files(scene.clips.size());
    parallel_tasks(files.size(), [&](std::size_t i) {
        files[i] = write_clip(scene.clips[i], compress(scene.clips[i], rig, tolerance), rig);
    });
    std::vector<Opened<kiln::Clip>> clips;
    for (Buffer<char>& file : files) {
        const kiln::Clip& clip = clips.emplace_back(open_own<kiln::Clip>(std::move(file))).view;
        if (clip.error() <= 1.001 * tolerance) continue;
        const double millimetres = 1000 * rig.metres_per_unit;
        warnings.add({Code::clip_error,
                      fmt::format("clip \"{}\" is up to {:.3g} mm off, not {:.3g}: floats are no finer that far out",
                                  clip.name(), clip.error() * millimetres, tolerance * millimetres),
                      "move the animation nearer the origin, or allow more with --clip-error"});
    }
    return clips;
}

}  // namespace

Scene cook(const CookOptions& options, const Rig* skeleton, std::string_view stem, Inputs& inputs, Report& report) {
    Scene scene = read_source(report.source, options.import, inputs, report.diagnostics);
    report.timings.finished("import");
    validate(scene);
    clean_names(scene, report.diagnostics);
    check_scales(scene, report.diagnostics);
    report.timings.finished("validate");

    skeleton ? cook_for_skeleton(scene, options, *skeleton, report) : cook_model(scene, options, report);

    name_clips(scene, stem);
    extract_root_motion(scene, skeleton, options.root_motion);
    return scene;
}

Cooked pack(const Scene& scene, const CookOptions& options, const Rig* skeleton, Report& report) {
    Cooked cooked{.from_source = true};
    if (!scene.instances.empty()) {
        cooked.model = open_own<Model>(write_model(scene));
        check_packing(cooked.model->view, report.diagnostics);
        report.timings.finished("pack");
    }
    if (cooked.model && shipping_of(options).compress) {
        cooked.compressed_model = compress_model(cooked.model->bytes);
        report.timings.finished("compress");
    }
    if (scene.clips.empty()) return cooked;

    const Rig rig = skeleton ? *skeleton : cooked.model ? rig_of(cooked.model->view) : bare_rig(scene);
    const double tolerance = options.clip_error > 0 ? options.clip_error / rig.metres_per_unit : default_tolerance(rig);
    cooked.clips = pack_clips(scene, rig, tolerance, report.diagnostics);
    report.timings.finished("clips");
    return cooked;
}

}  // namespace kiln::offline
