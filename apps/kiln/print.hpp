#pragma once

#include <span>

#include "arguments.hpp"
#include "build/project.hpp"
#include "common/print.hpp"
#include "preview/inspect.hpp"

namespace kiln::cli {

/// To stderr.
void print_timings(const offline::Report& report);

/// To stdout.
void print_status(const offline::Report& report, const Arguments& arguments);
void print_fates(const char* verb, std::span<const offline::OutputFate> outputs, bool explain);
void print_results(std::span<const offline::Report> reports, const Arguments& arguments);
void print_results_json(const offline::Build& build, const Arguments& arguments);
void print_cleaning_json(const offline::Cleaning& cleaning);
void print_cooked(const offline::Inspection& seen, bool with_nodes);
void print_cooked_json(const offline::Inspection& seen, bool with_nodes);

}  // namespace kiln::cli
