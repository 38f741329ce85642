// Packs: cooked folders as one file. Nothing here throws: the report says how it went.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "base/report.hpp"
#include "kiln/pack.hpp"

namespace kiln::offline {

struct PackOptions {
    std::vector<std::filesystem::path> folders;  ///< They are joined into one root.
    std::filesystem::path output;
    /// The packs that a game mounts before this one, in that order. What they hold already is left out.
    std::vector<std::filesystem::path> bases = {};
    bool compress = false;
    bool force = false;        ///< Packs stale outputs too.
    bool share_clips = false;  ///< Stores one clip for models of other shapes whose clips are the same motion.
};

struct PackTotals {
    std::size_t entries = 0;
    std::size_t contents = 0;      ///< The distinct ones.
    std::uint64_t loose_size = 0;  ///< Of every entry's file.
    std::uint64_t size = 0;        ///< Of the pack.
};

struct WrittenPack {
    Report report;
    PackTotals totals;
};

WrittenPack make_pack(const PackOptions& options);

/// Whether a file has the extension or the header of a pack.
bool is_pack(const std::filesystem::path& file);

/// Opens and verifies a pack, and shows it to `visit`.
Report inspect_pack(const std::filesystem::path& file,
                    const std::function<void(const Pack&, const PackTotals&)>& visit);

}  // namespace kiln::offline
