#include "build/watched_project.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "cook/lone_image.hpp"
#include "formats/formats.hpp"
#include "material/edit_file.hpp"
#include "project/planning.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// So many changes at once are a checkout rather than a save, and the system may have dropped further ones.
constexpr std::size_t most_changes = 256;

/// Indices of reports.
using Sources = std::set<std::size_t>;

std::string_view last_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// Whether the second cook leaves nothing to delete, and uses the same rules.
bool has_same_shape(const Report& before, const Report& after) {
    const auto asked = [](const RuleAnswer& answer) { return std::tie(answer.kind, answer.name); };
    return !after.failed && before.outputs == after.outputs &&
           std::ranges::equal(before.rule_answers, after.rule_answers, {}, asked, asked);
}

}  // namespace

/// Which sources read or write each path, as of the last whole build.
class PathUsers {
public:
    struct File {
        std::uint64_t inode = 0;
        Sources sources = {};  ///< Empty for a folder, an absent file or the project's own.
    };

    void add(const fs::path& path, std::optional<std::size_t> source, Disk& disk) {
        const std::string spelled = disk.absolute(path), real = disk.real_path(spelled);
        const auto [entry, is_new] = files_.try_emplace(real);
        if (is_new && source) {
            if (const FileStatus status = status_of(real); status.kind == FileKind::file) {
                entry->second.sources.insert(*source);
                set_inode(entry->second, status.stamp.inode);
            }
        }
        if (source && !entry->second.sources.empty()) entry->second.sources.insert(*source);
        for (std::string_view part : {std::string_view(spelled), std::string_view(real)}) {
            names_.insert(folded_name(last_name(part)));
            while (part != folder_of(part) && folders_.emplace(part = folder_of(part)).second)
                names_.insert(folded_name(last_name(part)));
        }
    }

    File* find(const std::string& real) {
        const auto found = files_.find(real);
        return found == files_.end() ? nullptr : &found->second;
    }

    /// Adds the users of a file that was saved, under each of its hard links.
    void collect(File& file, std::uint64_t inode, Sources& sources) {
        set_inode(file, inode);
        for (const File* alike : by_inode_[inode]) sources.insert(alike->sources.begin(), alike->sources.end());
    }

    /// Whether a path or one of its folders has this name, in any letter case.
    bool has_name(std::string_view name) const { return names_.contains(folded_name(name)); }

private:
    void set_inode(File& file, std::uint64_t inode) {
        if (const auto old = by_inode_.find(file.inode); old != by_inode_.end()) old->second.erase(&file);
        by_inode_[file.inode = inode].insert(&file);
    }

    std::unordered_map<std::string, File> files_;  ///< By real path.
    std::unordered_map<std::uint64_t, std::set<const File*>> by_inode_;
    std::unordered_set<std::string> names_, folders_;
};

class WatchedProject::State {
public:
    explicit State(BuildOptions options) : options_(std::move(options)) { options_.list_inputs = true; }

    bool update(std::span<const std::string> changed, const Progress& progress) {
        for (const std::size_t i : std::exchange(cooked_, {})) built.reports[i].up_to_date = true;
        built.removed.clear();
        bool is_done = false;
        if (is_indexed_ && changed.size() <= most_changes) {
            // The whole build reports any fault.
            attempt(options_.folder, [&](Report&) { is_done = cook_saved(changed, progress); });
        }
        if (!is_done) build_whole(progress);
        return !is_done;
    }

    Build built;

private:
    /// Cooks the users of the files that were saved. Returns whether a whole build would now find nothing to do.
    bool cook_saved(std::span<const std::string> changed, const Progress& progress) {
        Disk disk;
        Sources sources;
        bool is_explained = true;
        for (const std::string& path : changed) {
            if (path.empty() || is_link(path)) return false;
            const FileStatus status = known_status_of(path);
            if (PathUsers::File* file = users_.find(disk.real_path(path))) {
                if (file->sources.empty() || status.kind != FileKind::file) return false;
                users_.collect(*file, status.stamp.inode, sources);
            } else if (status.kind != FileKind::absent || could_have_mattered(path)) {
                is_explained = false;
            }
        }
        add_relatives(sources);
        std::vector<Job> jobs;
        for (const std::size_t i : sources) {
            if (built.reports[i].failed || jobs_[i] == nullptr) return false;
            jobs.push_back(*jobs_[i]);
        }
        if (jobs.empty()) return is_explained;

        ProjectRun run = planned_.run;
        run.progress = progress;
        run.deletes = false;
        Build some = run_jobs(std::move(jobs), run);
        if (some.reports.size() != sources.size()) is_explained = false;
        auto report = some.reports.begin();
        for (const std::size_t i : sources) {
            if (!has_same_shape(built.reports[i], *report)) is_explained = false;
            for (const fs::path& input : report->inputs) {
                PathUsers::File* file = users_.find(disk.real_path(disk.absolute(input)));
                if (file == nullptr) is_explained = false;
                if (file != nullptr && !file->sources.empty()) file->sources.insert(i);
            }
            if (!report->failed && !report->up_to_date) cooked_.push_back(i);
            built.reports[i] = std::move(*report++);
        }
        return is_explained;
    }

    /// Saving by rename leaves events of a temporary name, which no search has wanted.
    bool could_have_mattered(const std::string& gone) const {
        const std::string name(last_name(gone));
        const fs::path path = to_path(name);
        return users_.has_name(name) || source_formats().is_source(path) || source_formats().of(path).is_cooked ||
               is_image_source(path) || is_override_file(name);
    }

    /// Adds the sources that must share a run with these.
    void add_relatives(Sources& sources) const {
        std::set<const std::vector<std::size_t>*> seen;
        for (std::vector<std::size_t> next(sources.begin(), sources.end()); !next.empty();) {
            const std::size_t source = next.back();
            next.pop_back();
            for (const std::vector<std::size_t>* family : families_of_[source]) {
                if (!seen.insert(family).second) continue;
                for (const std::size_t relative : *family) {
                    if (sources.insert(relative).second) next.push_back(relative);
                }
            }
        }
    }

    void build_whole(const Progress& progress) {
        std::map<std::pair<fs::path, std::vector<fs::path>>, Report> just_cooked;
        for (const std::size_t i : std::exchange(cooked_, {}))
            just_cooked[{built.reports[i].source, built.reports[i].outputs}] = built.reports[i];
        planned_ = {};
        built = build_and_keep_plan(options_, progress, &planned_);
        built.remains.clear();
        // These hold for the first build only, so its plan must not be run again.
        const bool was_forced = options_.force || options_.reset_materials;
        options_.force = options_.reset_materials = false;
        for (std::size_t i = 0; i < built.reports.size(); ++i) {
            Report& report = built.reports[i];
            if (report.up_to_date && !just_cooked.empty()) {
                const auto earlier = just_cooked.find({report.source, report.outputs});
                if (earlier != just_cooked.end()) {
                    earlier->second.inputs = std::move(report.inputs);
                    report = std::move(earlier->second);
                }
            }
            if (!report.failed && !report.up_to_date) cooked_.push_back(i);
        }

        // The jobs of other formats depend on each other, and a fault of the machine may pass at any time.
        const OutputFormat* native = &output_format(ConvertOptions());
        is_indexed_ = !was_forced && !built.project.failed &&
                      std::ranges::none_of(built.reports, &Report::machine_failed) &&
                      std::ranges::all_of(planned_.jobs, [&](const Job& job) { return job.plan.format == native; }) &&
                      !attempt(options_.folder, [&](Report&) { index(); }).failed;
    }

    void index() {
        Disk disk;
        users_ = {};
        families_.clear();
        families_of_.assign(built.reports.size(), {});
        jobs_.assign(built.reports.size(), nullptr);
        for (const fs::path& path : built.project.inputs) users_.add(path, std::nullopt, disk);

        std::unordered_map<std::string, std::vector<const Job*>> by_source;
        for (auto job = planned_.jobs.rbegin(); job != planned_.jobs.rend(); ++job)
            by_source[to_text(job->source)].push_back(&*job);
        const bool has_bones =
            std::ranges::any_of(planned_.jobs, [](const Job& job) { return job.options.bone_texture; });
        for (std::size_t i = 0; i < built.reports.size(); ++i) {
            const Report& report = built.reports[i];
            for (const fs::path& path : report.inputs) users_.add(path, i, disk);
            for (const fs::path& path : report.outputs) users_.add(path, i, disk);
            std::vector<const Job*>& jobs = by_source[to_text(report.source)];
            if (jobs.empty()) continue;
            const Job& job = *(jobs_[i] = jobs.back());
            jobs.pop_back();

            const auto join = [&](const std::string& name) {
                families_of_[i].push_back(&families_[name]);
                families_[name].push_back(i);
            };
            // Hero.fbx and Hero@Walk.fbx may come to write the same file.
            join("stem " +
                 folded_name(to_text(job.plan.output / to_path(job.plan.stem.substr(0, job.plan.stem.find('@'))))));
            if (job.options.bone_texture) join("bones " + disk.real_path(disk.absolute(job.source)));
            if (has_bones && !job.plan.cook.skeleton.empty())
                join("bones " + disk.real_path(disk.absolute(job.plan.cook.skeleton)));
        }
    }

    BuildOptions options_;
    PlannedBuild planned_;
    std::vector<std::size_t> cooked_;  ///< By the last update.

    bool is_indexed_ = false;
    PathUsers users_;
    std::vector<const Job*> jobs_;  ///< For each report. Null if the plan has no job for it.
    std::unordered_map<std::string, std::vector<std::size_t>> families_;
    std::vector<std::vector<const std::vector<std::size_t>*>> families_of_;
};

WatchedProject::WatchedProject(BuildOptions options) : state_(std::make_unique<State>(std::move(options))) {}

WatchedProject::~WatchedProject() = default;

bool WatchedProject::update(std::span<const std::string> changed, const Progress& progress) {
    return state_->update(changed, progress);
}

const Build& WatchedProject::build() const {
    return state_->built;
}

std::vector<fs::path> WatchedProject::paths() const {
    std::vector<fs::path> paths = build().project.inputs;
    for (const Report& report : build().reports) {
        paths.insert(paths.end(), report.inputs.begin(), report.inputs.end());
        paths.insert(paths.end(), report.outputs.begin(), report.outputs.end());
    }
    return paths;
}

}  // namespace kiln::offline
