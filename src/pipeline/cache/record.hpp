// What .kiln/ holds. Paths in it are relative to the output folder, so a project can be moved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.hpp"
#include "base/disk.hpp"

namespace kiln::offline {

enum class Part : std::uint8_t { image, materials, edited_materials, clip, mesh, bones };

struct Written {
    Fact file;
    Part part = Part::mesh;
};

/// What the other sources of a classic build need to know of one. Finding it out takes an import, so it is recorded.
struct Outline {
    std::vector<std::pair<std::string, bool>> nodes;            ///< The name, and whether it is a helper.
    std::vector<std::pair<std::string, std::uint64_t>> images;  ///< The name in lower case, and the content's hash.
};

/// What one cook read and wrote.
struct Record {
    std::string project;  ///< The folder whose `kiln build` made it; empty for `kiln convert`.
    std::vector<Written> outputs;
    std::vector<Written> unasked;  ///< Earlier outputs of a kind that --only left alone.
    std::vector<Written> former;   ///< Earlier outputs that may still be there.

    std::string version;
    std::string key;       ///< A line for each option.
    std::string location;  ///< The output folder, if the result would be different were the project moved.
    std::string working_folder;
    bool has_model = false;
    std::vector<Fact> facts;
    std::vector<Diagnostic> warnings;
    Outline outline;
};

/// How a material file was left, from which its later hand edits can be told.
struct MaterialBase {
    /// Its text. While it is being replaced there are two, as a kill could leave either.
    std::vector<std::string> written;
    std::vector<std::pair<std::string, std::string>> edits;  ///< Material and field, sorted.
    bool plain = false;                                      ///< There is nothing of the user's in it.

    bool operator==(const MaterialBase&) const = default;
};

/// Paths in memory are absolute; `root` is the real output folder. Damaged bytes decode to nothing.
std::string encode(const Record& record, std::string_view root);
std::optional<Record> decode_record(std::string_view bytes, std::string_view root);
std::string encode(const MaterialBase& base);
std::optional<MaterialBase> decode_base(std::string_view bytes);

/// Keeps the parts of `path` as they are, links and all. `root` must be real.
std::string relative_to(std::string_view root, std::string_view path);
std::string resolved_from(std::string_view root, std::string_view relative);

/// Changes with any of the program's source files, its compiler or its flags.
std::string_view tool_version();

}  // namespace kiln::offline
