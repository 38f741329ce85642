#include <fmt/core.h>

#include <map>

#include "bake.hpp"
#include "base/output.hpp"
#include "base/parallel.hpp"
#include "classic.hpp"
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

    void add(const std::string& name, std::span<const char> bytes) { add_at(options_.output / to_path(name), bytes); }

    void add_at(const fs::path& path, std::span<const char> bytes) {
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

void convert_classic(const ConvertOptions& options, const Skeleton* skeleton, Report& report) {
    const std::string stem = stem_of(report.source, options);
    const fs::path& textures = options.classic.material_output;
    Scene scene = cook(options.cook, skeleton ? &skeleton->rig : nullptr, stem, report);
    const bool with_materials = options.materials && !scene.instances.empty();
    if (with_materials) {
        find_images(scene, report.source, options.cook.texture_folders, textures, report.diagnostics);
        prepare_classic_images(scene, options, report.diagnostics);
        report.timings.finished("images");
    }
    const std::vector<OutputFile> written = classic_files(scene, skeleton, stem, options, report.diagnostics);
    report.timings.finished("pack");

    AssetFiles files(options, report);
    if (with_materials) {
        for (const Image& image : scene.images) {
            if (!image.path.empty()) files.add_at(textures / to_path(image.path), image.content);
        }
        files.add_at(classic_material_path(stem, options), write_material_xml(scene));
    }
    for (const OutputFile& file : written) files.add_at(file.path, file.bytes);
    files.commit();
}

/// For each source, an earlier one whose outputs have the same names, or null.
std::vector<const fs::path*> find_clashes(std::span<const Job> jobs) {
    std::map<std::string, const fs::path*> owners;  // Names that differ only in letter case are one file on Windows.
    std::vector<const fs::path*> clashes(jobs.size(), nullptr);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const auto& [source, options, fault] = jobs[i];
        if (std::error_code error; !fs::is_regular_file(source, error) || !is_source(source)) continue;
        // Hero.mesh and Hero.clip give no file in common.
        const std::string stem = stem_of(source, options) + (is_classic_clip(source) ? "@" : "");
        const auto [owner, first] = owners.emplace(to_lower(to_text(options.output / to_path(stem))), &source);
        if (!first && !same_file(*owner->second, source)) clashes[i] = owner->second;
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
    const std::vector<Job> jobs = plan_jobs(sources, options);
    std::map<fs::path, std::pair<std::optional<Skeleton>, Report>> skeletons;
    for (const Job& job : jobs) {
        const auto [entry, is_new] = skeletons.try_emplace(job.options.cook.skeleton);
        if (!is_new || entry->first.empty()) continue;
        entry->second.second = attempt(entry->first, [&, entry = entry](Report&) {
            entry->second.first = load_skeleton(job.options.cook, options.bone_texture);
        });
    }

    const std::vector<const fs::path*> clashes = find_clashes(jobs);
    std::vector<Report> reports(jobs.size());
    std::vector<Cooked> kept(jobs.size());
    parallel_tasks(jobs.size(), [&](std::size_t i) {
        reports[i] = attempt(jobs[i].source, [&](Report& report) {
            const ConvertOptions& own = jobs[i].options;
            const auto& [skeleton, loading] = skeletons.at(own.cook.skeleton);
            if (jobs[i].fault) throw Failure(*jobs[i].fault);
            if (loading.failed) throw Failure(loading.diagnostics.list().back());
            if (clashes[i]) {
                throw Failure({Code::output_clash,
                               fmt::format("its outputs would replace those of {}", to_text(*clashes[i])),
                               "convert it on its own, with --name or another -o"});
            }
            // `kiln convert *.fbx --skeleton Hero.fbx` cooks the hero itself whole.
            const bool bound = skeleton && !same_file(report.source, own.cook.skeleton);
            if (own.cook.format != Format::native) return convert_classic(own, bound ? &*skeleton : nullptr, report);
            Cooked cooked = convert_one(own, bound ? &skeleton->rig : nullptr, report);
            if (options.bone_texture) kept[i] = std::move(cooked);
        });
    });
    if (options.bone_texture) add_bone_textures(kept, skeletons[options.cook.skeleton].first, options, reports);
    return reports;
}

}  // namespace kiln::offline
