#include "preview/preview.hpp"

#include <fmt/core.h>

#include "cook/bake.hpp"
#include "cook/cook.hpp"
#include "find_clip.hpp"
#include "formats/formats.hpp"
#include "import/open_cooked.hpp"
#include "inputs/dependencies.hpp"
#include "material/alpha_mode.hpp"
#include "material/edit_file.hpp"
#include "material/find_images.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

class PreviewLoader {
public:
    PreviewLoader(const PreviewOptions& options, Inputs& inputs, Report& report)
        : file_(report.source), options_(options), inputs_(inputs), report_(report) {}

    Preview load(bool& only_clips) {
        source_formats().is_source(file_) ? cook_source() : open_cooked_model();
        const std::optional<Opened<Model>>& model = preview_.cooked.model;
        only_clips = !preview_.cooked.clips.empty() &&
                     (!model || (model->view.instances().empty() && model->view.references().empty()));
        if (!model) {
            throw Failure(
                {Code::nothing_to_cook, "the file has no mesh", "open the model, and name a clip with --clip"});
        }
        read_materials(preview_.model(), preview_.materials, preview_.texture_images);
        for (const Reference& reference : preview_.model().references()) {
            const std::string path(reference.path);
            preview_.referenced_files.try_emplace(path, file_.parent_path() / to_path(path));
        }
        for (const Opened<Clip>& clip : preview_.cooked.clips)
            preview_.animations.push_back(bind_clip(preview_.model(), clip.view));
        if (!source_formats().is_source(file_)) {
            show_xml_edits();
            read_images();
            decide_version1_alpha_modes();
            add_own_clips();
        }
        if (options_.clips_beside) add_clips_beside();
        for (const std::string& name : options_.clips) add_requested_clip(name);
        if (!source_formats().is_source(file_)) open_bone_texture();
        return std::move(preview_);
    }

private:
    void cook_source() {
        CookedScene scene = cook(source_formats(), options_.cook, nullptr, to_text(file_.stem()), inputs_, report_);
        preview_.material_file = material_file_of(scene.source);
        for (const SourceReference& reference : report_.references) {
            const fs::path folder = inputs_.real_path(file_.parent_path() / ".");
            preview_.referenced_files[reference.path] = (folder / to_path(reference.source)).lexically_normal();
        }
        preview_.phong_colors = !scene.source.material_file.empty();
        const std::vector<Warnings> about_images =
            find_images(scene, file_, image_options(options_.cook), inputs_, report_.diagnostics);
        finish_normal_maps(scene, report_.diagnostics);
        preview_.cooked = pack(scene, options_.cook, nullptr, report_);
        for (const std::uint32_t i : used_images(scene)) {
            report_.diagnostics.merge(about_images[i]);
            Image& image = scene.images[i];
            if (!image.content.empty()) preview_.images.emplace(image.path, std::move(image.content));
        }
    }

    /// A source that comes with material XML is an output too, and its game reads that file.
    fs::path material_file_of(const SourceInfo& source) {
        const fs::path overrides = override_file(file_);
        return source.material_file.empty() || inputs_.kind(overrides) == FileKind::file ? overrides
                                                                                         : source.material_file;
    }

    void open_cooked_model() {
        preview_.cooked = open_file(file_, inputs_);
        preview_.material_file = fs::path(file_).replace_extension(".xml");
    }

    void show_xml_edits() {
        const fs::path& xml = preview_.material_file;
        const std::optional<std::string> text = about_file(xml, [&] { return inputs_.read_text(xml); });
        if (!text) return;
        for (const MaterialFields& edits : read_material_xml(*text, to_text(xml), report_.diagnostics)) {
            for (SceneMaterial& material : preview_.materials) {
                if (material.name == edits.name) apply_fields(edits.fields, material, preview_.texture_images);
            }
        }
    }

    /// Reads a file that the model can be shown without: a failure is only a warning.
    template <class Work>
    void if_readable(const fs::path& path, const Work& work) {
        try {
            about_file(path, work);
        } catch (const Failure& failure) {
            Diagnostic warning = failure.diagnostic();
            warning.fatal = false;
            report_.diagnostics.add(std::move(warning));
        }
    }

    void read_images() {
        for (const SceneMaterial& material : preview_.materials) {
            for (const SceneTexture& texture : material.textures) {
                const std::string& name = preview_.path_of(texture);
                if (preview_.images.contains(name)) continue;
                const fs::path path = file_.parent_path() / to_path(name);
                if_readable(path, [&] { preview_.images.emplace(name, inputs_.read(path)); });
            }
        }
    }

    /// Format version 1 has no alpha modes.
    void decide_version1_alpha_modes() {
        decide_alpha_modes(preview_.materials, [&](const SceneTexture& texture) {
            const auto image = preview_.images.find(preview_.path_of(texture));
            return image == preview_.images.end() ? std::span<const char>() : std::span<const char>(image->second);
        });
    }

    /// Returns the clip's index. A clip that is there already is not added again.
    std::size_t add_clip(Opened<Clip> clip) {
        Clips& clips = preview_.cooked.clips;
        for (std::size_t i = 0; i < clips.size(); ++i) {
            if (std::ranges::equal(clips[i].bytes, clip.bytes)) return i;
        }
        preview_.animations.push_back(bind_clip(preview_.model(), clip.view));
        clips.push_back(std::move(clip));
        return clips.size() - 1;
    }

    void add_own_clips() {
        for (const ClipFile& clip : preview_.model().clips()) {
            const fs::path path = file_.parent_path() / to_path(clip.path);
            if_readable(path, [&] { add_clip(open_clip(path, inputs_)); });
        }
    }

    /// Lists the clips of the model's kind in its folder, except another model's own.
    std::vector<fs::path> clip_files_beside() {
        std::vector<fs::path> paths;
        const std::string_view extension = source_formats().of(file_).clip_extension;
        const bool lists_clips = extension.empty();
        if (source_formats().is_source(file_) && lists_clips) return paths;
        const fs::path folder = file_.parent_path();
        for (const std::string& name : inputs_.ending(folder / ".", lists_clips ? ".kclip" : extension)) {
            if (!lists_clips ||
                inputs_.kind(folder / to_path(name.substr(0, name.find('@')) + ".kmesh")) != FileKind::file)
                paths.push_back(folder / to_path(name));
        }
        return paths;
    }

    void add_clips_beside() {
        CookOptions for_model = options_.cook;
        for_model.skeleton = file_;
        for (const fs::path& path : clip_files_beside()) {
            // A clip that does not match is another character's, which is no fault.
            attempt(path, [&](Report&) {
                inputs_.open(path);
                for (Opened<Clip>& clip : clips_in(path, preview_.model(), for_model)) add_clip(std::move(clip));
            });
        }
    }

    void add_requested_clip(const std::string& name) {
        const fs::path path = clip_in_file(name).file;
        const bool is_file = inputs_.kind(path.empty() ? to_path(name) : path) == FileKind::file;
        if (is_file) about_file(path, [&] { inputs_.open(path); });
        JointMatch match;
        Clips loaded;
        const Clip found = find_clip(preview_.cooked, file_, options_.cook, name, loaded, &match);
        std::map<std::string, SourceMotion, std::less<>> sources;
        if (is_file && !match.joints.empty())
            sources = about_file(path, [&] { return source_motions(path, options_.cook, preview_.model(), match); });
        // Names point into a clip's own bytes, which tells apart two clips that are called the same.
        const auto is_found = [&](const Opened<Clip>& clip) { return clip.view.name().data() == found.name().data(); };
        const Clips& known = preview_.cooked.clips;
        auto index = static_cast<std::size_t>(std::ranges::find_if(known, is_found) - known.begin());
        for (Opened<Clip>& clip : loaded) {
            const bool is_requested = is_found(clip);
            if (!is_requested && !is_file) continue;
            const auto source = sources.find(clip.view.name());
            const std::size_t added = add_clip(std::move(clip));
            if (is_requested) index = added;
            if (source != sources.end()) preview_.sources[added] = std::move(source->second);
        }
        preview_.requested_clips.push_back(index);
    }

    /// Opens the bone texture that the game will get, unless that lacks a requested clip.
    void open_bone_texture() {
        const fs::path path = fs::path(file_).replace_extension(".kbones");
        if (inputs_.kind(path) != FileKind::file) return;
        if_readable(path, [&] {
            std::optional<Opened<BoneTexture>> bones = open_file(path, inputs_).bones;
            if (!bones || !bones->view.fits(preview_.model())) {
                throw Failure({Code::skeleton_mismatch, "this is not the model's bone texture",
                               "cook the model again with --bone-texture"});
            }
            for (const std::size_t clip : preview_.requested_clips) {
                if (!bones->view.find_clip(preview_.cooked.clips[clip].view.name())) return;
            }
            preview_.cooked.bones = std::move(bones);
        });
    }

    const fs::path& file_;
    const PreviewOptions& options_;
    Inputs& inputs_;
    Report& report_;
    Preview preview_;
};

}  // namespace

PreviewResult load_preview(const fs::path& file, const PreviewOptions& options) {
    PreviewResult result;
    Disk disk;
    Inputs inputs(disk);
    result.report = attempt(
        file, [&](Report& report) { result.preview = PreviewLoader(options, inputs, report).load(result.only_clips); });
    result.dependencies = inputs.dependencies();
    return result;
}

std::vector<fs::path> paths_to_watch(const fs::path& file, std::span<const Dependency> dependencies) {
    Disk disk;
    std::set<std::string> listed_trees, paths{disk.absolute(file)};
    add_watched_paths(dependencies, disk, listed_trees, paths);
    std::vector<fs::path> watched;
    watched.reserve(paths.size());
    for (const std::string& path : paths) watched.push_back(to_path(path));
    return watched;
}

void add_bone_texture(Preview& preview, Warnings& warnings) {
    if (preview.cooked.bones || preview.cooked.clips.empty()) return;
    Buffer<char> bytes = bake(preview.cooked, {}, warnings);
    if (!bytes.empty()) preview.cooked.bones = open_own<BoneTexture>(std::move(bytes));
}

}  // namespace kiln::offline
