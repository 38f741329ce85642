// Cooks sources into a folder. Nothing here throws: the report says how it went.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/report.hpp"
#include "cook/options.hpp"

namespace kiln::offline {

struct ProgressState {
    std::size_t done = 0;
    std::size_t stale = 0;
    std::string_view texture = {};  ///< The name of one that is being encoded, if that is what has moved on.
    float texture_share = 0;
};

/// Called, by one thread at a time, as the stale assets are cooked. The last call has `done` equal to `stale`.
using Progress = std::function<void(const ProgressState&)>;

/// An output, and why it was deleted or left.
struct OutputFate {
    std::filesystem::path path;
    std::string reason;
};

struct Build {
    std::vector<Report> reports;
    std::vector<OutputFate> removed;  ///< Outputs that nothing makes any more.
    Report project;                   ///< About kiln.toml, the search for sources, and unused edits.
    /// The jobs and their records. Freeing them is an eighth of a build with nothing to do, which a program that is
    /// about to end can spare itself.
    std::vector<std::shared_ptr<void>> remains = {};
};

/// Cooks the sources that are stale, several at once, and gives a report for each in their order.
std::vector<Report> convert(std::span<const std::filesystem::path> sources, const ConvertOptions& options,
                            const Progress& progress = {});

}  // namespace kiln::offline
