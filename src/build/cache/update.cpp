#include "cache/update.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cook/accepted_warnings.hpp"
#include "inputs/dependencies.hpp"

namespace kiln::offline {
namespace {

constexpr int most_attempts = 3;

/// Cooking takes a few times a source's size in memory. A source above this can keep all threads busy by itself.
constexpr std::uint64_t large_source = std::uint64_t{32} << 20;

void hold_to_strict(const Task& task) {
    const auto is_accepted = [&](const Diagnostic& warning) {
        return task.options->accepted && task.options->accepted->covers(warning, task.report.source);
    };
    if (task.options->strict && !std::ranges::all_of(task.report.diagnostics.list(), is_accepted)) {
        throw Failure({Code::strict, "there were warnings, and --strict was given",
                       "mend their causes, or accept them with --accept CODE:GLOB or in kiln.toml"});
    }
}

void warn_of_unportable_names(const CookedAsset& asset, OutputFolder& folder, Warnings& warnings) {
    for (const OutputFile& file : asset.files) {
        for (const std::filesystem::path& part :
             to_path(relative_to(folder.disk().output(), folder.inside(file.path)))) {
            const std::string name = to_text(part);
            if (name == ".." || (safe_stem(name) == name && !name.ends_with('.') && !name.ends_with(' '))) continue;
            warnings.add({Code::name_unportable, fmt::format("Windows forbids the name \"{}\" of an output", name),
                          "rename the source or its folder, or give the asset another name"});
            return;
        }
    }
}

[[noreturn]] void refuse_changed_input(Inputs& inputs) {
    throw Failure({Code::unreadable,
                   "the file kept changing while it was being cooked",
                   "try again once it is saved",
                   {},
                   inputs.changed_file()});
}

void commit_cook(Task& task, const CookedAsset& asset, Inputs& inputs, OutputFolder& folder) {
    task.record = folder.commit(task.target, asset, inputs, task.report);
    task.report.timings.finished("write");
    if (!task.record) refuse_changed_input(inputs);
}

}  // namespace

bool says_source_is_empty(const Failure& failure) {
    return failure.diagnostic().code == Code::nothing_to_cook && failure.diagnostic().file.empty();
}

void check_task(Task& task, OutputFolder& folder, bool lists_outputs) {
    continue_attempt(task.report, [&](Report& report) {
        std::optional<Record> record = folder.load(task.target.id);
        task.has_old_record = record.has_value();
        report.reason = task.target.force               ? "--force was given"
                        : task.options->reset_materials ? "--reset-materials was given"
                        : !record                       ? "it has no record in this folder"
                                                        : folder.check(task.target, *record, report);
        report.timings.finished("check");
        if (!report.reason.empty() && record) folder.note_images(*record);
        if (!report.reason.empty()) return;
        for (std::size_t i = 0; lists_outputs && i < record->outputs.size(); ++i)
            report.outputs.push_back(folder.shown(record->outputs[i].file.path));
        task.record = std::move(record);
        hold_to_strict(task);
        report.up_to_date = true;
    });
}

void cook_task(Task& task, OutputFolder& folder, const std::function<CookedAsset(Inputs&, Report&)>& make) {
    for (int attempts = 1; !task.record; ++attempts) {
        Inputs inputs(folder.disk());
        task.report = {.source = task.report.source, .reason = task.report.reason};
        continue_attempt(task.report, [&](Report& report) {
            CookedAsset asset = make(inputs, report);
            warn_of_unportable_names(asset, folder, report.diagnostics);
            hold_to_strict(task);
            if (asset.outline.references.empty()) return commit_cook(task, asset, inputs, folder);
            if (!inputs.changed_file().empty()) refuse_changed_input(inputs);
            task.tried = inputs.dependencies();
            task.held = std::make_unique<HeldCook>(HeldCook{inputs, std::move(asset)});
        });
        if (task.record || task.held) return;
        task.tried = inputs.dependencies();
        if (attempts == most_attempts || inputs.changed_file().empty()) return;
    }
}

void commit_held(Task& task, OutputFolder& folder) {
    const std::unique_ptr<HeldCook> held = std::move(task.held);
    task.report.timings.finished("references");
    commit_cook(task, held->asset, held->inputs, folder);
}

void for_each_within_memory(std::span<Task* const> tasks, const std::function<void(Task&)>& visit) {
    using Sized = std::pair<std::uint64_t, Task*>;
    std::vector<Sized> sized;
    for (Task* task : tasks) sized.emplace_back(status_of(to_text(task->report.source)).stamp.size, task);
    std::ranges::stable_sort(sized, std::greater(), &Sized::first);
    std::span<const Sized> rest = sized;
    for (; !rest.empty() && rest[0].first > large_source; rest = rest.subspan(1)) visit(*rest[0].second);
    parallel_tasks(rest.size(), [&](std::size_t i) { visit(*rest[i].second); });
}

void list_inputs(Task& task, Disk& disk, std::set<std::string>& expanded) {
    std::set<std::string> paths{disk.absolute(task.report.source)};
    continue_attempt(task.report, [&](Report&) {
        add_watched_paths(task.record ? task.record->dependencies : task.tried, disk, expanded, paths);
    });
    for (const RecordedOutput& output : task.record ? task.record->outputs : std::vector<RecordedOutput>()) {
        if (is_material_file(output.kind)) paths.insert(output.file.path);
    }
    for (const std::string& path : paths) task.report.inputs.push_back(to_path(path));
}

}  // namespace kiln::offline
