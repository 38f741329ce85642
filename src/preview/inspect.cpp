#include "preview/inspect.hpp"

#include <set>

#include "cook/cook.hpp"
#include "cook/image_settings.hpp"
#include "cook/lone_image.hpp"
#include "formats/formats.hpp"
#include "import/open_cooked.hpp"
#include "material/find_images.hpp"

namespace kiln::offline {
namespace {

ServedTexture serve_in_memory(const TextureRequest& request, TextureScheduler& scheduler) {
    return scheduler.serve(request,
                           [&] { return served_as(cook_texture(request.source, request.recipe, request.key)); });
}

/// Makes the GPU textures that the options ask for, and keeps only their descriptions.
std::vector<DescribedImage> describe_cooked_images(CookedScene& scene, const CookOptions& options, Inputs& inputs,
                                                   Report& report) {
    TextureScheduler scheduler;
    GpuTextures textures(scene, "textures/", material_recipes(options, scene.space, inputs, report));
    textures.cook(
        {}, [&](const TextureRequest& request) { return serve_in_memory(request, scheduler); }, report.diagnostics);
    std::set<std::string> listed{""};
    std::vector<DescribedImage> described;
    for (const std::uint32_t i : used_images(scene)) {
        const Image& image = scene.images[i];
        if (!listed.insert(image.path).second) continue;
        const auto file = textures.files().find(image.path);
        described.push_back({image.path, file != textures.files().end() ? file->second.served.value().info
                                                                        : describe_image(image.content, image.path)});
    }
    return described;
}

std::vector<DescribedImage> describe_images_beside(const Model& model, const std::filesystem::path& folder) {
    std::set<std::string_view> listed;
    std::vector<DescribedImage> described;
    for (const Material& material : model.materials()) {
        for (const Texture& texture : material.textures) {
            if (!listed.insert(texture.path).second) continue;
            DescribedImage& image = described.emplace_back(DescribedImage{std::string(texture.path)});
            if (to_path(texture.path).has_root_path()) continue;
            attempt(folder / to_path(texture.path), [&](Report& file) {
                image.info = describe_image(Input::open(file.source).read_all(), image.path);
            });
        }
    }
    return described;
}

/// A DDS or KTX2 file is described as it is, unless the options ask for a texture.
DescribedImage describe_lone_image(const CookOptions& options, Report& report) {
    Disk disk;
    Inputs inputs(disk);
    const std::filesystem::path& file = report.source;
    const std::string extension = extension_of(file);
    if ((extension == ".dds" || extension == ".ktx2") && !options.images.textures && !options.images.codec) {
        const std::optional<ImageInfo> info = describe_image(inputs.read(file));
        if (info && info->codec) return {to_text(file.filename()), info};
        throw Failure({Code::damaged, "the texture is damaged, or has a codec or a shape that kiln does not read"});
    }
    ConvertOptions native;
    native.cook = options;
    const Job job = plan_image(file, native, {}, output_format(native), disk);
    if (job.fault) throw Failure(*job.fault);
    TextureScheduler scheduler;
    std::optional<ImageInfo> info;
    const auto serve = [&](const TextureRequest& request, const std::filesystem::path&) {
        ServedTexture served = serve_in_memory(request, scheduler);
        info = served.info;
        return served;
    };
    const OutputFile output = make_image(job, serve, inputs, report);
    return {to_text(output.path), info ? info : describe_image(output.bytes, to_text(output.path))};
}

/// `after_materials` may still change which files the textures name.
Cooked cook_in_memory(const CookOptions& options, Inputs& inputs, Report& report,
                      const std::function<void(CookedScene&)>& after_materials) {
    const std::filesystem::path& file = report.source;
    CookedScene scene = cook(source_formats(), options, nullptr, to_text(file.stem()), inputs, report);
    const std::vector<Warnings> about_images =
        find_images(scene, file, image_options(options), inputs, report.diagnostics);
    warn_of_guessed_normal_maps(scene, report.diagnostics);
    for (const std::uint32_t i : used_images(scene)) report.diagnostics.merge(about_images[i]);
    finish_normal_maps(scene, report.diagnostics);
    after_materials(scene);
    Cooked cooked = pack(scene, options, nullptr, report);
    cooked.source_variant = scene.source.variant;
    return cooked;
}

}  // namespace

Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report) {
    Disk disk;
    Inputs inputs(disk);
    if (!source_formats().is_source(report.source)) return open_file(report.source, inputs);
    return cook_in_memory(options, inputs, report, [&](CookedScene& scene) {
        for (Image& image : scene.images) {
            if (!image.content.empty()) images.try_emplace(image.path, std::move(image.content));
        }
    });
}

Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Inspection&)>& visit) {
    return attempt(file, [&](Report& report) {
        Disk disk;
        Inputs inputs(disk);
        Inspection seen;
        if (is_image_source(file)) {
            seen.lone_image = describe_lone_image(options, report);
        } else if (source_formats().is_source(file)) {
            seen.cooked = cook_in_memory(options, inputs, report, [&](CookedScene& scene) {
                seen.images = describe_cooked_images(scene, options, inputs, report);
            });
        } else {
            seen.cooked = open_file(file, inputs);
            if (seen.cooked.model) seen.images = describe_images_beside(seen.cooked.model->view, file.parent_path());
        }
        visit(seen);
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
