// What the commands of kiln do. None of them throws: the report says how it went.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "pipeline/cooked.hpp"
#include "pipeline/options.hpp"
#include "pipeline/report.hpp"

namespace kiln::offline {

/// Why these options cannot go together with their format; empty if they can.
std::string format_conflict(const ConvertOptions& options);

/// Called, by one thread at a time, as the stale assets are cooked.
using Progress = std::function<void(std::size_t done, std::size_t stale)>;

struct Build {
    std::vector<Report> reports;
    std::vector<std::filesystem::path> removed;  ///< Outputs that nothing makes any more.
    Report project;                              ///< About kiln.toml and the search for sources.
};

/// Cooks the sources that are stale, several at once, and gives a report for each in their order.
std::vector<Report> convert(std::span<const std::filesystem::path> sources, const ConvertOptions& options,
                            const Progress& progress = {});

/// Shows `visit` a cooked file, opened and verified, or else what a source would cook to. In that case, the
/// paths of external images say where they were found.
Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Cooked&)>& visit);

Report export_obj(const std::filesystem::path& file, const CookOptions& options, const ExportOptions& wanted);

}  // namespace kiln::offline
