#include "make_asset.hpp"

#include "add_materials.hpp"
#include "cook.hpp"

namespace kiln::offline {
namespace {

void add_native(const Scene& scene, const Job& job, const Rig* skeleton, Product& product, Report& report) {
    const ConvertOptions& options = job.options;
    Cooked cooked = pack(scene, options.cook, skeleton, report);
    for (std::size_t i = 0; i < scene.clips.size() && options.clips; ++i) {
        product.files.push_back(
            {options.output / to_path(scene.clips[i].file), Part::clip, std::move(cooked.clips[i].bytes)});
    }
    // The model comes last, so that whoever sees it also finds what it refers to.
    if (options.mesh && cooked.model) {
        Buffer<char>& bytes = cooked.compressed_model.empty() ? cooked.model->bytes : cooked.compressed_model;
        product.files.push_back({options.output / to_path(stem_of(job) + ".kmesh"), Part::mesh, std::move(bytes)});
    }
    if (product.files.empty())
        report.diagnostics.add({Code::nothing_to_cook, "the file has none of what --only asks for"});
}

}  // namespace

std::string stem_of(const Job& job) {
    return job.options.name.empty() ? to_text(job.source.stem()) : job.options.name;
}

Product make_asset(const Job& job, const Skeleton* skeleton, OutputFolder& folder, Inputs& inputs, Report& report) {
    const ConvertOptions& options = job.options;
    const bool classic = options.cook.format != Format::native;
    const Rig* rig = skeleton ? &skeleton->rig : nullptr;
    Scene scene = cook(options.cook, rig, stem_of(job), inputs, report);

    Product product{.has_model = !scene.instances.empty()};
    if (!options.mesh) product.unasked.push_back(Part::mesh);
    if (!options.clips) product.unasked.push_back(Part::clip);
    if (!options.materials) product.unasked.push_back(Part::materials);
    if (!options.materials || !options.mesh) product.unasked.push_back(Part::image);  // An older file may name them.

    if (product.has_model && (options.materials || !classic))
        add_materials(scene, job, folder, inputs, product, report);
    report.timings.finished("images");
    if (!classic) {
        add_native(scene, job, rig, product, report);
        return product;
    }
    for (OutputFile& file : classic_files(scene, skeleton, stem_of(job), options, report.diagnostics)) {
        product.files.push_back(
            {file.path, is_classic_mesh(file.path) ? Part::mesh : Part::clip, std::move(file.bytes)});
    }
    report.timings.finished("pack");
    return product;
}

}  // namespace kiln::offline
