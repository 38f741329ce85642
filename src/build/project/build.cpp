#include <algorithm>
#include <memory>

#include "formats/formats.hpp"
#include "import/open_cooked.hpp"
#include "project/planner.hpp"
#include "project/planning.hpp"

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
