// Cooking a project one source at a time, for a build system that has its own cache and sandbox.
#pragma once

#include "build/project.hpp"

namespace kiln::offline {

/// Writes into an empty folder what build() makes of these sources, and no records. A file that is no source of the
/// project gives nothing. A missing image or material library is an error unless it is accepted, because a sandbox
/// hides the files that an action does not declare. Does not throw.
Build build_hermetic(std::span<const std::filesystem::path> sources, const BuildOptions& options);

/// As build(). If all goes well, also writes for Bazel which files of the project each source's build_hermetic() reads.
Build build_and_list_for_bazel(BuildOptions options, const std::filesystem::path& list, const Progress& progress);

}  // namespace kiln::offline
