#pragma once

#include <filesystem>

#include "pipeline/options.hpp"
#include "pipeline/report.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// Takes report.source through every pass, ready for the writers. `output` is as find_images() takes it.
Scene cook(const CookOptions& options, const std::filesystem::path& output, Report& report);

}  // namespace kiln::offline
