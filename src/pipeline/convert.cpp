#include <fmt/core.h>

#include <map>

#include "bake.hpp"
#include "base/output.hpp"
#include "base/parallel.hpp"
#include "cook.hpp"
#include "find_images.hpp"
#include "pipeline/commands.hpp"
#include "read_source.hpp"
#include "skeleton.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code error;
    return fs::equivalent(a, b, error);
}

std::string stem_of(const fs::path& source, const ConvertOptions& options) {
    return options.name.empty() ? to_text(source.stem()) : options.name;
}

/// An asset's files in the output folder, which appear together.
class AssetFiles {
public:
    AssetFiles(const ConvertOptions& options, Report& report) : options_(options), report_(report) {
        if (options.strict && !report.diagnostics.list().empty()) {
            throw Failure({Code::strict, "there were warnings, and --strict was given"});
        }
    }

    void add(const std::string& name, std::span<const char> bytes) {
        const fs::path path = options_.output / to_path(name);
        if (std::ranges::find(report_.outputs, path) != report_.outputs.end()) return;
        outputs_.stage(path, bytes);
        report_.outputs.push_back(path);
    }

    void commit() {
        outputs_.commit();
        report_.timings.finished("write");
    }

private:
    const ConvertOptions& options_;
    Report& report_;
    Outputs outputs_;
};

Cooked convert_one(const ConvertOptions& options, const Rig* skeleton, Report& report) {
    const std::string stem = stem_of(report.source, options);
    Scene scene = cook(options.cook, skeleton, stem, report);
    find_images(scene, report.source, options.cook.texture_folders, options.output, report.diagnostics);
    report.timings.finished("images");
    Cooked cooked = pack(scene, options.cook, skeleton, report);
    if (!(cooked.model && (options.mesh || options.materials)) && !(options.clips && !scene.clips.empty())) {
        report.diagnostics.add({Code::nothing_to_cook, "the file has none of what --only asks for"});
    }

    // The model comes last, so that whoever sees it also finds what it refers to.
    AssetFiles files(options, report);
    if (options.materials && cooked.model) {
        for (const Image& image : scene.images) {
            if (!image.path.empty()) files.add(image.path, image.content);
        }
        files.add(stem + ".xml", write_material_xml(scene));
    }
    for (std::size_t i = 0; i < scene.clips.size() && options.clips; ++i)
        files.add(scene.clips[i].file, cooked.clips[i].bytes);
    if (options.mesh && cooked.model) files.add(stem + ".kmesh", cooked.model->bytes);
    files.commit();
    return cooked;
}

/// For each source, an earlier one whose outputs have the same names, or null.
std::vector<const fs::path*> find_clashes(std::span<const fs::path> sources, const ConvertOptions& options) {
    std::map<std::string, const fs::path*> owners;  // Names that differ only in letter case are one file on Windows.
    std::vector<const fs::path*> clashes(sources.size(), nullptr);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::error_code error;
        if (!fs::is_regular_file(sources[i], error) || !is_source(sources[i])) continue;
        const auto [owner, first] = owners.emplace(to_lower(stem_of(sources[i], options)), &sources[i]);
        if (!first && !same_file(*owner->second, sources[i])) clashes[i] = owner->second;
    }
    return clashes;
}

void add_bone_texture(const Cooked& model, std::span<const kiln::Clip> separate, const std::string& stem,
                      const ConvertOptions& options, Report& report) {
    continue_attempt(report, [&](Report&) {
        const Buffer<char> bytes = bake(model, separate, report.diagnostics);
        report.timings.finished("bones");
        AssetFiles files(options, report);
        if (!bytes.empty()) files.add(stem + ".kbones", bytes);
        files.commit();
    });
}

/// Each model of the call gets its own clips, and those of the call's sources that have no model.
void add_bone_textures(std::span<const Cooked> cooked, const std::optional<Skeleton>& skeleton,
                       const ConvertOptions& options, std::vector<Report>& reports) {
    std::vector<kiln::Clip> separate;
    for (const Cooked& source : cooked) {
        if (source.model) continue;
        for (const Opened<kiln::Clip>& clip : source.clips) separate.push_back(clip.view);
    }
    bool has_model = false;
    for (std::size_t i = 0; i < cooked.size(); ++i) {
        if (cooked[i].model)
            add_bone_texture(cooked[i], separate, stem_of(reports[i].source, options), options, reports[i]);
        has_model |= cooked[i].model.has_value();
    }
    const auto done = std::ranges::find(reports, false, &Report::failed);
    if (has_model || done == reports.end()) return;
    if (skeleton) {
        add_bone_texture(skeleton->cooked, separate, to_text(options.cook.skeleton.stem()), options, *done);
    } else {
        continue_attempt(*done, [](Report&) {
            throw Failure({Code::nothing_to_cook, "a bone texture needs a model, and there are only clips",
                           "name the character as another source, or with --skeleton"});
        });
    }
}

}  // namespace

std::vector<Report> convert(std::span<const fs::path> sources, const ConvertOptions& options) {
    std::optional<Skeleton> skeleton;
    const Report loading = attempt(options.cook.skeleton, [&](Report& report) {
        if (!report.source.empty()) skeleton = load_skeleton(options.cook, options.bone_texture);
    });

    const std::vector<const fs::path*> clashes = find_clashes(sources, options);
    std::vector<Report> reports(sources.size());
    std::vector<Cooked> kept(sources.size());
    parallel_tasks(sources.size(), [&](std::size_t i) {
        reports[i] = attempt(sources[i], [&](Report& report) {
            if (loading.failed) throw Failure(loading.diagnostics.list().back());
            if (clashes[i]) {
                throw Failure({Code::output_clash,
                               fmt::format("its outputs would replace those of {}", to_text(*clashes[i])),
                               "convert it on its own, with --name or another -o"});
            }
            // `kiln convert *.fbx --skeleton Hero.fbx` cooks the hero itself whole.
            const bool bound = skeleton && !same_file(sources[i], options.cook.skeleton);
            Cooked cooked = convert_one(options, bound ? &skeleton->rig : nullptr, report);
            if (options.bone_texture) kept[i] = std::move(cooked);
        });
    });
    if (options.bone_texture) add_bone_textures(kept, skeleton, options, reports);
    return reports;
}

}  // namespace kiln::offline
