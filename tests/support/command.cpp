#include "support/command.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "support/files.hpp"

namespace kiln::test {
namespace {

std::string shell_word(const std::string& text) {
    std::string word = " '";
    for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
    return word + "'";
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "exit status " << outcome.status << "\n" << outcome.out << outcome.err;
}

std::filesystem::path kiln_program() {
    return KILN_PROGRAM;
}

Outcome run_kiln(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                 const std::string& setup) {
    const TempFolder streams;
    std::string command = "exec >" + shell_word(streams / "out") + " 2>" + shell_word(streams / "err") + " </dev/null";
    command += " && cd" + shell_word(folder) + " && " + setup + " && exec" + shell_word(KILN_PROGRAM);
    for (const std::string& argument : arguments) command += shell_word(argument);
    const int status = std::system(command.c_str());
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(streams / "out"),
            read_file(streams / "err")};
}

}  // namespace kiln::test
