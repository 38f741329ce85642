#include "bone_textures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cook/bake.hpp"
#include "cook/cook.hpp"
#include "cook/make_asset.hpp"
#include "import/open_cooked.hpp"
#include "kiln/animation.hpp"

namespace kiln::offline {
namespace {

struct Member {
    const Job& job;
    Task& task;
};

/// Returns a member's model and clips from its outputs or, if --only left some out, from its source.
Cooked cooked_of(const Member& member, Inputs& inputs) {
    const ConvertOptions& options = member.job.options;
    if (!options.mesh || !options.clips) {
        std::optional<Skeleton> skeleton;
        const bool bound = !member.task.record->outline.has_model && !member.job.plan.cook.skeleton.empty();
        if (bound) skeleton = load_skeleton(member.job, false, inputs);
        const Rig* rig = bound ? &skeleton->rig : nullptr;
        Report again{.source = member.job.source};
        return pack(
            cook(member.job.plan.format->sources, member.job.plan.cook, rig, member.job.plan.stem, inputs, again),
            member.job.plan.cook, rig, again);
    }
    Cooked cooked;
    for (const auto& [file, kind] : member.task.record->outputs) {
        if (kind == OutputKind::mesh) cooked.model = open_file(to_path(file.path), inputs).model;
        if (kind == OutputKind::clip) cooked.clips.push_back(open_clip(to_path(file.path), inputs));
    }
    return cooked;
}

bool changed_conventions(const Record& record) {
    return !std::ranges::all_of(record.superseded, [&](const RecordedOutput& old) { return record.agrees_with(old); });
}

std::string id_of(const Job& job, bool of_skeleton, OutputFolder& folder) {
    const std::filesystem::path& model = of_skeleton ? job.plan.cook.skeleton : job.source;
    return folder.id_of(model, job.plan.output, (of_skeleton ? to_text(model.stem()) : job.plan.stem) + ".kbones");
}

bool has_model_file(const Member& member) {
    return std::ranges::count(member.task.record->outputs, OutputKind::mesh, &RecordedOutput::kind) != 0;
}

/// Bakes a model's own clips and those of `others`. A model that may be scenery needs no clips, unless it has a skin.
Buffer<char> bake_with(const Cooked& model, std::span<const Cooked> others, bool may_be_scenery, Warnings& warnings) {
    const Model& view = model.model.value().view;
    if (view.instances().empty()) {
        warnings.add({Code::skipped, "the file has no mesh, so it gets no bone texture", "leave out --bone-texture"});
        return {};
    }
    const bool is_scenery = may_be_scenery && model.clips.empty() &&
                            std::ranges::none_of(view.instances(), [](const Instance& one) { return one.skinned; });
    std::vector<Clip> clips;
    for (const Cooked& other : others) {
        for (const Opened<Clip>& clip : other.clips) {
            // A file of markers has a model, which its clips are for.
            if ((!is_scenery && !other.model) || Animation::bind(view, clip.view)) clips.push_back(clip.view);
        }
    }
    return is_scenery && clips.empty() ? Buffer<char>() : bake(model, clips, warnings);
}

/// Updates the bone texture of the owner's model or, if the owner has no model, of its skeleton. Returns the id.
std::string update(const Member& owner, std::span<const Member> separate, bool may_be_scenery, OutputFolder& folder) {
    const ConvertOptions& options = owner.job.options;
    const bool own = owner.task.record->outline.has_model || owner.job.plan.cook.skeleton.empty();
    Task task{owner.task.target, &options, {.source = owner.job.source}};
    task.target.id = id_of(owner.job, !own, folder);
    const auto add_to_key = [&](const Member& member) {
        task.target.key += member.task.target.key;
        for (const RuleAnswer& answer : member.task.record->rule_answers) {
            if (answer.kind.starts_with("clip")) task.target.key += fmt::format("clip rules={:x}\n", answer.hash);
        }
        for (const RecordedOutput& output : member.task.record->outputs) {
            if (output.kind == OutputKind::clip)
                task.target.key += "clips=" + folder.spelled(to_path(output.file.path)) + "\n";
        }
    };
    if (!own) task.target.key += fmt::format("clip rules={:x}\n", owner.job.plan.cook.skeleton_rules.hash("clip"));
    if (may_be_scenery) task.target.key += "scenery=allowed\n";
    add_to_key(owner);
    std::ranges::for_each(separate, add_to_key);

    check_task(task, folder);
    if (!task.record && !task.report.failed && !folder.is_dry_run()) {
        cook_task(task, folder, [&](Inputs& inputs, Report& report) {
            const Cooked model = own ? cooked_of(owner, inputs) : load_skeleton(owner.job, true, inputs).cooked;
            std::vector<Cooked> others;
            for (const Member& member : separate) {
                try {
                    others.push_back(cooked_of(member, inputs));
                } catch (const Failure& failure) {
                    if (!says_source_is_empty(failure)) throw;
                }
            }
            CookedAsset asset;
            const std::string stem = own ? owner.job.plan.stem : to_text(owner.job.plan.cook.skeleton.stem());
            if (Buffer<char> bytes = bake_with(model, others, may_be_scenery, report.diagnostics); !bytes.empty()) {
                asset.files.push_back(
                    {owner.job.plan.output / to_path(stem + ".kbones"), OutputKind::bones, std::move(bytes)});
            }
            return asset;
        });
    }
    Report& report = owner.task.report;
    report.outputs.insert(report.outputs.end(), task.report.outputs.begin(), task.report.outputs.end());
    report.diagnostics.merge(task.report.diagnostics);
    report.failed = task.report.failed;
    if (std::exchange(report.up_to_date, report.up_to_date && task.report.up_to_date))
        report.reason = task.report.reason;
    if (!task.report.up_to_date) report.timings.add("bones", task.report.timings);
    return task.target.id;
}

}  // namespace

std::unordered_set<std::string> update_bone_textures(std::span<const Job> jobs, std::span<Task> tasks,
                                                     OutputFolder& folder) {
    std::unordered_set<std::string> ids;
    const bool in_project = !tasks.empty() && !tasks[0].target.project.empty();
    const auto group_of = [&](const std::filesystem::path& model) {
        return in_project && !model.empty() ? folder.disk().real_path(folder.disk().absolute(model)) : "";
    };
    std::map<std::string, std::vector<Member>> models, clips;
    std::set<std::string> incomplete;  // A texture without a failed source's clips must not replace the old one.
    std::set<std::string> uncooked;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const ConvertOptions& options = jobs[i].options;
        if (jobs[i].plan.is_image) continue;
        if (tasks[i].report.failed || !tasks[i].record) {  // A dry run leaves a stale task without a record.
            ids.insert(id_of(jobs[i], false, folder));
            const std::filesystem::path& skeleton = jobs[i].plan.cook.skeleton;
            if (in_project ? !skeleton.empty() : tasks[i].report.machine_failed())
                incomplete.insert(group_of(skeleton));
            if (!tasks[i].report.failed && (!skeleton.empty() || !in_project)) uncooked.insert(group_of(skeleton));
            if (!skeleton.empty() && options.bone_texture) ids.insert(id_of(jobs[i], true, folder));
        } else if (!tasks[i].record->outline.has_model) {
            clips[group_of(jobs[i].plan.cook.skeleton)].push_back({jobs[i], tasks[i]});
        } else if (options.bone_texture) {
            models[group_of(jobs[i].source)].push_back({jobs[i], tasks[i]});
        } else if (!in_project && ((options.mesh && options.clips) || changed_conventions(*tasks[i].record))) {
            folder.retire(id_of(jobs[i], false, folder));
        }
    }
    incomplete.insert(uncooked.begin(), uncooked.end());
    for (const auto& [group, members] : models) {
        for (const Member& model : uncooked.contains(group) ? std::span(members) : std::span<const Member>()) {
            model.task.report.up_to_date = false;
            model.task.report.reason = "a source of its bone texture must be cooked";
        }
        // The setting is then meant for some other model.
        const bool may_be_scenery = in_project ? clips[group].empty() : members.size() > 1;
        for (const Member& model : members)
            ids.insert(incomplete.contains(group) ? id_of(model.job, false, folder)
                                                  : update(model, clips[group], may_be_scenery, folder));
    }
    for (const auto& [group, members] : clips) {
        if (models.contains(group) || !members[0].job.options.bone_texture) continue;
        if (!members[0].job.plan.cook.skeleton.empty()) {
            ids.insert(incomplete.contains(group) ? id_of(members[0].job, true, folder)
                                                  : update(members[0], members, false, folder));
        } else if (!in_project && std::ranges::all_of(members, has_model_file)) {
            ids.insert(update(members[0], {}, false, folder));
        } else if (!in_project && !uncooked.contains(group)) {
            continue_attempt(members[0].task.report, [](Report&) {
                throw Failure({Code::nothing_to_cook, "a bone texture needs a model, and there are only clips",
                               "name the character as another source, or with --skeleton"});
            });
        }
    }
    return ids;
}

}  // namespace kiln::offline
