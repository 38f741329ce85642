#include "viewer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "arguments.hpp"
#include "base/program.hpp"

namespace kiln::cli {

int start_viewer(char** argv) {
    std::string program = (offline::program_folder() / "kiln-view").string();
    argv[0] = program.data();
    execv(program.c_str(), argv);
    fmt::print(stderr, "kiln: cannot start {}: {}\n  `kiln {}` needs that program beside kiln; `make` builds both\n",
               program, std::strerror(errno), argv[1]);
    return exit_failed;
}

}  // namespace kiln::cli
