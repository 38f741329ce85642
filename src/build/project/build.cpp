#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/parallel.hpp"
#include "build/project.hpp"
#include "cook/accepted_warnings.hpp"
#include "cook/lone_image.hpp"
#include "formats/formats.hpp"
#include "import/open_cooked.hpp"
#include "inputs/disk.hpp"
#include "inputs/rule_book.hpp"
#include "material/edit_file.hpp"
#include "project/planning.hpp"
#include "project/project_file.hpp"
#include "run_jobs.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// Windows compilers call their output .obj too. It starts with the code of x64, x86 or ARM64, or of a "big" object.
bool is_object_code(const fs::path& path) {
    std::string head;
    attempt(path, [&](Report&) { head = Input::open(path).head(4); });
    return head.starts_with("\x64\x86") || head.starts_with("\x4C\x01") || head.starts_with("\x64\xAA") ||
           head == std::string("\0\0\xFF\xFF", 4);
}

/// Whether a source among a folder's sorted entries would read this override file.
bool has_source(const std::string& overrides, std::span<const FolderEntry> entries) {
    const std::string stem = overrides.substr(0, overrides.size() - override_extension.size() + 1);
    for (auto entry = std::ranges::lower_bound(entries, stem, {}, &FolderEntry::name);
         entry != entries.end() && entry->name.starts_with(stem); ++entry) {
        const fs::path name = to_path(entry->name);
        if (source_formats().is_source(name) && to_text(override_file(name)) == overrides) return true;
    }
    // Windows finds the file in any letter case.
    return fs::path::preferred_separator == '\\' && std::ranges::any_of(entries, [&](const FolderEntry& entry) {
               const fs::path name = to_path(entry.name);
               return source_formats().is_source(name) &&
                      folded_name(to_text(override_file(name))) == folded_name(overrides);
           });
}

/// Adds the messages and inputs of the sources that a level refers to. The level fails if one of those has.
Report with_props(Report level, std::span<const Report> props) {
    const bool failed_itself = level.failed;
    const Warnings last = failed_itself ? std::exchange(level.diagnostics, {}) : Warnings();
    for (const bool failed : {false, true}) {  // An error comes last.
        for (const Report& prop : props) {
            if (prop.failed != failed) continue;
            for (Diagnostic diagnostic : prop.diagnostics.list()) {
                if (diagnostic.file.empty()) diagnostic.file = to_text(prop.source);
                level.diagnostics.add(std::move(diagnostic));
            }
            level.failed = level.failed || prop.failed;
            level.up_to_date = level.up_to_date && prop.up_to_date;
            level.inputs.insert(level.inputs.end(), prop.inputs.begin(), prop.inputs.end());
        }
    }
    level.diagnostics.merge(last);
    return level;
}

class Project : public std::enable_shared_from_this<Project> {
public:
    explicit Project(const BuildOptions& options) : options_(options), file_path_(options.folder / "kiln.toml") {
        if (known_status_of(to_text(file_path_)).kind != FileKind::absent || is_link(to_text(file_path_)))
            file_ = read_project_file(file_path_);
        sources_ = file_.sources.value_or(options.folder);
        defaults_.force = options.force;
        defaults_.reset_materials = options.reset_materials;
        defaults_.list_inputs = options.list_inputs;
        for (const Assignment& choice : file_.defaults) choice.apply(defaults_);
        for (const Assignment& choice : options.choices) {
            choice.apply(defaults_);
            if (choice.setting->name == "accept")
                Assignment{choice.setting, choice.words, options.folder}.apply(defaults_);
        }
        // `only` in kiln.toml says what the project consists of. --only merely limits one run.
        defaults_.keeps_other_outputs = std::ranges::any_of(
            options.choices, [](const Assignment& choice) { return choice.setting->name == "only"; });
        given_output_ = options.output.empty() ? file_.output : options.output;
        output_ = given_output_.value_or(options.folder / "cooked");
        real_folder_ = real(options.folder);
        real_sources_ = real(sources_);
        real_output_ = real(output_);
        prefix_ = real_sources_ == real_folder_ ? "" : from(real_folder_, real_sources_);
        used_ = std::vector<std::atomic<bool>>(file_.assets.size());
        for (const std::string& glob : file_.exclude) excluded_.add(glob);
        for (std::size_t i = 0; i < file_.assets.size(); ++i) {
            has_variants_ = has_variants_ || !file_.assets[i].variant.empty();
            for (const std::string& glob : file_.assets[i].files) {
                assets_.add(glob, i);
                if (const std::size_t dot = glob.rfind('.'); dot != std::string::npos)
                    by_extension_[to_lower(glob.substr(dot))].add(glob);
            }
        }
        for (Rule& rule : file_.rules) {
            if (rule.kind->name == "image") aim_at_images(rule);
        }
        rules_ = RuleBook(std::move(file_.rules), real_folder_);
    }

    /// Returns the sources, relative to their folder and sorted. Throws if a folder cannot be read.
    std::vector<std::string> find_sources(std::vector<fs::path>& folders) {
        if (known_status_of(real_sources_).kind != FileKind::folder) {
            throw Failure({Code::unreadable, "there is no such folder", "", {}, to_text(sources_)});
        }
        std::vector<std::string> found;
        walk("", found, folders);
        return found;
    }

    std::string inside_sources(const fs::path& source) {
        const std::string path = joined(real(source.parent_path()), to_text(source.filename()));
        return is_within(path, real_sources_) ? from(real_sources_, path) : "";
    }

    /// As inside_sources(), but throws for a file that is not there.
    std::string inside_or_refuse(const fs::path& source) {
        std::string inside = inside_sources(source);
        if (!inside.empty()) return inside;
        throw Failure(
            {Code::nothing_to_cook, "it is not among the sources of " + to_text(file_path_), "", {}, to_text(source)});
    }

    /// Plans the jobs of each source. Leaves `sources` with one entry for each job, without those that only repeat a
    /// cube map.
    std::vector<Job> jobs_for(std::vector<std::string>& sources) {
        std::vector<std::vector<Job>> planned(sources.size());
        parallel_blocks(sources.size(), 64, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) planned[i] = jobs_with_variants(sources[i]);
        });
        const std::vector<std::string> all = std::exchange(sources, {});
        std::vector<Job> jobs;
        jobs.reserve(all.size());
        std::set<std::string> cube_maps;
        for (std::size_t i = 0; i < all.size(); ++i) {
            std::vector<Job> own = std::move(planned[i]);
            if (repeats_cube_map(own[0], cube_maps)) continue;
            sources.insert(sources.end(), own.size(), all[i]);
            std::ranges::move(own, std::back_inserter(jobs));
        }
        return jobs;
    }

    /// Returns the source's own job, then one for each variant. Tables with one variant's name add up.
    std::vector<Job> jobs_with_variants(const std::string& inside, std::span<const Assignment> last = {}) {
        std::vector<Job> jobs;
        jobs.push_back(job_for(inside, last));
        if (!has_variants_) return jobs;
        std::map<std::string, std::vector<Assignment>> variants;
        for (const std::size_t i : assets_.find(from_project(inside))) {
            const ProjectFile::Asset& asset = file_.assets[i];
            if (asset.variant.empty()) continue;
            std::string name = asset.variant;
            if (const std::size_t star = name.find('*'); star != std::string::npos)
                name.replace(star, 1, jobs[0].plan.stem);
            if (folded_name(name) == folded_name(jobs[0].plan.stem)) {
                throw Failure({Code::syntax,
                               fmt::format("for {}: the variant has the name that the source has already", inside),
                               "give it another, such as \"*_far\"", Place::line(asset.line), to_text(file_path_)});
            }
            std::vector<Assignment>& choices = variants[folded_name(name)];
            choices.insert(choices.end(), asset.choices.begin(), asset.choices.end());
            choices.push_back({&setting_named("name"), {name}});
        }
        for (const auto& entry : variants) jobs.push_back(job_for(inside, last, entry.second));
        return jobs;
    }

    /// Any number of threads may call it at once.
    Job job_for(const std::string& inside, std::span<const Assignment> last = {},
                std::span<const Assignment> variant = {}) {
        const fs::path source = sources_ / to_path(inside);
        ConvertOptions options = options_for(inside, last, variant);
        // Clips must be the size of their model, whatever their own rules say.
        if (const std::string model = options.cook.skeleton.empty() ? "" : inside_sources(options.cook.skeleton);
            !model.empty() && source_formats().is_source(options.cook.skeleton)) {
            const CookOptions own = options_for(model, last).cook;
            options.cook.space = own.space;
            options.cook.units = own.units;
            options.cook.scale = own.scale;
            options.cook.skeleton_rules = own.rules;
        }
        if (const std::string conflict = format_conflict(options); !conflict.empty()) {
            throw Failure({Code::syntax, fmt::format("for {}: {}", inside, conflict), "", {}, to_text(file_path_)});
        }
        const std::string_view folder = folder_of(inside);
        const Destination destination{given_output_, folder.empty() ? output_ : output_ / to_path(folder),
                                      options_.folder, static_cast<std::size_t>(std::ranges::count(inside, '/'))};
        return std::move(plan_jobs(source, options, destination, disk_).at(0));
    }

    /// A rule that matches nothing, or an override file without a source, is most likely misnamed.
    Warnings unused_settings() const {
        Warnings warnings = unused_overrides_;
        for (std::size_t i = 0; i < used_.size(); ++i) {
            if (used_[i]) continue;
            warnings.add({Code::skipped, fmt::format("no source matches \"{}\"", file_.assets[i].files[0]),
                          "globs start from this file's folder", Place::line(file_.assets[i].line),
                          to_text(file_path_)});
        }
        return warnings;
    }

    /// `reports` are those of `sources`. Under --only, a cook may not have asked about every name.
    Warnings unused_rules(std::span<const std::string> sources, std::span<const Report> reports) {
        if (defaults_.keeps_other_outputs) return {};
        for (std::size_t i = 0; i < sources.size(); ++i) rules_.note_use(from_project(sources[i]), reports[i]);
        const Warnings unused = rules_.unused();
        Warnings warnings;
        for (Diagnostic warning : unused.list()) {
            if (roleless_lines_.contains(warning.place.value))
                warning.hint = "the rule sets how images in use are cooked; give it a role to cook them on their own";
            warnings.add(std::move(warning));
        }
        return warnings;
    }

    /// `last` is for the sources that references name.
    ProjectRun run(bool whole, const Progress& progress, const std::vector<Assignment>& last = {}) {
        ProjectRun run{to_path(real_folder_), to_path(real_sources_), output_, whole, progress};
        run.dry_run = options_.dry_run;
        run.jobs_of = [self = shared_from_this(), last](const fs::path& source) {
            const std::string inside = self->inside_sources(source);
            return self->would_find(inside) ? self->jobs_with_variants(inside, last) : std::vector<Job>();
        };
        if (!whole) return run;
        run.earlier_roots = record_folders(output_format(defaults_));
        run.earlier_roots.insert(run.earlier_roots.begin(), output_);
        return run;
    }

    std::vector<fs::path> record_folders(const OutputFormat& format) const {
        return format.record_folders({given_output_, output_, options_.folder});
    }

    void set_accepted_aside(Report& report) const {
        if (defaults_.accepted) defaults_.accepted->set_aside(report);
    }

private:
    std::string real(const fs::path& path) { return disk_.real_path(disk_.absolute(path)); }

    static std::string from(const std::string& folder, const std::string& path) {
        return to_text(to_path(path).lexically_relative(to_path(folder)));
    }

    /// Returns the path that globs are matched against.
    std::string from_project(const std::string& inside) const { return joined(prefix_, inside); }

    /// An [[image]] names images with `files`, whichever sources use them. With a role, it makes sources of them too.
    void aim_at_images(Rule& rule) {
        rule.match = std::exchange(rule.files, {});
        if (std::ranges::count(rule.values, "role", &RuleValue::key) == 0) {
            roleless_lines_.insert(rule.line);
            return;
        }
        for (const std::string& glob : rule.match) lone_images_.add(glob);
        has_lone_images_ = true;
    }

    /// An output folder that holds the sources holds the textures that were made of them too.
    bool is_own_texture(const std::string& inside) const {
        const std::string extension = extension_of(to_path(inside));
        if (!is_within(real_sources_, real_output_) || (extension != ".dds" && extension != ".ktx2")) return false;
        const std::optional<ImageInfo> info = describe_image(read_if_there(joined(real_sources_, inside)));
        return info && info->key != 0;
    }

    /// Takes a name that does not start with a dot.
    SourceFormat::Discovery discovery_of(const std::string& name) {
        using enum SourceFormat::Discovery;
        const auto [known, is_new] =
            discoveries_.try_emplace(name.substr(std::min(name.rfind('.'), name.size())), never);
        if (!is_new) return known->second;
        const fs::path path = to_path(name);
        const bool is_named = by_extension_.contains(extension_of(path));
        if (is_image_source(path)) return known->second = is_named || has_lone_images_ ? by_rule : never;
        const SourceFormat::Discovery own = source_formats().of(path).discovery;
        return known->second = own != by_rule || (is_named && source_formats().is_source(path)) ? own : never;
    }

    /// Whether the search takes this file for a source.
    bool is_discovered(const std::string& name, const std::string& inside) {
        const SourceFormat::Discovery discovery = discovery_of(name);
        if (discovery != SourceFormat::Discovery::by_rule) return discovery == SourceFormat::Discovery::always;
        const fs::path path = to_path(name);
        const auto globs = by_extension_.find(extension_of(path));
        const bool is_named = globs != by_extension_.end() && globs->second.matches(from_project(inside));
        if (!is_image_source(path)) return is_named;
        return (is_named || lone_images_.matches(from_project(inside))) && !is_own_texture(inside);
    }

    /// Whether find_sources() lists this file, which has no link among its folders.
    bool would_find(const std::string& inside) {
        const bool is_in_output = real_output_ != real_sources_ && is_within(real_output_, real_sources_) &&
                                  is_within(joined(real_sources_, inside), real_output_);
        return !inside.empty() && !is_in_output && ('/' + inside).find("/.") == std::string::npos &&
               !excluded_.matches(from_project(inside)) && is_discovered(inside.substr(inside.rfind('/') + 1), inside);
    }

    void walk(const std::string& inside, std::vector<std::string>& found, std::vector<fs::path>& folders) {
        const std::string folder = joined(real_sources_, inside);
        if (options_.list_inputs) folders.push_back(to_path(folder));
        std::error_code error;
        const std::vector<FolderEntry> entries = list_folder(folder, error);
        if (error) {
            throw Failure({Code::unreadable,
                           "cannot read the folder: " + error.message(),
                           "make it readable, or add it to exclude in kiln.toml",
                           {},
                           to_text(sources_ / to_path(inside))});
        }
        for (const FolderEntry& entry : entries) {
            const std::string path = joined(inside, entry.name);
            if (entry.name.starts_with('.')) continue;
            if (entry.kind == FileKind::folder) {
                const bool skipped =
                    joined(folder, entry.name) == real_output_ || excluded_.matches(from_project(path));
                if (!skipped) walk(path, found, folders);
                continue;
            }
            if (is_discovered(entry.name, path) && !excluded_.matches(from_project(path))) found.push_back(path);
            if (is_override_file(entry.name) && !has_source(entry.name, entries) &&
                !excluded_.matches(from_project(path)))
                unused_overrides_.add(unused_overrides(to_text(sources_ / to_path(path))));
        }
    }

    ConvertOptions options_for(const std::string& inside, std::span<const Assignment> last,
                               std::span<const Assignment> variant = {}) {
        ConvertOptions options = defaults_;
        options.cook.rules = rules_.for_source(from_project(inside));
        for (const std::size_t i : assets_.find(from_project(inside))) {
            used_[i] = true;
            if (!file_.assets[i].variant.empty()) continue;
            for (const Assignment& choice : file_.assets[i].choices) choice.apply(options);
        }
        for (const Assignment& choice : variant) choice.apply(options);
        for (const Assignment& choice : last) choice.apply(options);
        return options;
    }

    BuildOptions options_;
    fs::path file_path_;
    ProjectFile file_;
    GlobSet excluded_, assets_, lone_images_;
    std::map<std::string, GlobSet> by_extension_;  ///< The globs of [[asset]] tables that end in an extension.
    bool has_lone_images_ = false;
    bool has_variants_ = false;
    RuleBook rules_;
    std::set<std::uint64_t> roleless_lines_;  ///< Where the [[image]] rules without a role start.
    Disk disk_;
    ConvertOptions defaults_;
    fs::path sources_, output_;
    std::optional<fs::path> given_output_;
    std::string real_folder_, real_sources_, real_output_;
    std::string prefix_;  ///< The way from the project's folder to its sources.
    std::unordered_map<std::string, SourceFormat::Discovery> discoveries_;  ///< By extension, as it is spelled.
    std::vector<std::atomic<bool>> used_;
    Warnings unused_overrides_;
};

}  // namespace

ProjectRun run_of_any_format(const BuildOptions& options) {
    const auto project = std::make_shared<Project>(options);
    ProjectRun run = project->run(true, {});
    for (const auto& format : output_formats())
        std::ranges::move(project->record_folders(*format), std::back_inserter(run.earlier_roots));
    return run;
}

PlannedBuild plan_project(const BuildOptions& options) {
    const auto project = std::make_shared<Project>(options);
    std::vector<fs::path> folders;
    std::vector<std::string> sources = project->find_sources(folders);
    return {project->jobs_for(sources), project->run(false, {})};
}

Build build(const BuildOptions& options, const Progress& progress) {
    return build_and_keep_plan(options, progress, nullptr);
}

Build build_and_keep_plan(const BuildOptions& options, const Progress& progress, PlannedBuild* planned) {
    Build built;
    Report own = attempt(options.folder / "kiln.toml", [&](Report& report) {
        report.inputs.push_back(report.source);
        const auto project = std::make_shared<Project>(options);
        std::vector<std::string> sources = project->find_sources(report.inputs);
        std::vector<Job> jobs = project->jobs_for(sources);
        if (planned != nullptr) *planned = {jobs, project->run(false, {})};
        report.diagnostics = project->unused_settings();
        built = run_jobs(std::move(jobs), project->run(true, progress));
        report.diagnostics.merge(project->unused_rules(sources, built.reports));
        std::erase_if(built.reports, [](const Report& one) { return one.failed && is_object_code(one.source); });
        if (built.project.failed) throw Failure(built.project.diagnostics.list().back());
        report.diagnostics.merge(built.project.diagnostics);
        project->set_accepted_aside(report);
    });
    built.project = std::move(own);
    return built;
}

Build build_some(std::span<const fs::path> sources, const BuildOptions& options, const Progress& progress) {
    Build built;
    built.project = attempt(options.folder / "kiln.toml", [&](Report& report) {
        report.inputs.push_back(report.source);
        const auto project = std::make_shared<Project>(options);
        std::vector<std::string> inside;
        for (const fs::path& source : sources) inside.push_back(project->inside_or_refuse(source));
        std::vector<Job> jobs = project->jobs_for(inside);
        for (Job& job : jobs) job.options.bone_texture = false;
        built.reports = run_jobs(std::move(jobs), project->run(false, progress)).reports;
    });
    return built;
}

Report build_one(const fs::path& source, BuildOptions options) {
    return attempt(source, [&](Report& report) {
        const fs::path own_folder = to_path(Disk().real_path(to_text(absolute_path(source).parent_path())));
        Input::open(source);  // Before a mistyped path is taken for a project.
        options.folder = own_folder;
        while (!exists(options.folder / "kiln.toml")) {
            const fs::path above = to_path(folder_of(to_text(options.folder)));
            if (std::exchange(options.folder, above) == above) break;
        }
        if (!exists(options.folder / "kiln.toml")) options.folder = own_folder;
        report.inputs.push_back(options.folder / "kiln.toml");
        const auto project = std::make_shared<Project>(options);
        const std::string inside = project->inside_or_refuse(source);
        // A bone texture needs the other sources too, so it is left to `kiln build`.
        std::vector<Job> jobs{project->job_for(inside, options.choices)};
        jobs[0].options.bone_texture = false;
        const bool wants_all = jobs[0].options.mesh && jobs[0].options.materials && jobs[0].options.clips;
        std::vector<Assignment> for_props = options.choices;
        std::erase_if(for_props, [](const Assignment& choice) {
            return choice.setting->name == "name" || choice.setting->name == "skeleton";
        });
        std::vector<Report> reports = run_jobs(std::move(jobs), project->run(false, {}, for_props)).reports;
        report = with_props(std::move(reports[0]), std::span(reports).subspan(1));
        report.inputs.push_back(options.folder / "kiln.toml");
        // The caller has asked for this very source, so an empty one is an error after all.
        const std::vector<Diagnostic>& warnings = report.diagnostics.list();
        const auto empty = std::ranges::find(warnings, Code::nothing_to_cook, &Diagnostic::code);
        if (report.failed || !wants_all || empty == warnings.end() || !empty->file.empty()) return;
        Diagnostic fault = *empty;
        report.diagnostics = {};
        throw Failure(std::move(fault));
    });
}

Cooked open_outputs(const Report& report) {
    Disk disk;
    Inputs inputs(disk);
    Cooked cooked;
    for (const fs::path& output : report.outputs) {
        if (output.extension() == ".kclip") cooked.clips.push_back(open_clip(output, inputs));
        if (output.extension() == ".kmesh") {
            cooked.model = about_file(output, [&] { return open_file(output, inputs); }).model;
        }
    }
    return cooked;
}

}  // namespace kiln::offline
