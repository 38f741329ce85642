// What clean(), a watch and a hermetic cook need to know of a project.
#pragma once

#include "build/project.hpp"
#include "run_jobs.hpp"

namespace kiln::offline {

/// Returns the run of a whole build, with the folders that any output format may have used. Throws.
ProjectRun run_of_any_format(const BuildOptions& options);

struct PlannedBuild {
    std::vector<Job> jobs;
    ProjectRun run;
};

/// Returns the jobs of all sources, and a run that deletes nothing. Throws.
PlannedBuild plan_project(const BuildOptions& options);

/// As build(), and copies what it ran into `planned` unless that is null.
Build build_and_keep_plan(const BuildOptions& options, const Progress& progress, PlannedBuild* planned);

}  // namespace kiln::offline
