#pragma once

#include "classic.hpp"
#include "pipeline/commands.hpp"

namespace kiln::offline {

/// Where jobs that come from a project differ from those of one `kiln convert`.
struct ProjectRun {
    std::filesystem::path folder;  ///< Empty for `kiln convert`.
    std::filesystem::path output;  ///< Holds the records of native output.
    bool whole = false;            ///< These are all its jobs, so the outputs of any others are deleted.
    Progress progress = {};
};

/// Cooks what is stale, and deletes what is no longer made.
Build run_jobs(std::span<const Job> jobs, const ProjectRun& project);

}  // namespace kiln::offline
