#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/diagnostics.hpp"
#include "import/source_formats.hpp"
#include "inputs/glob.hpp"
#include "project/project_file.hpp"

namespace kiln::offline {

/// Decides which files of a project are its sources. Those are named by their paths inside the folder of sources.
class SourceFinder {
public:
    struct Folders {
        std::filesystem::path shown_sources;  ///< As messages name it.
        std::string real_sources, real_output;
        std::string prefix;  ///< The way from the project's folder, where globs start, to its sources.
    };

    struct Found {
        std::vector<std::string> sources;            ///< Sorted.
        std::vector<std::filesystem::path> folders;  ///< Those that were searched.
        std::vector<Diagnostic> unused_overrides;
        std::optional<Diagnostic> fault;  ///< The first. A watch still needs the folders.
    };

    SourceFinder() = default;
    SourceFinder(const ProjectFile& file, Folders folders);

    Found find() const;
    /// Whether find() lists this file, which has no link among its folders.
    bool would_find(const std::string& inside) const;

private:
    using Discoveries = std::unordered_map<std::string, SourceFormat::Discovery>;  ///< By extension, as it is spelled.

    bool is_excluded(const std::string& inside) const;
    bool is_own_texture(const std::string& inside) const;
    SourceFormat::Discovery discovery_of(const std::string& name) const;
    bool is_discovered(const std::string& name, const std::string& folder, Discoveries& known) const;
    Found walk(const std::string& inside) const;

    Folders folders_;
    GlobSet excluded_, lone_images_;
    std::map<std::string, GlobSet> by_extension_;  ///< The globs of [[asset]] tables that end in an extension.
    bool has_lone_images_ = false;
};

/// Whether a rule is an [[image]] that makes sources of the images that it names.
bool gives_image_role(const Rule& rule);

}  // namespace kiln::offline
