#pragma once

#include "cook/settings.hpp"

namespace kiln::offline {

/// The content of kiln.toml. Globs are relative to its folder; paths have been joined to that.
struct ProjectFile {
    struct Asset {
        std::vector<std::string> files;
        std::vector<Assignment> choices;
        std::uint64_t line = 0;
        std::string variant = {};  ///< If not empty, the choices are for a further cook, under this name.
    };

    std::optional<std::filesystem::path> sources;
    std::optional<std::filesystem::path> output;
    std::vector<std::string> exclude;
    std::vector<Assignment> defaults;
    std::vector<Asset> assets;
    std::vector<Rule> rules;
};

/// Throws with the line of the first fault.
ProjectFile read_project_file(const std::filesystem::path& path);

}  // namespace kiln::offline
