#pragma once

#include "cache/output_folder.hpp"
#include "classic.hpp"

namespace kiln::offline {

std::string stem_of(const Job& job);

/// Cooks a job's source into the files that it should leave, hand edits included. Writes nothing.
Product make_asset(const Job& job, const Skeleton* skeleton, OutputFolder& folder, Inputs& inputs, Report& report);

}  // namespace kiln::offline
