#pragma once

#include <cstdint>
#include <span>

#include "base/report.hpp"

namespace kiln::cli {

enum class Detail : std::uint8_t {
    errors,   ///< And the warnings that made --strict fail a source.
    grouped,  ///< Repeats are counted.
    each,     ///< Every diagnostic that is not accepted.
    all,
};

/// Prints the diagnostics of a run to stderr: the warnings, then the errors.
void print_faults(std::span<const offline::Report* const> reports, Detail detail);

/// Names the sources that failed, if any, on one line of stderr.
void print_failed_sources(std::span<const offline::Report> reports);

}  // namespace kiln::cli
