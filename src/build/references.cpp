#include "references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "cook/output_format.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

fs::path model_file(const Job& job) {
    return job.plan.output / to_path(job.plan.stem + ".kmesh");
}

/// Returns null for a task that has failed, or that a dry run has left stale.
const Outline* outline_of(const Task& task) {
    if (task.report.failed) return nullptr;
    return task.held ? &task.held->asset.outline : task.record ? &task.record->outline : nullptr;
}

std::span<const SourceReference> references_of(const Task& task) {
    const Outline* outline = outline_of(task);
    return outline != nullptr ? std::span(outline->references) : std::span<const SourceReference>();
}

bool has_model_file(const Record& record) {
    return std::ranges::count(record.outputs, OutputKind::mesh, &RecordedOutput::kind) != 0;
}

/// Under `--units source`, equal options can still give other units, and only the cooks can tell.
bool differ_in_unit(const Task& user, const Task& prop) {
    const Outline *own = outline_of(user), *other = outline_of(prop);
    constexpr double rounding = 1e-6;  // Some sources state their unit as a float.
    return own != nullptr && other != nullptr &&
           std::abs(own->metres_per_unit - other->metres_per_unit) > rounding * own->metres_per_unit;
}

void refuse_other_conventions(const Job& user, const Job& job, const SourceReference& reference) {
    const auto conventions = [](const Job& any) {
        const CookOptions& cook = any.plan.cook;
        return std::tuple(any.plan.format, cook.space.value_or(Space::d3d), cook.units.value_or(cook.default_units));
    };
    if (conventions(user) == conventions(job)) return;
    refuse_reference(reference, "which is cooked with another format, space or unit",
                     "give both the same in kiln.toml, or choose a variant with the property source_name");
}

}  // namespace

std::string ReferenceGraph::real_source(const Job& job) {
    return folder_.disk().in_real_folder(folder_.disk().absolute(job.source));
}

std::string ReferenceGraph::key_of(const Job& job) {
    return folded_name(real_source(job)) + '\0' + folded_name(folder_.inside(model_file(job)));
}

/// Outside a project, a model lies beside its user's as its source does, but never above the output folder.
const Job& ReferenceGraph::job_beside(const Job& user, const SourceReference& reference, const fs::path& source) {
    const fs::path inside =
        normal_path(to_path(relative_to(folder_.disk().output(), folder_.inside(user.plan.output))) /
                    to_path(reference.source).parent_path());
    const fs::path& output = user.options.output;
    Destination destination{output, output};
    for (const fs::path& part : inside.relative_path()) {
        if (part.empty() || part == "." || part == "..") continue;
        destination.usual /= part;
        ++destination.depth;
    }
    const Job*& job =
        planned_beside_[fmt::format("{}/{}//{}", to_text(destination.usual), reference.name, to_text(source))];
    if (job != nullptr) return *job;
    ConvertOptions options = user.options;
    options.name = reference.name;
    options.cook.skeleton.clear();
    // Messages name the file as the user would.
    const fs::path shown = normal_path(user.source.parent_path() / to_path(reference.source));
    const bool is_same = folder_.disk().in_real_folder(folder_.disk().absolute(shown)) == to_text(source);
    job = &planned_.emplace_back(user.plan.format->plan(is_same ? shown : source, options, destination).at(0));
    return *job;
}

const Job& ReferenceGraph::job_for(const Job& user, const SourceReference& reference) {
    const std::string source = resolved_from(folder_of(real_source(user)), reference.source);
    const std::lock_guard lock(mutex_);
    if (by_source_.empty() && !project_.jobs_of) {
        for (const Job& job : given_) by_source_[folded_name(real_source(job))].push_back(&job);
    }
    const auto [jobs, is_new] = by_source_.try_emplace(project_.jobs_of ? source : folded_name(source));
    if (is_new && project_.jobs_of) {
        for (Job& job : project_.jobs_of(to_path(source)))
            jobs->second.push_back(&planned_.emplace_back(std::move(job)));
    }
    for (const Job* job : jobs->second) {
        if (reference.name.empty() || folded_name(job->plan.stem) == folded_name(reference.name)) return *job;
    }
    if (!project_.jobs_of) return job_beside(user, reference, to_path(source));
    if (jobs->second.empty()) {
        refuse_reference(reference, "which the project does not cook",
                         "move it among the sources, and see that kiln.toml does not exclude it");
    }
    refuse_reference(reference, fmt::format("which the project does not cook as \"{}\"", reference.name),
                     fmt::format("give it an [[asset]] with variant = \"{}\" in kiln.toml", reference.name));
}

std::string ReferenceGraph::path_for(const Job& user, const SourceReference& reference) {
    const Job& job = job_for(user, reference);
    refuse_other_conventions(user, job, reference);
    return relative_to(folder_of(folder_.inside(model_file(user))), folder_.inside(model_file(job)));
}

void ReferenceGraph::check(const Job& job, Task& task) {
    if (!task.record) return;
    for (const SourceReference& reference : task.record->outline.references) {
        std::string path;
        attempt(job.source, [&](Report&) { path = path_for(job, reference); });  // The cook will give the error.
        if (path == reference.path) continue;
        task.report = {.source = job.source, .reason = fmt::format("{} is cooked otherwise", reference.source)};
        task.record.reset();
        return;
    }
}

std::vector<Job> ReferenceGraph::add(std::span<const Job> jobs, std::span<Task> tasks) {
    const std::size_t first = assets_.size();
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        assets_.push_back({&jobs[i], &tasks[i]});
        has_references_ = has_references_ || !references_of(tasks[i]).empty();
    }
    std::vector<Job> further;
    if (!has_references_) return further;
    for (const Job& job : jobs) known_.insert(key_of(job));
    for (Asset& asset : std::span(assets_).subspan(first)) {
        for (const SourceReference& reference : references_of(*asset.task)) {
            const Job& job = job_for(*asset.job, reference);
            std::string key = key_of(job);
            if (!project_.cooks_references && !known_.contains(key)) continue;
            if (known_.insert(key).second) {
                ConvertOptions& options = further.emplace_back(job).options;
                options.bone_texture = false;
                // A watch gives these only to its first build.
                options.force = asset.job->options.force;
                options.reset_materials = asset.job->options.reset_materials;
            }
            asset.references.push_back(reference);
            asset.keys.push_back(std::move(key));
        }
    }
    if (first == 0 && further.empty()) return further;
    // No job of another round may write what these have.
    for (Task& task : tasks) {
        if (!task.record) continue;
        continue_attempt(task.report, [&](Report& r) { folder_.claim(task.target.id, *task.record, r.source); });
    }
    return further;
}

/// A source that fails keeps its old model, which still serves. Its own report has the error.
void ReferenceGraph::refuse_unusable(const Asset& asset) {
    for (std::size_t i = 0; i < asset.targets.size() && asset.job->options.mesh; ++i) {
        const Asset& target = assets_[asset.targets[i]];
        if (target.task->report.failed) {
            if (is_gone(folder_.inside(model_file(*target.job))))
                refuse_reference(asset.references[i], "which could not be cooked", "mend that file first");
        } else if (target.task->record && !has_model_file(*target.task->record)) {
            refuse_reference(asset.references[i], "which gives no model", "name a source that has a mesh");
        } else if (differ_in_unit(*asset.task, *target.task)) {
            refuse_reference(asset.references[i], "whose source has another unit", "cook both with --units m or cm");
        }
    }
}

void ReferenceGraph::refuse_circle(const Asset& asset) {
    constexpr std::size_t most_shown = 8;
    std::vector<const Asset*> route{&asset};
    std::string text = to_text(asset.job->source.filename());
    while (route.size() <= most_shown && std::ranges::count(route, route.back()) == 1) {
        route.push_back(&assets_[route.back()->targets[route.back()->circle]]);
        text += " -> " + to_text(route.back()->job->source.filename());
    }
    if (std::ranges::count(route, route.back()) == 1) text += " -> ...";
    refuse_reference(asset.references[asset.circle], "and the references go round in a circle: " + text,
                     "remove the property `source` from one of those nodes");
}

void ReferenceGraph::settle() {
    if (!has_references_) return;
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < assets_.size(); ++i) places.emplace(key_of(*assets_[i].job), i);
    std::vector<std::vector<std::size_t>> users(assets_.size());
    std::vector<std::size_t> waiting(assets_.size()), ready;
    for (std::size_t i = 0; i < assets_.size(); ++i) {
        for (const std::string& key : assets_[i].keys)
            users[assets_[i].targets.emplace_back(places.at(key))].push_back(i);
        waiting[i] = assets_[i].keys.size();
        if (waiting[i] == 0) ready.push_back(i);
    }
    // Kahn's topological sort, a layer at a time. What it never reaches is in a circle, or leads into one.
    while (!ready.empty()) {
        const std::vector<std::size_t> layer = std::exchange(ready, {});
        parallel_tasks(layer.size(), [&](std::size_t k) {
            const Asset& asset = assets_[layer[k]];
            if (references_of(*asset.task).empty()) return;
            continue_attempt(asset.task->report, [&](Report&) {
                refuse_unusable(asset);
                if (asset.task->held) commit_held(*asset.task, folder_);
            });
        });
        for (const std::size_t done : layer) {
            for (const std::size_t user : users[done]) {
                if (--waiting[user] == 0) ready.push_back(user);
            }
        }
    }
    for (Asset& asset : assets_) {
        const auto waits = [&](std::size_t target) { return waiting[target] != 0; };
        asset.circle = static_cast<std::size_t>(std::ranges::find_if(asset.targets, waits) - asset.targets.begin());
    }
    for (const Asset& asset : assets_) {
        if (asset.circle < asset.targets.size())
            continue_attempt(asset.task->report, [&](Report&) { refuse_circle(asset); });
    }
}

}  // namespace kiln::offline
