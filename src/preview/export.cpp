#include "preview/export.hpp"

#include "base/output.hpp"
#include "export/glb.hpp"
#include "export/obj.hpp"
#include "find_clip.hpp"
#include "formats/formats.hpp"
#include "preview/inspect.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

const Model& model_to_export(const Cooked& cooked, const fs::path& file, const fs::path& output) {
    if (!cooked.model) {
        throw Failure({Code::nothing_to_cook, "the file has no mesh", "export the model, and name a clip with --clip"});
    }
    if (std::error_code error; fs::equivalent(file, output, error)) {
        throw Failure({Code::output_clash, "the output would replace this file", "choose another name with -o"});
    }
    return cooked.model->view;
}

/// The clips of a model that does not list them are those in its folder.
std::vector<fs::path> clip_files(const Cooked& cooked, const fs::path& file) {
    std::vector<fs::path> paths;
    if (const std::string_view extension = source_formats().of(file).clip_extension; !extension.empty()) {
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path() / ".", error)) {
            if (extension_of(entry.path()) == extension) paths.push_back(normal_path(entry.path()));
        }
        std::ranges::sort(paths);
    } else if (!cooked.from_source) {
        for (const ClipFile& clip : cooked.model->view.clips())
            paths.push_back(file.parent_path() / to_path(clip.path));
    }
    return paths;
}

/// `loaded` keeps the bytes of those that are not among the clips of `cooked`.
std::vector<Animation> own_animations(const Cooked& cooked, const fs::path& file, CookOptions options, Clips& loaded,
                                      Warnings& warnings) {
    const Model& model = cooked.model->view;
    std::vector<Animation> animations;
    animations.reserve(cooked.clips.size());
    for (const Opened<Clip>& clip : cooked.clips) animations.push_back(bind_clip(model, clip.view));
    options.skeleton = file;
    for (const fs::path& path : clip_files(cooked, file)) {
        try {
            for (Opened<Clip>& clip : clips_in(path, model, options)) {
                animations.push_back(bind_clip(model, loaded.emplace_back(std::move(clip)).view));
            }
        } catch (const Failure& failure) {
            warnings.add({.code = failure.diagnostic().code,
                          .message = "this clip is left out: " + failure.diagnostic().message,
                          .hint = "name the clips to export with --clip",
                          .file = to_text(path)});
        }
    }
    return animations;
}

}  // namespace

Report export_obj(const fs::path& file, const CookOptions& options, const ExportOptions& wanted) {
    return attempt(file, [&](Report& report) {
        HeldImages unused;
        const Cooked cooked = open_or_cook(options, unused, report);
        const Model& model = model_to_export(cooked, file, wanted.output);
        Pose pose(model);
        Matrix world;
        if (!wanted.clip.empty()) {
            Clips loaded;
            const Clip clip = find_clip(cooked, file, options, wanted.clip, loaded);
            bind_clip(model, clip).sample(wanted.time, pose);
            pose.update();
            world = kiln::to_matrix(clip.root_motion(0, wanted.time));
        }
        Outputs outputs;
        outputs.stage(wanted.output, write_obj(model, pose, world, !wanted.clip.empty()));
        outputs.commit();
    });
}

Report export_glb(const fs::path& file, const CookOptions& options, const fs::path& output,
                  std::span<const std::string> clips) {
    return attempt(file, [&](Report& report) {
        HeldImages images;
        const Cooked cooked = open_or_cook(options, images, report);
        const Model& model = model_to_export(cooked, file, output);
        std::vector<Clips> loaded(clips.size() + 1);
        std::vector<Animation> animations;
        if (clips.empty()) animations = own_animations(cooked, file, options, loaded[0], report.diagnostics);
        for (std::size_t i = 0; i < clips.size(); ++i) {
            animations.push_back(bind_clip(model, find_clip(cooked, file, options, clips[i], loaded[i])));
        }
        for (const Instance& instance : model.instances()) {
            if (instance.dual_quaternion)
                report.diagnostics.add(
                    {Code::skipped, "glTF has no dual-quaternion skins, so one is blended linearly"});
        }
        const GlbMaps maps = gather_maps(model, images, file.parent_path(), report.diagnostics);
        replace_file(output, write_glb(model, animations, maps, printable(to_text(file.stem()))));
    });
}

}  // namespace kiln::offline
