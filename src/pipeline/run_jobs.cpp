#include "run_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "bone_textures.hpp"
#include "make_asset.hpp"
#include "pipeline/settings.hpp"
#include "read_source.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// Cooking takes a few times a source's size in memory. Sources above this go one at a time, each on all threads.
constexpr std::uint64_t large_source = std::uint64_t{32} << 20;

/// The jobs that share one folder of records.
class Run {
public:
    Run(std::vector<const Job*> jobs, const fs::path& root, const ProjectRun& project)
        : jobs_(std::move(jobs)), project_(project), folder_(root), tasks_(jobs_.size()), stems_(jobs_.size()) {
        if (!project.folder.empty()) {
            owner_ = joined(relative_to(disk().output(), real(project.folder)), ".");
        }
    }

    std::vector<Report> finish(std::vector<fs::path>& removed) {
        each([&](std::size_t i) { describe(i); });
        find_clashes();
        each([&](std::size_t i) {
            if (!tasks_[i].report.failed) check_task(tasks_[i], folder_);
        });
        cook_stale();
        std::set<std::string> expanded;
        for (Task& task : tasks_) {
            if (task.options->list_inputs) list_inputs(task, disk(), expanded);
        }
        std::unordered_set<std::string> ids = update_bone_textures(jobs_, tasks_, folder_);
        std::vector<Report> reports;
        reports.reserve(tasks_.size());
        for (Task& task : tasks_) {
            if (project_.whole) ids.insert(task.target.id);
            reports.push_back(std::move(task.report));
        }
        if (project_.whole) folder_.retire_others(owner_, ids);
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

    void describe(std::size_t i) {
        const auto& [source, options, fault] = *jobs_[i];
        Task& task = tasks_[i];
        task.options = &options;
        task.report.source = source;
        stems_[i] = joined(folder_.spelled(options.output), stem_of(*jobs_[i]));
        const ClassicOptions& classic = options.classic;
        const std::string key =
            fmt::format("{}source={}\noutput={}\nclips={}\nimage-names={}\n", key_of(options), folder_.spelled(source),
                        options.cook.format == Format::native ? "" : folder_.spelled(classic.material_output),
                        classic.animated, fmt::join(classic.hashed_images, "/"));
        task.target = {folder_.id_of(source, options.output, stem_of(*jobs_[i])), key, owner_, options.force};
        if (fault) fail(task, *fault);
    }

    static void fail(Task& task, const Diagnostic& diagnostic) {
        continue_attempt(task.report, [&](Report&) { throw Failure(diagnostic); });
    }

    /// Names that differ only in letter case are one file on Windows.
    void find_clashes() {
        std::unordered_map<std::string, std::size_t> owners;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            const fs::path& source = jobs_[i]->source;
            // Hero.mesh and Hero.clip give no file in common.
            const auto [owner, first] =
                owners.emplace(folded_name(stems_[i]) + (is_classic_clip(source) ? "@" : ""), i);
            if (first || tasks_[i].report.failed) continue;
            const fs::path& other = jobs_[owner->second]->source;
            const auto can_cook = [&](const fs::path& path) {
                return is_source(path) && status_of(disk().absolute(path)).kind == FileKind::file;
            };
            if (!can_cook(other)) owner->second = i;
            if (!can_cook(other) || !can_cook(source) || real(other) == real(source)) continue;
            fail(tasks_[i], {Code::output_clash, fmt::format("its outputs would replace those of {}", to_text(other)),
                             owner_.empty() ? "convert it on its own, with --name or another -o"
                                            : "rename one, or give it a name in kiln.toml"});
        }
    }

    /// `kiln convert *.fbx --skeleton Hero.fbx` cooks the hero itself whole.
    bool is_bound(const Job& job) {
        return !job.options.cook.skeleton.empty() && real(job.source) != real(job.options.cook.skeleton);
    }

    const SharedSkeleton* skeleton_for(const Job& job) {
        if (!is_bound(job)) return nullptr;
        const auto [entry, is_new] = skeletons_.try_emplace(key_of({.cook = job.options.cook}), Inputs(disk()));
        SharedSkeleton& shared = entry->second;
        if (!is_new) return &shared;
        shared.report = attempt(job.options.cook.skeleton, [&](Report&) {
            shared.skeleton = load_skeleton(job.options.cook, false, shared.inputs);
            shared.skeleton->cooked = {};
        });
        shared.inputs.facts();
        return &shared;
    }

    void cook_stale() {
        struct Stale {
            std::size_t job;
            const SharedSkeleton* skeleton;
            std::uint64_t size;
        };
        std::vector<Stale> stale;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            if (tasks_[i].record || tasks_[i].report.failed) continue;
            stale.push_back({i, skeleton_for(*jobs_[i]), status_of(disk().absolute(jobs_[i]->source)).stamp.size});
        }
        if (stale.empty()) return;
        for (Task& task : tasks_) {
            if (!task.record) continue;
            continue_attempt(task.report, [&](Report& r) { folder_.claim(task.target.id, *task.record, r.source); });
        }

        std::mutex mutex;
        std::size_t done = 0;
        const auto cook_one = [&](const Stale& one) {
            cook_task(tasks_[one.job], folder_, [&](Inputs& inputs, Report& report) {
                if (one.skeleton) inputs.include(one.skeleton->inputs);
                if (one.skeleton && !one.skeleton->skeleton)
                    throw Failure(one.skeleton->report.diagnostics.list().back());
                return make_asset(*jobs_[one.job], one.skeleton ? &*one.skeleton->skeleton : nullptr, folder_, inputs,
                                  report);
            });
            const std::lock_guard lock(mutex);
            if (project_.progress) project_.progress(++done, stale.size());
        };
        if (project_.progress) project_.progress(0, stale.size());
        std::ranges::stable_sort(stale, std::greater(), &Stale::size);
        std::span<const Stale> rest = stale;
        for (; !rest.empty() && rest[0].size > large_source; rest = rest.subspan(1)) cook_one(rest[0]);
        parallel_tasks(rest.size(), [&](std::size_t i) { cook_one(rest[i]); });
    }

    std::vector<const Job*> jobs_;
    const ProjectRun& project_;
    OutputFolder folder_;
    std::vector<Task> tasks_;
    std::vector<std::string> stems_;
    std::string owner_;
    std::map<std::string, SharedSkeleton> skeletons_;
};

/// The folder that holds a course's models and textures, and so their records.
fs::path course_root(const ConvertOptions& options) {
    fs::path root;
    const auto shared = std::ranges::mismatch(options.output, options.classic.material_output).in1;
    for (auto part = options.output.begin(); part != shared; ++part) root /= *part;
    return root;
}

}  // namespace

Build run_jobs(std::span<const Job> jobs, const ProjectRun& project) {
    Build build{.reports = std::vector<Report>(jobs.size())};
    std::map<fs::path, std::vector<const Job*>> by_root;
    std::vector<const Job*>* const usual = project.output.empty() ? nullptr : &by_root[project.output];
    for (const Job& job : jobs) {
        const bool in_course = job.options.cook.format != Format::native && job.options.classic.course;
        (in_course ? by_root[course_root(job.options)] : usual ? *usual : by_root[job.options.output]).push_back(&job);
    }
    for (const auto& entry : by_root) {
        const std::vector<const Job*>& own = entry.second;
        std::vector<Report> reports;
        const Report whole =
            attempt({}, [&](Report&) { reports = Run(own, entry.first, project).finish(build.removed); });
        for (std::size_t i = 0; i < own.size(); ++i) {
            Report& report = build.reports[static_cast<std::size_t>(own[i] - jobs.data())];
            report = whole.failed ? Report(whole) : std::move(reports[i]);
            if (whole.failed) report.source = own[i]->source;
        }
    }
    return build;
}

std::vector<Report> convert(std::span<const fs::path> sources, const ConvertOptions& options,
                            const Progress& progress) {
    return run_jobs(plan_jobs(sources, options), {.progress = progress}).reports;
}

}  // namespace kiln::offline
