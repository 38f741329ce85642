// `kiln pack`, and `kiln info` for a pack. Each prints its results, and leaves its diagnostics to the caller.
#pragma once

#include "arguments.hpp"
#include "base/report.hpp"

namespace kiln::cli {

offline::Report run_pack(const Arguments& arguments);
offline::Report run_pack_info(const Arguments& arguments);

}  // namespace kiln::cli
