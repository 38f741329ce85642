#pragma once

#include <filesystem>

#include "base/inputs.hpp"
#include "import/import.hpp"

namespace kiln::offline {

/// By its extension, in any letter case.
bool is_source(const std::filesystem::path& path);

Scene read_source(const std::filesystem::path& path, const ImportOptions& options, Inputs& inputs, Warnings& warnings);

}  // namespace kiln::offline
