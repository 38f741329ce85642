#include "cooking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/output.hpp"
#include "build/project.hpp"
#include "build/watcher.hpp"
#include "print.hpp"

namespace kiln::cli {
namespace {

using offline::Build;
using offline::Report;
using Clock = std::chrono::steady_clock;
using FileClock = std::filesystem::file_time_type::clock;
using Paths = std::vector<std::filesystem::path>;

/// Draws only on a terminal, and only once the work has taken a moment. The last call erases the line.
offline::Progress progress_bar() {
    if (!offline::stderr_is_terminal()) return {};
    using std::chrono::milliseconds;
    return [due = Clock::now() + milliseconds(100), drawn = std::size_t{0}](const offline::ProgressState& now) mutable {
        constexpr std::size_t width = 24, longest_name = 28;
        if (now.done == now.stale) {
            if (drawn != 0) fmt::print(stderr, "\r{:{}}\r", "", std::exchange(drawn, 0));
            return;
        }
        if (Clock::now() < due || (now.stale == 1 && now.texture.empty())) return;
        due = Clock::now() + milliseconds(50);
        const std::size_t filled =
            now.stale == 1 ? static_cast<std::size_t>(now.texture_share * width) : now.done * width / now.stale;
        std::string line = fmt::format("[{:<{}}]", std::string(filled, '#'), width);
        if (now.stale > 1) line += fmt::format(" {} of {}", now.done, now.stale);
        if (!now.texture.empty()) {
            line += fmt::format(" {:3.0f}% of {:.{}}", 100 * now.texture_share, offline::printable(now.texture),
                                longest_name);
        }
        drawn = std::max(drawn, std::min<std::size_t>(line.size(), 79));
        fmt::print(stderr, "\r{:{}}", line, drawn);
    };
}

bool succeeded(const Build& build) {
    return !build.project.failed && std::ranges::none_of(build.reports, &Report::failed);
}

Paths outputs_of(const Build& build) {
    Paths paths;
    for (const Report& report : build.reports) paths.insert(paths.end(), report.outputs.begin(), report.outputs.end());
    return paths;
}

Paths inputs_of(const Build& build, bool with_outputs) {
    Paths paths = build.project.inputs;
    for (const Report& report : build.reports) {
        paths.insert(paths.end(), report.inputs.begin(), report.inputs.end());
        if (with_outputs) paths.insert(paths.end(), report.outputs.begin(), report.outputs.end());
    }
    return paths;
}

void print_messages(const Report& report, const Arguments& arguments) {
    print_diagnostics(report);
    if (arguments.timings) print_timings(report);
}

void print_summary(const Build& build, const Arguments& arguments, Clock::time_point start) {
    if (build.project.failed) return;
    std::size_t cooked = 0, current = 0, failed = 0;
    for (const Report& report : build.reports) {
        ++(report.failed ? failed : report.up_to_date ? current : cooked);
        if (!report.failed && !report.up_to_date) print_status(report, arguments.explain);
    }
    for (const std::filesystem::path& path : build.removed) {
        fmt::print("removed {}\n", offline::printable(offline::to_text(path)));
    }
    fmt::print("{} cooked, {} up to date, {} failed in {:.2f} s\n", cooked, current, failed,
               std::chrono::duration<double>(Clock::now() - start).count());
}

offline::BuildOptions build_options(const Arguments& arguments) {
    const offline::ConvertOptions& given = arguments.options;
    return {arguments.files[0],    given.output,
            arguments.choices,     given.force,
            given.reset_materials, arguments.command == Command::watch || !arguments.depfile.empty()};
}

/// Returns the diagnostics of the project and of the assets that failed.
std::string faults_of(const Build& build) {
    std::string text;
    const auto add = [&](const Report& report) {
        for (const auto& fault : report.diagnostics.list()) text += describe(fault, offline::to_text(report.source));
    };
    add(build.project);
    for (const Report& report : build.reports) {
        if (report.failed) add(report);
    }
    return text;
}

}  // namespace

bool run_convert(const Arguments& arguments) {
    offline::ConvertOptions options = arguments.options;
    options.list_inputs = !arguments.depfile.empty();
    const FileClock::time_point started = FileClock::now();
    const Build build{offline::convert(arguments.files, options, progress_bar())};
    for (const Report& report : build.reports) print_messages(report, arguments);
    arguments.json ? print_results_json(build, arguments.timings, arguments.explain)
                   : print_results(build.reports, arguments.explain);
    if (!succeeded(build) || arguments.depfile.empty()) return succeeded(build);

    Paths targets;
    for (const Report& report : build.reports) {
        const auto last = std::find_if(report.outputs.rbegin(), report.outputs.rend(),
                                       [](const auto& path) { return path.extension() != ".kbones"; });
        if (last != report.outputs.rend()) targets.push_back(*last);
    }
    offline::write_depfile(arguments.depfile, {targets.empty() ? Paths{arguments.depfile} : targets,
                                               inputs_of(build, false), outputs_of(build), started});
    return true;
}

bool run_build(const Arguments& arguments) {
    const Clock::time_point start = Clock::now();
    const FileClock::time_point started = FileClock::now();
    const Build build = offline::build(build_options(arguments), progress_bar());
    print_diagnostics(build.project);
    for (const Report& report : build.reports) print_messages(report, arguments);
    arguments.json ? print_results_json(build, arguments.timings, arguments.explain)
                   : print_summary(build, arguments, start);
    if (succeeded(build) && !arguments.depfile.empty()) {
        offline::write_depfile(arguments.depfile,
                               {{arguments.depfile}, inputs_of(build, true), outputs_of(build), started});
    }
    return succeeded(build);
}

bool run_watch(const Arguments& arguments) {
    offline::BuildOptions options = build_options(arguments);
    offline::Watcher watcher;
    std::optional<std::string> faults;
    for (;; watcher.wait()) {
        const Clock::time_point start = Clock::now();
        const Build build = offline::build(options, progress_bar());
        watcher.watch(inputs_of(build, true));
        options.force = options.reset_materials = false;

        // Many events change nothing, and print nothing.
        const bool first = !faults;
        const auto is_cooked = [](const Report& report) { return !report.failed && !report.up_to_date; };
        const bool same_faults = std::exchange(faults, faults_of(build)) == faults_of(build);
        if (same_faults && build.removed.empty() && std::ranges::none_of(build.reports, is_cooked)) continue;
        print_diagnostics(build.project);
        for (const Report& report : build.reports) {
            if (first || !report.up_to_date) print_messages(report, arguments);
        }
        print_summary(build, arguments, start);
        if (std::fflush(stdout) != 0) return false;
    }
}

}  // namespace kiln::cli
