#include "run_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "bone_textures.hpp"
#include "classic_jobs.hpp"
#include "make_asset.hpp"
#include "pipeline/settings.hpp"
#include "read_source.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// The jobs that share one folder of records.
class Run {
public:
    Run(std::vector<Job> jobs, const fs::path& root, const ProjectRun& project)
        : jobs_(std::move(jobs)), project_(project), folder_(root), tasks_(jobs_.size()), stems_(jobs_.size()) {
        if (!project.folder.empty()) {
            owner_ = joined(relative_to(disk().output(), real(project.folder)), ".");
        }
    }

    std::vector<Report> finish(std::vector<fs::path>& removed) {
        std::unordered_set<std::string> ids = relate();
        each([&](std::size_t i) { describe(i); });
        find_clashes();
        update(false);
        update(true);
        std::set<std::string> expanded;
        for (Task& task : tasks_) {
            if (task.options->list_inputs) list_inputs(task, disk(), expanded);
        }
        ids.merge(update_bone_textures(jobs_, tasks_, folder_));
        std::vector<Report> reports;
        reports.reserve(tasks_.size());
        for (Task& task : tasks_) {
            if (project_.whole) ids.insert(task.target.id);
            reports.push_back(std::move(task.report));
        }
        for (const std::string& id : dropped(ids)) folder_.retire(id);
        std::ranges::move(folder_.sweep(), std::back_inserter(removed));
        return reports;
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

    std::string key_of(const ConvertOptions& options) const {
        return settings_key(options, [this](const fs::path& path) { return folder_.spelled(path); });
    }

    std::string id_of(const Job& job, const std::string& suffix = {}) {
        return folder_.id_of(job.source, job.options.output, stem_of(job) + suffix);
    }

    std::vector<std::string> dropped(const std::unordered_set<std::string>& ids) const {
        return project_.whole ? folder_.others_of(owner_, ids) : std::vector<std::string>();
    }

    /// Works out what the jobs mean for each other. Returns the targets that it keeps records for.
    std::unordered_set<std::string> relate() {
        find_meshes_for_clips(jobs_);
        const auto is_native_job = [](const Job& job) { return job.options.cook.format == Format::native; };
        if (std::ranges::all_of(jobs_, is_native_job)) return {};

        std::vector<Target> surveys;
        std::unordered_set<std::string> survey_ids, asset_ids;
        for (const Job& job : jobs_) {
            const std::string key = key_of(job.options) + "source=" + folder_.spelled(job.source) + "\n";
            surveys.push_back({id_of(job, "/outline"), key, owner_, job.options.force});
            survey_ids.insert(surveys.back().id);
            asset_ids.insert(id_of(job));
        }
        std::vector<std::string> renewing = dropped(survey_ids);
        for (const std::string& id : renewing) asset_ids.erase(id);
        renewing.insert(renewing.end(), asset_ids.begin(), asset_ids.end());
        const std::unordered_set<std::string> renewed = folder_.unedited_outputs(renewing);
        relate_classic_jobs(jobs_, surveys, folder_,
                            [&](const fs::path& file) { return renewed.contains(real(file)); });
        return survey_ids;
    }

    void describe(std::size_t i) {
        const auto& [source, options, fault] = jobs_[i];
        Task& task = tasks_[i];
        task.options = &options;
        task.report.source = source;
        stems_[i] = joined(folder_.spelled(options.output), stem_of(jobs_[i]));
        const ClassicOptions& classic = options.classic;
        const std::string key =
            fmt::format("{}source={}\noutput={}\nclips={}\nimage-names={}\n", key_of(options), folder_.spelled(source),
                        options.cook.format == Format::native ? "" : folder_.spelled(classic.material_output),
                        classic.animated, fmt::join(classic.hashed_images, "/"));
        task.target = {id_of(jobs_[i]), key, owner_, options.force};
        if (fault) fail(task, *fault);
    }

    static void fail(Task& task, const Diagnostic& diagnostic) {
        continue_attempt(task.report, [&](Report&) { throw Failure(diagnostic); });
    }

    /// Names that differ only in letter case are one file on Windows.
    void find_clashes() {
        std::unordered_map<std::string, std::size_t> owners;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            const fs::path& source = jobs_[i].source;
            // Hero.mesh and Hero.clip give no file in common.
            const auto [owner, first] =
                owners.emplace(folded_name(stems_[i]) + (is_classic_clip(source) ? "@" : ""), i);
            if (first || tasks_[i].report.failed) continue;
            const fs::path& other = jobs_[owner->second].source;
            const auto can_cook = [&](const fs::path& path) {
                return is_source(path) && status_of(disk().absolute(path)).kind == FileKind::file;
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
        return !job.options.cook.skeleton.empty() && real(job.source) != real(job.options.cook.skeleton);
    }

    const SharedSkeleton* skeleton_for(const Job& job) {
        if (!is_bound(job)) return nullptr;
        const auto [entry, is_new] =
            skeletons_.try_emplace(key_of({.cook = job.options.cook}), SharedSkeleton{Inputs(disk())});
        SharedSkeleton& shared = entry->second;
        if (!is_new) return &shared;
        shared.report = attempt(job.options.cook.skeleton, [&](Report&) {
            shared.skeleton = load_skeleton(job.options.cook, false, shared.inputs);
            shared.skeleton->cooked = {};
        });
        shared.inputs.facts();
        return &shared;
    }

    /// A cooked skeleton may be an output of this very run, so the jobs that have one come late.
    void update(bool late) {
        const auto is_due = [&](std::size_t i) {
            const fs::path& skeleton = jobs_[i].options.cook.skeleton;
            const bool is_late = !skeleton.empty() && (is_native(skeleton) || is_classic_mesh(skeleton));
            return is_late == late && !tasks_[i].report.failed;
        };
        each([&](std::size_t i) {
            if (is_due(i)) check_task(tasks_[i], folder_);
        });
        std::vector<Task*> stale;
        std::vector<const SharedSkeleton*> skeletons(jobs_.size());
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            if (tasks_[i].record || !is_due(i)) continue;
            stale.push_back(&tasks_[i]);
            skeletons[i] = skeleton_for(jobs_[i]);
        }
        if (stale.empty()) return;
        for (Task& task : tasks_) {
            if (!task.record) continue;
            continue_attempt(task.report, [&](Report& r) { folder_.claim(task.target.id, *task.record, r.source); });
        }

        std::mutex mutex;
        std::size_t done = 0;
        if (project_.progress) project_.progress(0, stale.size());
        for_each_within_memory(stale, [&](Task& task) {
            const auto i = static_cast<std::size_t>(&task - tasks_.data());
            cook_asset(jobs_[i], skeletons[i], task);
            const std::lock_guard lock(mutex);
            if (project_.progress) project_.progress(++done, stale.size());
        });
    }

    void cook_asset(const Job& job, const SharedSkeleton* shared, Task& task) {
        cook_task(task, folder_, [&](Inputs& inputs, Report& report) {
            if (!shared) return make_asset(job, nullptr, folder_, inputs, report);
            inputs.include(shared->inputs);
            if (!shared->skeleton) throw Failure(shared->report.diagnostics.list().back());
            return make_asset(job, &*shared->skeleton, folder_, inputs, report);
        });
    }

    std::vector<Job> jobs_;
    const ProjectRun& project_;
    OutputFolder folder_;
    std::vector<Task> tasks_;
    std::vector<std::string> stems_;
    std::string owner_;
    std::map<std::string, SharedSkeleton> skeletons_;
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
        const ConvertOptions& options = jobs[i].options;
        const bool in_course = options.cook.format != Format::native && options.classic.course;
        if (!in_course && !usual) usual = &root_at(project.output.empty() ? options.output : project.output);
        (in_course ? root_at(course_root(options)) : *usual).jobs.push_back(i);
    }
    for (const fs::path& path : project.earlier_roots) {
        if (status_of(disk.absolute(path / ".kiln")).kind == FileKind::folder) root_at(path);
    }
    return roots;
}

}  // namespace

fs::path course_root(const ConvertOptions& options) {
    fs::path root;
    const auto shared = std::ranges::mismatch(options.output, options.classic.material_output).in1;
    for (auto part = options.output.begin(); part != shared; ++part) root /= *part;
    return root;
}

Build run_jobs(std::vector<Job> jobs, const ProjectRun& project) {
    Build build{.reports = std::vector<Report>(jobs.size())};
    for (const auto& entry : roots_of(jobs, project)) {
        const Root& root = entry.second;
        std::vector<Job> own;
        own.reserve(root.jobs.size());
        for (const std::size_t i : root.jobs) {
            build.reports[i].source = jobs[i].source;
            own.push_back(std::move(jobs[i]));
        }
        // A folder that came and went with each failed build would wake a watcher for ever.
        std::error_code ignored;
        if (!own.empty() && own[0].options.list_inputs) create_directories(root.path, ignored);

        const Report whole = attempt(root.path, [&](Report&) {
            std::vector<Report> reports = Run(std::move(own), root.path, project).finish(build.removed);
            for (std::size_t k = 0; k < reports.size(); ++k) build.reports[root.jobs[k]] = std::move(reports[k]);
        });
        if (!whole.failed) continue;
        if (root.jobs.empty()) build.project = whole;
        for (const std::size_t i : root.jobs) {
            build.reports[i].diagnostics = whole.diagnostics;
            build.reports[i].failed = true;
        }
    }
    return build;
}

std::vector<Report> convert(std::span<const fs::path> sources, const ConvertOptions& options,
                            const Progress& progress) {
    return run_jobs(plan_jobs(sources, options), {.progress = progress}).reports;
}

}  // namespace kiln::offline
