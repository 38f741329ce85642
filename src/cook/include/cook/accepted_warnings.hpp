#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "base/report.hpp"
#include "inputs/glob.hpp"

namespace kiln::offline {

/// The warnings that the user knows of. A record keeps every warning, so accepting one cooks nothing.
class AcceptedWarnings {
public:
    /// Adds entries of the form CODE or CODE:GLOB to `earlier`, which may be null. Globs start from `base`.
    /// Throws for an unknown code.
    AcceptedWarnings(std::span<const std::string> entries, std::filesystem::path base,
                     std::shared_ptr<const AcceptedWarnings> earlier);

    /// A glob may match the source, or the file that the warning is about. No error is accepted.
    bool covers(const Diagnostic& warning, const std::filesystem::path& source) const;

    /// Moves the warnings that are covered to Report::accepted.
    void set_aside(Report& report) const;

private:
    bool matches(Code code, const std::filesystem::path& file) const;

    GlobSet globs_;  ///< Its ids are codes.
    std::filesystem::path base_;
    std::shared_ptr<const AcceptedWarnings> earlier_;
};

}  // namespace kiln::offline
