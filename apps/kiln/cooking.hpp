// The commands that write into an output folder. Each prints its results, and returns whether all went well.
#pragma once

#include "arguments.hpp"

namespace kiln::cli {

bool run_convert(const Arguments& arguments);
bool run_build(const Arguments& arguments);
bool run_clean(const Arguments& arguments);
/// Runs until the process is ended.
bool run_watch(const Arguments& arguments);

}  // namespace kiln::cli
