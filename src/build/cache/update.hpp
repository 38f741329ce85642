#pragma once

#include <memory>

#include "cache/output_folder.hpp"
#include "cook/options.hpp"

namespace kiln::offline {

/// A finished cook that has not been written.
struct HeldCook {
    Inputs inputs;
    CookedAsset asset;
};

/// A target on its way through a run.
struct Task {
    Target target;
    const ConvertOptions* options = nullptr;
    Report report;
    std::optional<Record> record;   ///< Set once the target is up to date.
    std::vector<Dependency> tried;  ///< What a failed cook read.
    bool has_old_record = false;
    std::unique_ptr<HeldCook> held = {};
};

/// Whether a cook failed only because its own source holds nothing that can be cooked.
bool says_source_is_empty(const Failure& failure);

/// Either gives the task its record, or its report the reason to cook.
void check_task(Task& task, OutputFolder& folder, bool lists_outputs = true);

/// Commits what `make` returns, starting again if an input changes meanwhile. An asset with references is only held.
void cook_task(Task& task, OutputFolder& folder, const std::function<CookedAsset(Inputs&, Report&)>& make);

/// Throws if an input has changed since the cook.
void commit_held(Task& task, OutputFolder& folder);

/// Visits these tasks in parallel, but those with a large source one at a time, so that memory stays bounded.
void for_each_within_memory(std::span<Task* const> tasks, const std::function<void(Task&)>& visit);

/// Fills in Report::inputs. The folders under one in `expanded` are left out, as an earlier report has them.
void list_inputs(Task& task, Disk& disk, std::set<std::string>& expanded);

}  // namespace kiln::offline
