// What is fuzzed. A target returns if its input was handled or properly refused, and throws or crashes otherwise.
#pragma once

#include <string_view>

namespace kiln::test {

/// The names are those of the folders in regressions/.
void run_fuzz_target(std::string_view name, std::string_view input);

}  // namespace kiln::test
