#include "build/hermetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/output.hpp"
#include "inputs/disk.hpp"
#include "project/planning.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// A sandbox has real folders, whose files are links. So the file's own link is not followed.
std::string place_in_sandbox(Disk& disk, const fs::path& file) {
    return disk.in_real_folder(disk.absolute(file));
}

/// The jobs whose clips go into one bone texture.
struct BoneGroup {
    std::vector<std::size_t> jobs;  ///< The first writes the texture.
    bool has_model = false;         ///< The first is the skeleton's own. Otherwise only the group tells who is first.
};

std::vector<BoneGroup> bone_groups(std::span<const Job> jobs, Disk& disk) {
    std::map<std::string, BoneGroup> by_model;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        if (jobs[i].plan.is_image) continue;
        const fs::path& skeleton = jobs[i].plan.cook.skeleton;
        const std::string own = place_in_sandbox(disk, jobs[i].source);
        const std::string model = skeleton.empty() ? own : place_in_sandbox(disk, skeleton);
        if (model != own) {
            by_model[model].jobs.push_back(i);
        } else if (jobs[i].options.bone_texture) {
            BoneGroup& group = by_model[model];
            group.jobs.insert(group.jobs.begin(), i);
            group.has_model = true;
        }
    }
    std::vector<BoneGroup> groups;
    for (auto& [model, group] : by_model) {
        if (jobs[group.jobs[0]].options.bone_texture) groups.push_back(std::move(group));
    }
    return groups;
}

/// Returns the sources' jobs, with those that their bone textures need.
std::vector<Job> hermetic_jobs(std::vector<Job> all, std::span<const fs::path> sources) {
    Disk disk;
    std::set<std::string> named;
    for (const fs::path& source : sources) {
        about_file(source, [&] { return Input::open(source); });
        named.insert(place_in_sandbox(disk, source));
    }
    const auto is_named = [&](const Job& job) { return named.contains(place_in_sandbox(disk, job.source)); };
    std::vector<bool> baked(all.size());
    for (const BoneGroup& group : bone_groups(all, disk)) {
        for (const std::size_t i : group.jobs) baked[i] = is_named(all[group.jobs[0]]);
    }
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].options.bone_texture = all[i].options.bone_texture && baked[i];
        if (baked[i] || is_named(all[i])) jobs.push_back(std::move(all[i]));
    }
    return jobs;
}

void refuse_missing_files(Report& report) {
    const auto is_missing = [](const Diagnostic& warning) {
        return warning.code == Code::texture_missing || warning.code == Code::mtl_missing;
    };
    if (report.failed || std::ranges::none_of(report.diagnostics.list(), is_missing)) return;
    continue_attempt(report, [](Report&) {
        throw Failure({Code::strict, "a file is missing, or is not an input of this action",
                       "list the inputs again with kiln build --bazel-inputs; if the file is meant to be missing, "
                       "accept the warning in kiln.toml"});
    });
}

std::string starlark_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ') {
            quoted += fmt::format("\\{:03o}", static_cast<int>(c));
            continue;
        }
        if (c == '"' || c == '\\') quoted += '\\';
        quoted += c;
    }
    return quoted + '"';
}

/// By their paths from the project's folder.
using InputsBySource = std::map<std::string, std::set<std::string>>;

InputsBySource inputs_by_source(const Build& build, const PlannedBuild& planned) {
    Disk disk;
    const std::string project = to_text(planned.run.folder);
    const auto name_of_file = [&](const fs::path& file) {
        const std::string path = place_in_sandbox(disk, file);
        if (is_within(path, project)) return relative_to(project, path);
        throw Failure({Code::unreadable,
                       "a cook reads this file, which lies outside the project",
                       "move it into the project, or kiln.toml up to a folder that holds it",
                       {},
                       to_text(file)});
    };
    std::set<std::string> outputs;
    for (const Report& report : build.reports) {
        for (const fs::path& output : report.outputs) outputs.insert(place_in_sandbox(disk, output));
    }

    InputsBySource inputs;
    for (const Report& report : build.reports) {
        std::set<std::string>& own = inputs[name_of_file(report.source)];
        for (const fs::path& input : report.inputs) {
            const std::string path = place_in_sandbox(disk, input);
            if (status_of(path).kind == FileKind::file && !outputs.contains(path)) own.insert(name_of_file(input));
        }
    }
    for (const BoneGroup& group : bone_groups(planned.jobs, disk)) {
        const auto inputs_of = [&](std::size_t job) { return &inputs[name_of_file(planned.jobs[job].source)]; };
        std::set<std::string> all;
        for (const std::size_t i : group.jobs) all.insert(inputs_of(i)->begin(), inputs_of(i)->end());
        *inputs_of(group.jobs[0]) = all;
        if (group.has_model) continue;
        for (const std::size_t i : group.jobs) inputs_of(i)->insert(name_of_file(planned.jobs[group.jobs[0]].source));
    }
    return inputs;
}

std::string starlark_of(const InputsBySource& inputs) {
    std::string text =
        "\"\"\"The files that each source reads. `kiln build --bazel-inputs` writes this file.\"\"\"\n\nINPUTS = {\n";
    for (const auto& [source, files] : inputs) {
        std::string lines;
        for (const std::string& file : files) {
            if (file != source) lines += fmt::format("        {},\n", starlark_string(file));
        }
        text += fmt::format("    {}: [{}],\n", starlark_string(source), lines.empty() ? "" : "\n" + lines + "    ");
    }
    return text + "}\n";
}

}  // namespace

Build build_hermetic(std::span<const fs::path> sources, const BuildOptions& options) {
    Build built;
    built.project = attempt(options.folder / "kiln.toml", [&](Report&) {
        // An old XML would bring its edits, and the records that are deleted below must be this run's own.
        if (!list_folder(to_text(options.output)).empty()) {
            throw Failure(
                {Code::output_clash, "--hermetic needs an empty output folder", "", {}, to_text(options.output)});
        }
        PlannedBuild planned = plan_project(options);
        planned.run.cooks_references = false;  // Each prop has an action of its own.
        built.reports = run_jobs(hermetic_jobs(std::move(planned.jobs), sources), planned.run).reports;
        std::error_code error;
        if (remove_all(options.output / ".kiln", error); error) {
            throw Failure(
                {Code::unwritable, "cannot remove the records: " + error.message(), "", {}, to_text(options.output)});
        }
        std::ranges::for_each(built.reports, refuse_missing_files);
    });
    return built;
}

Build build_and_list_for_bazel(BuildOptions options, const fs::path& list, const Progress& progress) {
    options.list_inputs = true;
    PlannedBuild planned;
    Build built = build_and_keep_plan(options, progress, &planned);
    if (built.project.failed || std::ranges::any_of(built.reports, &Report::failed) || options.dry_run) return built;
    continue_attempt(built.project,
                     [&](Report&) { replace_file(list, starlark_of(inputs_by_source(built, planned))); });
    return built;
}

}  // namespace kiln::offline
