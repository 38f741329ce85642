// The command-line flags of the settings, which kiln and kiln-view take alike.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "cook/settings.hpp"

namespace kiln::cli {

/// Adds the flag of one setting. `take` gets each use of the flag, and may throw Failure for a bad value.
void add_setting(CLI::App& command, const offline::Setting& setting,
                 const std::function<void(const offline::Assignment&)>& take);

/// Adds the flags of the settings in these groups.
void add_settings(CLI::App& command, offline::CookOptions& options,
                  std::initializer_list<offline::Setting::Group> groups);

/// Adds all flags that decide what a source cooks to.
void add_cook_options(CLI::App& command, offline::CookOptions& options);

/// Prints help, the version or a usage error, which for a mistyped command or flag names the nearest one.
/// Returns the exit status.
int explain_usage(const CLI::App& app, const CLI::ParseError& error);

}  // namespace kiln::cli
