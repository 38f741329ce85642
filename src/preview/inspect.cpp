#include "preview/inspect.hpp"

#include "cook/cook.hpp"
#include "formats/formats.hpp"
#include "import/open_cooked.hpp"
#include "material/find_images.hpp"

namespace kiln::offline {

Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report) {
    const std::filesystem::path& file = report.source;
    Disk disk;
    Inputs inputs(disk);
    if (!source_formats().is_source(file)) return open_file(file, inputs);
    CookedScene scene = cook(source_formats(), options, nullptr, to_text(file.stem()), inputs, report);
    const std::vector<Warnings> about_images =
        find_images(scene, file, image_options(options), inputs, report.diagnostics);
    warn_of_guessed_normal_maps(scene, report.diagnostics);
    for (const std::uint32_t i : used_images(scene)) report.diagnostics.merge(about_images[i]);
    finish_normal_maps(scene, report.diagnostics);
    Cooked cooked = pack(scene, options, nullptr, report);
    for (Image& image : scene.images) {
        if (!image.content.empty()) images.try_emplace(image.path, std::move(image.content));
    }
    cooked.source_variant = scene.source.variant;
    return cooked;
}

Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Cooked&)>& visit) {
    return attempt(file, [&](Report& report) {
        HeldImages images;
        visit(open_or_cook(options, images, report));
    });
}

Report inspect_match(const std::filesystem::path& file, const CookOptions& options,
                     const std::function<void(const JointMatch&)>& visit) {
    return attempt(file, [&](Report& report) {
        if (source_formats().of(file).is_cooked || source_formats().of(file).bind) {
            throw Failure({Code::skeleton_mismatch, "this file has no skeleton of its own to match",
                           "name the source that it was made from"});
        }
        Disk disk;
        Inputs inputs(disk);
        const Skeleton skeleton = about_file(
            options.skeleton, [&] { return output_format(ConvertOptions()).load_skeleton(options, false, inputs); });
        JointMatch match;
        cook(source_formats(), options, &skeleton.rig, to_text(file.stem()), inputs, report, &match);
        visit(match);
    });
}

}  // namespace kiln::offline
