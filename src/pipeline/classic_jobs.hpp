#pragma once

#include "cache/update.hpp"
#include "classic_images.hpp"

namespace kiln::offline {

/// Gives each .clip source the .mesh whose hierarchy it takes.
void find_meshes_for_clips(std::span<Job> jobs);

/// For classic output: gives files that hold only clips their model as a skeleton, and finds the image names that
/// clash. `surveys` has a target for each job, under which its source's outline is recorded.
void relate_classic_jobs(std::span<Job> jobs, std::span<const Target> surveys, OutputFolder& folder,
                         const IsRenewed& is_renewed);

}  // namespace kiln::offline
