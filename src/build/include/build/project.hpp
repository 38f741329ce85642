// A folder of sources, cooked as its kiln.toml says.
#pragma once

#include "build/convert.hpp"
#include "cook/settings.hpp"
#include "import/cooked.hpp"

namespace kiln::offline {

struct BuildOptions {
    std::filesystem::path folder;     ///< Holds kiln.toml, if there is one. Empty for the working folder.
    std::filesystem::path output;     ///< Empty for the project's own.
    std::vector<Assignment> choices;  ///< These replace kiln.toml's defaults, but not what it says of single assets.
    bool force = false;
    bool reset_materials = false;
    bool list_inputs = false;
    bool dry_run = false;
    bool list_outputs = true;  ///< False may leave Report::outputs empty for a source that is up to date.
};

/// Does not throw. After a fault in the project itself, nothing is cooked or deleted.
Build build(const BuildOptions& options, const Progress& progress = {});

/// Builds only these sources of the project. Leaves bone textures, and the outputs of other sources, to build().
Build build_some(std::span<const std::filesystem::path> sources, const BuildOptions& options, const Progress& progress);

struct Cleaning {
    std::vector<OutputFate> removed;
    std::vector<OutputFate> kept;
    Report report;
};

/// Deletes the project's outputs that nobody has changed and whose sources exist. If options.folder is an output folder
/// rather than a project, does so for all that kiln wrote there. Does not throw.
Cleaning clean(const BuildOptions& options);

/// Builds one source as the nearest kiln.toml in or above its folder says; options.folder is ignored.
/// Here the choices replace all that the project says.
Report build_one(const std::filesystem::path& source, BuildOptions options);

/// Returns the native model and clips among a report's outputs. Throws if one cannot be opened.
Cooked open_outputs(const Report& report);

struct BuildRule {
    std::vector<std::filesystem::path> targets;
    std::vector<std::filesystem::path> inputs;
    std::vector<std::filesystem::path> outputs;  ///< The inputs that the run itself may have written.
    std::filesystem::file_time_type started;
};

/// Writes a rule for Make or Ninja, and dates its targets to match. A file that was searched for but is absent is
/// represented by the folder that it would appear in.
void write_depfile(const std::filesystem::path& file, const BuildRule& rule);

}  // namespace kiln::offline
