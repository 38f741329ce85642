#pragma once

#include <filesystem>

#include "base/inputs.hpp"
#include "import/import.hpp"

namespace kiln::offline {

/// By its extension, in any letter case.
bool is_source(const std::filesystem::path& path);

/// Whether a search of a folder should take it for one unasked. Classic files are what we write, and the rarer
/// extensions are those of working files, such as .blend, or of other things as well.
bool is_usual_source(const std::filesystem::path& path);

Scene read_source(const std::filesystem::path& path, const ImportOptions& options, Inputs& inputs, Warnings& warnings);

}  // namespace kiln::offline
