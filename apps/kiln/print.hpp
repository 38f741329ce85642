#pragma once

#include <span>

#include "pipeline/cooked.hpp"
#include "pipeline/report.hpp"

namespace kiln::cli {

/// To stderr.
void print_diagnostics(const offline::Report& report);
void print_timings(const offline::Report& report);

/// To stdout.
void print_results(std::span<const offline::Report> reports);
void print_results_json(std::span<const offline::Report> reports, bool timings);
void print_cooked(const offline::Cooked& cooked);
void print_cooked_json(const offline::Cooked& cooked);

}  // namespace kiln::cli
