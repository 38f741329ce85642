#pragma once

#include <span>

#include "build/convert.hpp"
#include "common/print.hpp"
#include "preview/inspect.hpp"

namespace kiln::cli {

/// To stderr.

void print_timings(const offline::Report& report);

/// To stdout.
void print_status(const offline::Report& report, bool explain);
void print_results(std::span<const offline::Report> reports, bool explain);
void print_results_json(const offline::Build& build, bool timings, bool explain);
void print_cooked(const offline::Inspection& seen);
void print_cooked_json(const offline::Inspection& seen);

}  // namespace kiln::cli
