// Runs the kiln program that was built along with the tests. Link to test_command.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

namespace kiln::test {

struct Outcome {
    int status = 0;  ///< The exit status, or 128 plus the number of the signal that ended it.
    std::string out;
    std::string err;

    nlohmann::json json() const { return nlohmann::json::parse(out); }
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

std::filesystem::path kiln_program();

/// Runs it in `folder`. `setup` is a shell command to run first, such as "ulimit -f 1" or "export LC_ALL=C".
Outcome run_kiln(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                 const std::string& setup = ":");

}  // namespace kiln::test
