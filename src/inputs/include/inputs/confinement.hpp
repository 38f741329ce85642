#pragma once

#include <filesystem>
#include <span>

#include "inputs/inputs.hpp"

namespace kiln::offline {

/// Whether the real path `target` lies in the annex of the Git repository that holds the link.
bool is_annexed(const std::string& link, const std::string& target);

/// Whether a real path lies in one of these folders, and is neither hidden nor in a hidden folder there.
bool is_in_plain_sight(const std::string& path, std::span<const std::string> folders);

/// Decides which files a source may name, so that a downloaded model cannot have a private file cooked into a game.
class Confinement {
public:
    Confinement(Inputs& inputs, std::filesystem::path source) : inputs_(inputs), source_(std::move(source)) {}

    /// Whether a real path lies in the project being built, and is neither hidden nor in a hidden folder.
    bool is_in_project(const std::filesystem::path& real) const;

    /// Whether a link may lead to the real path `target`: into the project, into the annex of the link's own Git
    /// repository, or to where the source's own link leads. `link` has no link among its folders.
    bool allows_link(const std::filesystem::path& link, const std::filesystem::path& target) const;

    /// Whether the file really lies in the source's folder or below, or in the project; or a link in one of those
    /// places leads to it and may do so.
    bool allows_companion(const std::filesystem::path& file) const;

private:
    Inputs& inputs_;
    std::filesystem::path source_;
};

}  // namespace kiln::offline
