#include <fmt/core.h>

#include "base/text.hpp"
#include "json.hpp"
#include "print.hpp"

namespace kiln::cli {
namespace {

using offline::Place;
using offline::printable;
using offline::Report;

std::string shown(const std::filesystem::path& path) {
    return printable(offline::to_text(path));
}

/// JSON can hold any character, so only a path that is not UTF-8 needs changing.
std::string in_json(const std::filesystem::path& path) {
    const std::string text = offline::to_text(path);
    return offline::is_utf8(text) ? text : printable(text);
}

Json to_json(const offline::Diagnostic& diagnostic, const Report& report) {
    Json json{{"severity", diagnostic.fatal ? "error" : "warning"},
              {"code", name_of(diagnostic.code)},
              {"file", in_json(diagnostic.file.empty() ? report.source : offline::to_path(diagnostic.file))},
              {"message", printable(diagnostic.message)},
              {"count", diagnostic.count}};
    if (diagnostic.place.unit != Place::Unit::nowhere) {
        json[diagnostic.place.unit == Place::Unit::line ? "line" : "offset"] = diagnostic.place.value;
    }
    if (!diagnostic.hint.empty()) json["hint"] = printable(diagnostic.hint);
    return json;
}

void add_diagnostics(const Report& report, Json& json) {
    for (const auto& diagnostic : report.diagnostics.list()) json["diagnostics"].push_back(to_json(diagnostic, report));
    for (const auto& warning : report.accepted) json["accepted"].push_back(to_json(warning, report));
}

}  // namespace

void print_timings(const Report& report) {
    double total = 0;
    fmt::print(stderr, "{}:\n", shown(report.source));
    for (const auto& [name, milliseconds] : report.timings.stages()) {
        fmt::print(stderr, "  {:<12}{:9.1f} ms\n", name, milliseconds);
        total += milliseconds;
    }
    fmt::print(stderr, "  {:<12}{:9.1f} ms\n", "total", total);
}

void print_status(const Report& report, const Arguments& arguments) {
    const bool dry_run = arguments.options.dry_run, explain = arguments.explain || dry_run;
    const std::string reason = explain && !report.up_to_date ? ": " + printable(report.reason) : "";
    const char* status = report.up_to_date ? "up to date" : dry_run ? "would cook" : "cooked";
    fmt::print("{} {}{}\n", status, shown(report.source), reason);
    if (!explain) return;
    for (const std::string& path : report.encoded) fmt::print("  encoded {}\n", printable(path));
}

void print_fates(const char* verb, std::span<const offline::OutputFate> outputs, bool explain) {
    for (const auto& [path, reason] : outputs)
        fmt::print("{} {}{}\n", verb, shown(path), explain ? ": " + printable(reason) : "");
}

void print_results(std::span<const Report> reports, const Arguments& arguments) {
    for (const Report& report : reports) {
        if (report.failed) continue;
        print_status(report, arguments);
        for (const std::filesystem::path& output : report.outputs) fmt::print("  {}\n", shown(output));
    }
}

void print_results_json(const offline::Build& build, const Arguments& arguments) {
    const bool dry_run = arguments.options.dry_run, explain = arguments.explain || dry_run;
    Json assets = Json::array();
    for (const Report& report : build.reports) {
        Json asset{{"source", in_json(report.source)},
                   {"status", report.failed       ? "failed"
                              : report.up_to_date ? "up-to-date"
                              : dry_run           ? "stale"
                                                  : "cooked"},
                   {"outputs", Json::array()},
                   {"diagnostics", Json::array()}};
        for (const std::filesystem::path& output : report.outputs) asset["outputs"].push_back(in_json(output));
        add_diagnostics(report, asset);
        if (explain && !report.reason.empty()) asset["reason"] = printable(report.reason);
        if (arguments.timings) {
            for (const auto& [name, milliseconds] : report.timings.stages())
                asset["timings"][std::string(name)] = milliseconds;
        }
        assets.push_back(std::move(asset));
    }
    Json json{{"assets", assets}};
    for (const auto& [path, reason] : build.removed) {
        json["removed"].push_back(in_json(path));
        if (explain) json["removal_reasons"].push_back(printable(reason));
    }
    add_diagnostics(build.project, json);
    fmt::print("{}\n", json.dump(2));
}

void print_cleaning_json(const offline::Cleaning& cleaning) {
    Json json{{"removed", Json::array()}, {"kept", Json::array()}};
    for (const offline::OutputFate& output : cleaning.removed) json["removed"].push_back(in_json(output.path));
    for (const auto& [path, reason] : cleaning.kept)
        json["kept"].push_back({{"file", in_json(path)}, {"reason", reason}});
    add_diagnostics(cleaning.report, json);
    fmt::print("{}\n", json.dump(2));
}

}  // namespace kiln::cli
