#include "run_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>

#include "base/parallel.hpp"
#include "bone_textures.hpp"
#include "cook/accepted_warnings.hpp"
#include "cook/lone_image.hpp"
#include "cook/make_asset.hpp"
#include "formats/formats.hpp"
#include "moved_edits.hpp"
#include "references.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// Jobs that are planned together, and share one folder of records.
class Run final : RunCache {
public:
    Run(std::vector<Job> jobs, const ProjectRun& project, OutputFolder& folder, ReferenceGraph& references)
        : jobs_(std::move(jobs)),
          project_(project),
          folder_(folder),
          references_(references),
          tasks_(jobs_.size()),
          stems_(jobs_.size()),
          moved_edits_(jobs_, tasks_, folder_),
          owner_(project.folder.empty() ? "" : project_name(project.folder, folder.disk())) {}

    /// Returns the further jobs that the references of these need.
    std::vector<Job> cook() {
        references_.begin_round(jobs_);
        for (const auto& format : output_formats()) format->relate(jobs_, *this);
        each([&](std::size_t i) { describe(i); });
        wanted_ids_.reserve(tasks_.size());
        for (const Task& task : tasks_) wanted_ids_.insert(task.target.id);
        find_clashes();
        update(false);
        update(true);
        return references_.add(jobs_, tasks_);
    }

    /// Call it once the references are settled.
    std::vector<Report> finish() {
        std::set<std::string> expanded;
        for (Task& task : tasks_) {
            if (task.options->list_inputs) list_inputs(task, disk(), expanded);
        }
        wanted_ids_.merge(update_bone_textures(jobs_, tasks_, folder_));
        if (owner_.empty()) moved_edits_.warn_of_unadopted();
        std::vector<Report> reports;
        reports.reserve(tasks_.size());
        for (Task& task : tasks_) {
            if (task.options->accepted) task.options->accepted->set_aside(task.report);
        }
        for (Task& task : tasks_) reports.push_back(std::move(task.report));
        return reports;
    }

    /// Deletes what is no longer made. A source in `failed`, by Disk::in_real_folder(), keeps its outputs under any
    /// name.
    void clean_up(const std::set<std::string>& failed, Build& build) {
        if (!owner_.empty()) moved_edits_.remove_adopted(build.removed);
        for (const std::string& id : dropped(wanted_ids_)) {
            const Record record = folder_.load(id).value_or(Record());
            if (failed.contains(disk().in_real_folder(folder_.source_of(record)))) continue;
            const std::string xml = moved_edits_.abandoned_file(record);
            if (xml.empty()) {
                folder_.retire(id);
                continue;
            }
            build.project.diagnostics.add(moved_edits_.unused_edits(xml));
            folder_.retire_all_but(id, record, xml);
        }
        if (project_.whole) moved_edits_.warn_of_unrecorded(build.project.diagnostics);
        std::ranges::move(folder_.sweep(), std::back_inserter(build.removed));
    }

private:
    struct SharedSkeleton {
        Inputs inputs;
        std::optional<Skeleton> skeleton = {};
        Report report = {};
    };

    Disk& disk() { return folder_.disk(); }
    std::string real(const fs::path& path) { return disk().real_path(disk().absolute(path)); }

    void each(const std::function<void(std::size_t)>& visit) {
        parallel_blocks(jobs_.size(), 32, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) visit(i);
        });
    }

    /// Returns the cache key of the options, with those of the plan in place of the user's.
    std::string key_of(ConvertOptions options, const Plan& plan) const {
        options.cook = plan.cook;
        return settings_key(options, [this](const fs::path& path) { return folder_.spelled(path); });
    }

    Target target_of(const Job& job, const std::string& suffix = {}) {
        const Plan& plan = job.plan;
        std::string key =
            fmt::format("{}source={}\noutput={}\n", key_of(job.options, plan), folder_.spelled(job.source),
                        to_text(plan.material_file.lexically_relative(plan.output)));
        if (plan.image_depth != 0) key += fmt::format("images={}\n", plan.image_depth);
        for (const auto& [name, value] : plan.values) key += fmt::format("{}={}\n", name, value);
        return {folder_.id_of(job.source, plan.output, plan.stem + suffix), key, owner_, job.options.force,
                plan.cook.rules};
    }

    std::vector<std::string> dropped(const std::unordered_set<std::string>& ids) const {
        return project_.whole ? folder_.others_of(owner_, ids) : std::vector<std::string>();
    }

    /// Returns the records whose edits a new source may take over. Outside a whole build, their sources must be gone.
    std::vector<std::string> former_ids() {
        if (project_.whole) return dropped(wanted_ids_);
        std::vector<std::string> ids = folder_.ids_without_source();
        std::erase_if(ids, [&](const std::string& id) { return wanted_ids_.contains(id); });
        return ids;
    }

    std::vector<Outline> outlines(const OutputFormat& format, const Survey& survey) override {
        const ConvertOptions plain;
        std::vector<Task> tasks(jobs_.size());
        const auto is_wanted = [&](const Job& job) { return !job.fault && job.plan.format == &format; };
        parallel_tasks(jobs_.size(), [&](std::size_t i) {
            tasks[i] = {target_of(jobs_[i], "/outline"), &plain, {.source = jobs_[i].source}};
            if (is_wanted(jobs_[i])) check_task(tasks[i], folder_);
        });
        std::vector<Task*> stale;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            wanted_ids_.insert(tasks[i].target.id);
            if (is_wanted(jobs_[i]) && !tasks[i].record) stale.push_back(&tasks[i]);
        }
        for_each_within_memory(stale, [&](Task& task) {
            const Job& job = jobs_[static_cast<std::size_t>(&task - tasks.data())];
            cook_task(task, folder_, [&](Inputs& inputs, Report&) { return CookedAsset{survey(job, inputs)}; });
        });
        std::vector<Outline> found(tasks.size());
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            if (tasks[i].report.machine_failed()) {
                // The source keeps its old outputs, so the other jobs must still match those.
                jobs_[i].fault = tasks[i].report.diagnostics.list().back();
                tasks[i].record = folder_.load(tasks[i].target.id);
            }
            if (tasks[i].record) found[i] = std::move(tasks[i].record->outline);
        }
        return found;
    }

    bool is_regenerated(const fs::path& file) override {
        if (!regenerated_) {
            std::vector<std::string> ids = dropped({});
            for (const Job& job : jobs_) ids.push_back(folder_.id_of(job.source, job.plan.output, job.plan.stem));
            regenerated_ = folder_.unedited_outputs(ids);
        }
        return regenerated_->contains(real(file));
    }

    void describe(std::size_t i) {
        const Job& job = jobs_[i];
        tasks_[i] = {target_of(job), &job.options, {.source = job.source}};
        // A model, a file of only clips and an image may share a stem, as they have no output in common.
        const char* kind = job.plan.is_image ? "/" : source_formats().of(job.source).only_clips ? "@" : "";
        stems_[i] = folded_name(joined(folder_.spelled(job.plan.output), job.plan.stem)) + kind;
        if (job.fault) fail(tasks_[i], *job.fault);
    }

    static void fail(Task& task, const Diagnostic& diagnostic) {
        continue_attempt(task.report, [&](Report&) { throw Failure(diagnostic); });
    }

    /// Names that differ only in letter case are one file on Windows.
    void find_clashes() {
        std::unordered_map<std::string_view, std::size_t> owners(jobs_.size());
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            const fs::path& source = jobs_[i].source;
            const auto [owner, first] = owners.emplace(stems_[i], i);
            if (first || tasks_[i].report.failed) continue;
            const fs::path& other = jobs_[owner->second].source;
            const auto can_cook = [&](const fs::path& path) {
                return (source_formats().is_source(path) || is_image_source(path)) &&
                       status_of(disk().absolute(path)).kind == FileKind::file;
            };
            if (!can_cook(other)) owner->second = i;
            if (!can_cook(other) || !can_cook(source) || real(other) == real(source)) continue;
            if (owner_.empty()) {
                fail(tasks_[i], {Code::output_clash, "its outputs would replace those of " + to_text(other),
                                 "convert it on its own, with --name or another -o"});
                continue;
            }
            // In a project neither comes first, and a new file must not take over a model that the game has.
            for (const auto& [own, rival] : {std::pair(i, other), std::pair(owner->second, source)}) {
                if (tasks_[own].report.failed) continue;
                fail(tasks_[own], {Code::output_clash, "its outputs have the names of those of " + to_text(rival),
                                   "rename one, or give it a name in kiln.toml"});
            }
        }
    }

    /// `kiln convert *.fbx --skeleton Hero.fbx` cooks the hero itself whole.
    bool is_bound(const Job& job) {
        return !job.plan.cook.skeleton.empty() && real(job.source) != real(job.plan.cook.skeleton);
    }

    const SharedSkeleton* skeleton_for(const Job& job) {
        if (!is_bound(job)) return nullptr;
        ConvertOptions format_only;
        format_only.format = job.options.format;
        const auto [entry, is_new] =
            skeletons_.try_emplace(key_of(format_only, job.plan), SharedSkeleton{Inputs(disk())});
        SharedSkeleton& shared = entry->second;
        if (!is_new) return &shared;
        shared.report = attempt(job.plan.cook.skeleton, [&](Report&) {
            shared.skeleton = load_skeleton(job, false, shared.inputs);
            shared.skeleton->cooked = {};
        });
        shared.inputs.dependencies();
        return &shared;
    }

    /// A cooked skeleton may be an output of this very run, so the jobs that have one come late.
    void update(bool late) {
        const auto is_due = [&](std::size_t i) {
            const fs::path& skeleton = jobs_[i].plan.cook.skeleton;
            const bool is_late =
                !skeleton.empty() && source_formats().of(skeleton).discovery == SourceFormat::Discovery::never;
            return is_late == late && !tasks_[i].report.failed;
        };
        each([&](std::size_t i) {
            if (!is_due(i)) return;
            check_task(tasks_[i], folder_);
            references_.check(jobs_[i], tasks_[i]);
            // Most of a record has served its purpose. Its memory is quicker to use again than fresh pages are.
            if (tasks_[i].record && project_.whole && !jobs_[i].options.list_inputs) {
                tasks_[i].record->dependencies = std::vector<Dependency>();
                std::string().swap(tasks_[i].record->key);
            }
        });
        std::vector<Task*> stale;
        std::vector<const SharedSkeleton*> skeletons(jobs_.size());
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            if (tasks_[i].record || !is_due(i)) continue;
            stale.push_back(&tasks_[i]);
            if (!project_.dry_run) skeletons[i] = skeleton_for(jobs_[i]);
        }
        if (stale.empty()) return;
        moved_edits_.adopt(stale, [this] { return former_ids(); });
        if (project_.dry_run) return;
        std::erase_if(stale, [](const Task* task) { return task->report.failed; });
        for (Task& task : tasks_) {
            if (!task.record) continue;
            continue_attempt(task.report, [&](Report& r) { folder_.claim(task.target.id, *task.record, r.source); });
        }

        std::mutex mutex;
        std::size_t done = 0;
        if (project_.progress) {
            project_.progress({0, stale.size()});
            folder_.textures().progress = [&](std::string_view name, float share) {
                const std::lock_guard lock(mutex);
                project_.progress({done, stale.size(), name, share});
            };
        }
        for_each_within_memory(stale, [&](Task& task) {
            const auto i = static_cast<std::size_t>(&task - tasks_.data());
            cook_asset(jobs_[i], skeletons[i], task);
            const std::lock_guard lock(mutex);
            if (project_.progress) project_.progress({++done, stale.size()});
        });
        folder_.textures().progress = {};
    }

    void cook_asset(Job& job, const SharedSkeleton* shared, Task& task) {
        job.plan.cook.place_model = [this, &job](const SourceReference& named) {
            return references_.path_for(job, named);
        };
        cook_task(task, folder_, [&](Inputs& inputs, Report& report) {
            if (shared) inputs.include(shared->inputs);
            if (shared && !shared->skeleton) throw Failure(shared->report.diagnostics.list().back());
            try {
                return make_asset(job, shared ? &*shared->skeleton : nullptr, folder_, inputs, report);
            } catch (const Failure& failure) {
                // Nobody has asked for this very file, and a bought pack may hold a few empty ones.
                if (owner_.empty() || !says_source_is_empty(failure)) throw;
                Diagnostic warning = failure.diagnostic();
                warning.fatal = false;
                report.diagnostics.add(std::move(warning));
                return CookedAsset();
            }
        });
    }

    std::vector<Job> jobs_;
    const ProjectRun& project_;
    OutputFolder& folder_;
    ReferenceGraph& references_;
    std::vector<Task> tasks_;
    std::vector<std::string> stems_;
    MovedEdits moved_edits_;
    std::string owner_;
    std::map<std::string, SharedSkeleton> skeletons_;
    std::unordered_set<std::string> wanted_ids_;
    std::optional<std::unordered_set<std::string>> regenerated_;  ///< Real paths, once a format has asked.
};

/// The work in one folder of records: a run of the given jobs, then one for each further step along their references.
class FolderRuns {
public:
    FolderRuns(const fs::path& root, const ProjectRun& project)
        : project_(project), folder_(root, project.dry_run), references_(project, folder_) {
        if (project.folder.empty()) return;
        Disk& disk = folder_.disk();
        disk.set_project_folders(
            {disk.real_path(disk.absolute(project.folder)), disk.real_path(disk.absolute(project.sources))});
    }

    std::vector<Report> cook(std::vector<Job> jobs) {
        do {
            jobs = runs_.emplace_back(std::exchange(jobs, {}), project_, folder_, references_).cook();
        } while (!jobs.empty());
        references_.settle();
        std::vector<Report> reports = runs_[0].finish();
        for (std::size_t i = 1; i < runs_.size(); ++i)
            std::ranges::move(runs_[i].finish(), std::back_inserter(reports));
        return reports;
    }

    /// A whole build has only one run.
    void clean_up(const std::set<std::string>& failed, Build& build) { runs_[0].clean_up(failed, build); }

private:
    const ProjectRun& project_;
    OutputFolder folder_;
    ReferenceGraph references_;
    std::deque<Run> runs_;
};

/// The jobs whose records one folder holds.
struct Root {
    fs::path path;
    std::vector<std::size_t> jobs = {};
};

std::map<std::string, Root> roots_of(std::span<const Job> jobs, const ProjectRun& project) {
    Disk disk;
    std::map<std::string, Root> roots;
    const auto root_at = [&](const fs::path& path) -> Root& {
        return roots.try_emplace(disk.real_folder(disk.absolute(path)), Root{path}).first->second;
    };
    Root* usual = nullptr;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const Plan& plan = jobs[i].plan;
        if (!plan.record_folder && !usual) usual = &root_at(project.output.empty() ? plan.output : project.output);
        (plan.record_folder ? root_at(*plan.record_folder) : *usual).jobs.push_back(i);
    }
    for (const fs::path& path : project.earlier_roots) {
        if (status_of(disk.absolute(path / ".kiln")).kind == FileKind::folder) root_at(path);
    }
    return roots;
}

std::set<std::string> failed_sources(const Build& build) {
    Disk disk;
    std::set<std::string> sources;
    for (const Report& report : build.reports) {
        if (report.failed) sources.insert(disk.in_real_folder(disk.absolute(report.source)));
    }
    return sources;
}

}  // namespace

std::vector<Job> plan_jobs(const fs::path& source, const ConvertOptions& options, const Destination& destination,
                           Disk& disk) {
    if (std::error_code error; !is_image_source(source) || is_directory(source, error))
        return output_format(options).plan(source, options, destination);
    const ConvertOptions native;
    return {plan_image(source, options, destination, output_format(native), disk)};
}

bool repeats_cube_map(const Job& job, std::set<std::string>& seen) {
    const std::string cube_map = cube_map_of(job);
    return !cube_map.empty() && !seen.insert(cube_map).second;
}

std::string project_name(const fs::path& project, Disk& disk) {
    return joined(relative_to(disk.output(), disk.real_path(disk.absolute(project))), ".");
}

Build run_jobs(std::vector<Job> jobs, const ProjectRun& project) {
    Build build{.reports = std::vector<Report>(jobs.size())};
    const auto attempt_in = [&](const Root& root, const std::function<void()>& work) {
        const Report whole = attempt(root.path, [&](Report&) { work(); });
        if (!whole.failed) return;
        if (root.jobs.empty()) {
            build.project.diagnostics.merge(whole.diagnostics);
            build.project.failed = true;
        }
        for (const std::size_t i : root.jobs) {
            build.reports[i].diagnostics = whole.diagnostics;
            build.reports[i].failed = true;
        }
    };

    // A source may move from one root to another, so nothing is deleted before all roots are cooked. Every process
    // locks the roots in the same order.
    const std::map<std::string, Root> roots = roots_of(jobs, project);
    std::vector<std::pair<const Root*, std::unique_ptr<FolderRuns>>> runs;
    for (const auto& entry : roots) {
        const Root& root = entry.second;
        std::vector<Job> own;
        for (const std::size_t i : root.jobs) build.reports[i].source = jobs[i].source;
        if (root.jobs.size() == jobs.size()) {
            own.swap(jobs);
        } else {
            for (const std::size_t i : root.jobs) own.push_back(std::move(jobs[i]));
        }
        // A folder that came and went with each failed build would wake a watcher for ever.
        std::error_code ignored;
        if (!own.empty() && own[0].options.list_inputs && !project.dry_run) create_directories(root.path, ignored);

        attempt_in(root, [&] {
            auto run = std::make_unique<FolderRuns>(root.path, project);
            std::vector<Report> reports = run->cook(std::move(own));
            for (std::size_t k = 0; k < reports.size(); ++k)
                (k < root.jobs.size() ? build.reports[root.jobs[k]] : build.reports.emplace_back()) =
                    std::move(reports[k]);
            runs.emplace_back(&root, std::move(run));
        });
    }
    for (const auto& run : runs) {
        if (!build.project.failed && project.deletes)
            attempt_in(*run.first, [&] { run.second->clean_up(failed_sources(build), build); });
    }
    return build;
}

std::vector<Report> convert(std::span<const fs::path> sources, const ConvertOptions& options,
                            const Progress& progress) {
    const Destination destination{options.output, options.output};
    std::vector<Job> jobs;
    std::set<std::string> cube_maps;
    Disk disk;
    for (const fs::path& source : sources) {
        const OutputFormat& format = output_format(options);
        const Report planned = attempt(source, [&](Report&) {
            for (Job& job : plan_jobs(source, options, destination, disk)) {
                if (!repeats_cube_map(job, cube_maps)) jobs.push_back(std::move(job));
            }
        });
        if (!planned.failed) continue;
        Job& job = jobs.emplace_back(source, options, format);
        job.plan.output = options.output;
        job.fault = planned.diagnostics.list().back();
    }
    return run_jobs(std::move(jobs), {.progress = progress, .dry_run = options.dry_run}).reports;
}

}  // namespace kiln::offline
