#pragma once

#include <filesystem>

#include "base/report.hpp"

namespace kiln::cli {

/// Writes kiln.toml unless the folder has one, adds what .gitignore lacks, and prints what it did.
offline::Report init_project(const std::filesystem::path& folder);

}  // namespace kiln::cli
