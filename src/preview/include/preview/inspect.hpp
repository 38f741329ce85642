#pragma once

#include <filesystem>
#include <functional>

#include "base/report.hpp"
#include "cook/options.hpp"
#include "export/glb.hpp"
#include "import/cooked.hpp"
#include "scene/joint_match.hpp"

namespace kiln::offline {

/// Opens and verifies report.source if it is a cooked file, and otherwise cooks it in memory. The paths of a source's
/// external images then say where they were found.
Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report);

/// Shows `visit` what open_or_cook() gives. Does not throw.
Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Cooked&)>& visit);

/// Cooks a source's clips in memory for options.skeleton, and shows `visit` how the joints matched. Does not throw.
Report inspect_match(const std::filesystem::path& file, const CookOptions& options,
                     const std::function<void(const JointMatch&)>& visit);

}  // namespace kiln::offline
