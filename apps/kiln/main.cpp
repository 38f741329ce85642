#include <algorithm>
#include <csignal>
#include <cstdio>

#include "arguments.hpp"
#include "base/parallel.hpp"
#include "pipeline/commands.hpp"
#include "print.hpp"
#include "viewer.hpp"

namespace kiln::cli {
namespace {

std::vector<offline::Report> run(const Arguments& arguments) {
    const offline::ConvertOptions& options = arguments.options;
    switch (arguments.command) {
        case Command::info:
            return {
                offline::inspect(arguments.files[0], options.cook, arguments.json ? print_cooked_json : print_cooked)};
        case Command::export_obj:
            return {offline::export_obj(arguments.files[0], options.cook,
                                        {options.output, arguments.clip, arguments.time})};
        case Command::convert:
            break;
    }
    std::vector<offline::Report> reports;
    offline::with_threads(arguments.threads, [&] { reports = offline::convert(arguments.files, options); });
    return reports;
}

int run_and_print(const Arguments& arguments) {
    const std::vector<offline::Report> reports = run(arguments);
    for (const offline::Report& report : reports) {
        print_diagnostics(report);
        if (arguments.timings) print_timings(report);
    }
    if (arguments.command == Command::convert) {
        arguments.json ? print_results_json(reports, arguments.timings) : print_results(reports);
    }
    const bool failed = std::any_of(reports.begin(), reports.end(), [](const auto& report) { return report.failed; });
    return failed || std::fflush(stdout) != 0 ? exit_failed : exit_done;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
    using namespace kiln::cli;
#ifdef SIGXFSZ
    std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit then fails one write, which is reported and cleaned up.
#endif
    try {
        if (argc > 1 && is_viewer_command(argv[1])) return start_viewer(argv);
        const std::variant<Arguments, int> parsed = parse_arguments(argc, argv);
        const Arguments* arguments = std::get_if<Arguments>(&parsed);
        return arguments != nullptr ? run_and_print(*arguments) : std::get<int>(parsed);
    } catch (const std::exception& error) {  // Printing throws when stdout is full or closed.
        std::fprintf(stderr, "kiln: %s\n", error.what());
        return exit_failed;
    }
}
