#pragma once

#include <set>

#include "build/convert.hpp"
#include "cook/output_format.hpp"

namespace kiln::offline {

/// Returns a project's jobs for a file, the one under its own name first; none if the file is not among its sources.
using JobsOfSource = std::function<std::vector<Job>(const std::filesystem::path& source)>;

/// Where jobs that come from a project differ from those of one `kiln convert`.
struct ProjectRun {
    std::filesystem::path folder;   ///< Empty for `kiln convert`.
    std::filesystem::path sources;  ///< The project's folder of sources.
    std::filesystem::path output;   ///< Holds the records of the jobs without a Plan::record_folder.
    bool whole = false;             ///< These are all the project's jobs, so the outputs of any others are deleted.
    Progress progress = {};
    std::vector<std::filesystem::path> earlier_roots = {};  ///< Where else the project may have outputs to delete.
    bool dry_run = false;
    bool deletes = true;           ///< False leaves superseded outputs to a later run.
    JobsOfSource jobs_of = {};     ///< For references. Empty for `kiln convert`.
    bool cooks_references = true;  ///< False stores their paths, and leaves their models to another run.
    bool lists_outputs = true;     ///< As BuildOptions::list_outputs.
};

/// Returns the jobs of a model, a clip or an image, or of a folder that the output format takes.
std::vector<Job> plan_jobs(const std::filesystem::path& source, const ConvertOptions& options,
                           const Destination& destination, Disk& disk);

/// Whether the job is that of a face whose cube map is in `seen`. Adds the cube map otherwise.
bool repeats_cube_map(const Job& job, std::set<std::string>& seen);

/// Returns what the records of a folder call a project.
std::string project_name(const std::filesystem::path& project, Disk& disk);

/// Cooks what is stale, and deletes what is no longer made. The reports of the jobs come first, in their order, and
/// then those of the further sources that references name.
Build run_jobs(std::vector<Job> jobs, const ProjectRun& project);

}  // namespace kiln::offline
