#include "make_asset.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cache/material_edits.hpp"
#include "cook.hpp"
#include "find_images.hpp"
#include "texture/image_file.hpp"
#include "texture/source_path.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// An image that the user named in an output's XML stays where it is.
Warnings find_beside(Scene& scene, std::size_t index, const fs::path& xml, Inputs& inputs) {
    Image& image = scene.images[index];
    const std::string& typed = image.wanted[0];
    const fs::path folder = xml.parent_path();
    std::string plain;
    for (const std::string& part : path_parts(typed)) plain = joined(plain, part);
    if (std::ranges::count(scene.images, plain, &Image::path) != 0) {
        image.path = plain;
        return {};
    }
    // The first try also sees images that kiln wrote for other assets.
    std::optional<fs::path> path = folder / to_path(plain);
    std::optional<std::string> content =
        inputs.kind(*path) == FileKind::folder ? std::nullopt : inputs.read_text(*path);
    if (!content && (path = follow_path(inputs, folder, typed))) content = inputs.read_text(*path);

    Warnings warnings;
    if (!content) {
        warnings.add({Code::texture_missing,
                      fmt::format("it names {}, which is not there", typed),
                      "put the image beside this file, or give its path from there",
                      {},
                      to_text(xml)});
    } else if (!image_extension(*content, typed)) {
        warnings.add({Code::texture_invalid,
                      fmt::format("it names {}, which is not an image", typed),
                      "save it as PNG, JPEG, TGA or DDS",
                      {},
                      to_text(xml)});
    } else {
        const fs::path found = inputs.real_path(path->parent_path()) / path->filename();
        image.path = printable(to_text(found.lexically_relative(inputs.real_path(folder))));
    }
    return warnings;
}

/// Classic images have bare names, so one may be the user's own, or the very file that was read.
bool is_users_image(const Image& image, const fs::path& path, OutputFolder& folder, Inputs& inputs,
                    Warnings& warnings) {
    if (status_of(folder.disk().absolute(path)).kind != FileKind::file || folder.is_our_image(path)) return false;
    if (!std::ranges::equal(inputs.read(path), image.content)) {
        warnings.add({Code::texture_ambiguous,
                      "kiln did not write this image, so it stays, though the source's differs",
                      "delete it to get the source's",
                      {},
                      to_text(path)});
    }
    return true;
}

/// Finds the images, and brings the scene's materials and the XML into line with the user's edits.
void add_materials(Scene& scene, const Job& job, OutputFolder& folder, Inputs& inputs, Product& product,
                   Report& report) {
    const ConvertOptions& options = job.options;
    const bool classic = options.cook.format != Format::native;
    const fs::path xml =
        classic ? classic_material_path(stem_of(job), options) : options.output / to_path(stem_of(job) + ".xml");
    std::vector<Warnings> about_images = find_images(scene, job.source, options.cook, inputs, report.diagnostics);
    if (classic) prepare_classic_images(scene, options, report.diagnostics);

    const std::optional<std::string> existing = options.reset_materials ? std::nullopt : inputs.read_text(xml);
    MergedMaterials merged =
        merge_materials(write_material_xml(scene), existing, existing ? folder.load_base(xml) : std::nullopt,
                        to_text(xml), options.cook.import.encoding, report.diagnostics);
    for (const MaterialFields& edits : merged.edits) {
        apply_fields(edits.fields, *std::ranges::find(scene.materials, edits.name, &Material::name), scene.images);
    }
    for (std::size_t i = about_images.size(); i < scene.images.size(); ++i) {
        about_images.push_back(find_beside(scene, i, xml, inputs));
    }

    std::set<std::string> paths;
    for (const std::uint32_t i : used_images(scene)) {
        report.diagnostics.merge(about_images[i]);
        paths.insert(scene.images[i].path);
    }
    if (!options.materials) return;
    for (Image& image : scene.images) {
        if (image.path.empty() || image.content.empty() || paths.erase(image.path) == 0) continue;
        const fs::path path = xml.parent_path() / to_path(image.path);
        if (classic && is_users_image(image, path, folder, inputs, report.diagnostics)) continue;
        product.files.push_back({path, Part::image, std::move(image.content)});
    }
    product.files.push_back(
        {xml, merged.base.plain ? Part::materials : Part::edited_materials, Buffer<char>::copy_of(merged.text)});
    product.base = std::move(merged.base);
}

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
