#include "cook/make_asset.hpp"

#include <fmt/core.h>

#include "add_materials.hpp"
#include "cook/cook.hpp"
#include "cook/lone_image.hpp"

namespace kiln::offline {
namespace {

/// Returns the kinds of output that --only leaves as they are.
std::vector<OutputKind> retained_kinds(const ConvertOptions& options) {
    std::vector<OutputKind> kinds;
    if (!options.keeps_other_outputs) return kinds;
    if (!options.mesh) kinds.push_back(OutputKind::mesh);
    if (!options.clips) kinds.push_back(OutputKind::clip);
    if (!options.materials) kinds.push_back(OutputKind::materials);
    if (!options.materials || !options.mesh) kinds.push_back(OutputKind::image);  // An older file may name them.
    return kinds;
}

/// Material XML depends on the space through its UV transforms. Models and clips depend on the lengths too.
std::string conventions_of(OutputKind kind, const CookedScene& scene, const Job& job) {
    if (kind == OutputKind::image) return {};
    std::string space = fmt::format("{} {};", job.options.format, static_cast<int>(scene.space));
    if (is_material_file(kind)) return space;
    const CookOptions& cook = job.plan.cook;
    return fmt::format("{}{:.6g} {} {} {};", space, scene.metres_per_unit, cook.scale,
                       cook.import.source_metres_per_unit, static_cast<int>(cook.import.source_up));
}

/// To --only, an image counts among the materials.
CookedAsset make_image_asset(const Job& job, EarlierOutputs& earlier, Inputs& inputs, Report& report) {
    CookedAsset asset;
    const auto serve = [&](const TextureRequest& request, const std::filesystem::path& path) {
        return earlier.serve_texture(request, path, job.options.force);
    };
    if (job.options.materials) {
        asset.files.push_back(make_image(job, serve, inputs, report));
    } else if (job.options.keeps_other_outputs) {
        asset.retained = {OutputKind::lone_image};
    }
    return asset;
}

}  // namespace

CookedAsset make_asset(const Job& job, const Skeleton* skeleton, EarlierOutputs& earlier, Inputs& inputs,
                       Report& report) {
    if (job.plan.is_image) return make_image_asset(job, earlier, inputs, report);
    const OutputFormat& format = *job.plan.format;
    const auto held = std::make_shared<CookedScene>(
        cook(format.sources, job.plan.cook, skeleton ? &skeleton->rig : nullptr, job.plan.stem, inputs, report));
    CookedScene& scene = *held;

    CookedAsset asset{.outline = {.has_model = !scene.instances.empty()}, .retained = retained_kinds(job.options)};
    asset.outline.references = report.references;
    asset.outline.metres_per_unit = scene.metres_per_unit;
    if (asset.outline.has_model && (job.options.materials || format.traits.embeds_materials)) {
        add_materials(scene, job, earlier, inputs, asset, report);
    }
    if (format.traits.embeds_materials) finish_normal_maps(scene, report.diagnostics);
    report.timings.finished("images");

    if (!job.options.clips && format.traits.lists_clips) scene.clips.clear();
    for (OutputFile& file : format.write(scene, job, skeleton, report)) asset.files.push_back(std::move(file));
    for (OutputFile& file : asset.files) {
        file.conventions = conventions_of(file.kind, scene, job);
        if (file.streamed) asset.scene = held;
    }
    const bool is_limited = !job.options.mesh || !job.options.materials || !job.options.clips;
    if (asset.files.empty() && is_limited)
        report.diagnostics.add({Code::nothing_to_cook, "the file has none of what --only asks for"});
    return asset;
}

Skeleton load_skeleton(const Job& job, bool with_clips, Inputs& inputs) {
    const Plan& plan = job.plan;
    CookOptions options = plan.cook;
    options.rules = with_clips ? options.skeleton_rules : Rules();
    return about_file(plan.cook.skeleton, [&] { return plan.format->load_skeleton(options, with_clips, inputs); });
}

}  // namespace kiln::offline
