#include <fmt/core.h>
#include <windows.h>

#include <system_error>

#include "arguments.hpp"
#include "base/program.hpp"
#include "base/text.hpp"
#include "viewer.hpp"

namespace kiln::cli {

// One process cannot become another here, so this one waits for the viewer and passes on its exit status.
int start_viewer(char** argv) {
    const std::filesystem::path program = offline::program_folder() / "kiln-view.exe";

    std::wstring line = GetCommandLineW();  // As it came, so that nothing has to be quoted again.
    STARTUPINFOW start{sizeof start};
    PROCESS_INFORMATION viewer{};
    if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &viewer)) {
        const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
        fmt::print(stderr, "kiln: cannot start {}: {}\n  `kiln {}` needs that program beside kiln\n",
                   offline::to_text(program), cause, argv[1]);
        return exit_failed;
    }
    DWORD status = exit_failed;
    WaitForSingleObject(viewer.hProcess, INFINITE);
    GetExitCodeProcess(viewer.hProcess, &status);
    CloseHandle(viewer.hThread);
    CloseHandle(viewer.hProcess);
    return static_cast<int>(status);
}

}  // namespace kiln::cli
