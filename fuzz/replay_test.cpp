// Each input in regressions/TARGET once made that target fail.
#include <gtest/gtest.h>

#include "support/files.hpp"
#include "targets.hpp"

namespace kiln::test {
namespace {

class Regression : public testing::TestWithParam<std::string> {};

TEST_P(Regression, IsHandledOrRefused) {
    const std::filesystem::path file = in_repository("fuzz/regressions") / GetParam();
    EXPECT_NO_THROW(run_fuzz_target(file.parent_path().filename().string(), read_file(file)));
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Regression, testing::ValuesIn(list_files(in_repository("fuzz/regressions"))));

}  // namespace
}  // namespace kiln::test
