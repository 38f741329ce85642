// What .kiln/ holds. Paths in it are relative to the output folder, so a project can be moved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/report.hpp"
#include "cook/asset.hpp"
#include "inputs/disk.hpp"

namespace kiln::offline {

struct RecordedOutput {
    Dependency file;  ///< Its `name`, which a content query does not use, holds OutputFile::conventions.
    OutputKind kind = OutputKind::mesh;
};

/// What one cook read and wrote.
struct Record {
    std::string project;  ///< The folder whose `kiln build` made the record; empty for `kiln convert`.
    std::vector<RecordedOutput> outputs;
    std::vector<RecordedOutput> retained;    ///< Earlier outputs of a kind that --only left alone.
    std::vector<RecordedOutput> superseded;  ///< Earlier outputs that may still be there.

    std::string version;
    std::string key;       ///< A line for each option.
    std::string location;  ///< The output folder, if the result would be different were the project moved.
    std::string working_folder;

    std::vector<Dependency> dependencies;
    std::vector<Diagnostic> warnings;
    Outline outline;
    std::vector<RuleAnswer> rule_answers;

    /// Whether an earlier output has the coordinate conventions of the current outputs.
    bool agrees_with(const RecordedOutput& earlier) const;
};

/// Paths in memory are absolute; `root` is the real output folder. Damaged bytes decode to nothing.
std::string encode(Record record, std::string_view root);
std::optional<Record> decode_record(std::string_view bytes, std::string_view root);
std::optional<MaterialBase> decode_base(std::string_view bytes);

/// Changes with any of the program's source files, its compiler or its flags.
std::string_view tool_version();

}  // namespace kiln::offline
