#pragma once

#include "pipeline/commands.hpp"

namespace kiln::offline {

/// As export_obj(), with all that the model has. `clips` are as ExportOptions::clip; none stands for the model's own.
Report export_glb(const std::filesystem::path& file, const CookOptions& options, const std::filesystem::path& output,
                  std::span<const std::string> clips);

}  // namespace kiln::offline
