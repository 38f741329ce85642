#include "print_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace kiln::cli {
namespace {

using offline::Code;
using offline::Diagnostic;
using offline::Report;

/// As many warnings of a kind are printed, and as many files are named, before the rest are counted.
constexpr std::size_t few = 3;

struct Fault {
    const Report* report;
    const Diagnostic* diagnostic;
};

using Faults = std::vector<Fault>;

void print_fault(const Fault& fault) {
    fmt::print(stderr, "{}\n", describe(*fault.diagnostic, offline::to_text(fault.report->source)));
}

/// Keeps the order in which the groups first appear.
template <class KeyOf>
std::vector<Faults> grouped(const Faults& faults, const KeyOf& key_of) {
    std::vector<Faults> groups;
    std::map<decltype(key_of(Diagnostic())), std::size_t> numbers;
    for (const Fault& fault : faults) {
        const auto [number, is_new] = numbers.try_emplace(key_of(*fault.diagnostic), groups.size());
        (is_new ? groups.emplace_back() : groups[number->second]).push_back(fault);
    }
    return groups;
}

std::vector<Faults> by_code(const Faults& faults) {
    return grouped(faults, [](const Diagnostic& diagnostic) { return diagnostic.code; });
}

/// Returns "a, b, c and 12 other sources".
std::string sources_of(std::span<const Fault> faults) {
    std::set<const Report*> seen;
    std::vector<std::string> names;
    for (const Fault& fault : faults) {
        if (seen.insert(fault.report).second && names.size() <= few)
            names.push_back(offline::printable(offline::to_text(fault.report->source)));
    }
    if (seen.size() == names.size()) return fmt::format("{}", fmt::join(names, ", "));
    names.pop_back();
    return fmt::format("{} and {} other sources", fmt::join(names, ", "), seen.size() - few);
}

/// Returns whether any warning was only counted.
bool print_grouped_warnings(const Faults& warnings) {
    // The user has seen the warnings of what is up to date.
    Faults old, fresh;
    for (const Fault& warning : warnings) (warning.report->up_to_date ? old : fresh).push_back(warning);
    if (old.size() <= few) {
        old.clear();
        fresh = warnings;
    }
    for (const Faults& group : by_code(old)) {
        fmt::print(stderr, "warning[{}]: {} as before, in {}\n", name_of(group[0].diagnostic->code), group.size(),
                   sources_of(group));
    }
    bool counted = !old.empty();
    for (const Faults& group : by_code(fresh)) {
        std::set<std::string_view> printed;
        Faults rest;
        for (const Fault& warning : group) {
            const bool is_news = printed.size() < few && printed.insert(warning.diagnostic->message).second;
            is_news || group.size() <= few ? print_fault(warning) : rest.push_back(warning);
        }
        if (rest.empty()) continue;
        fmt::print(stderr, "warning[{}]: {} more, in {}\n", name_of(rest[0].diagnostic->code), rest.size(),
                   sources_of(rest));
        counted = true;
    }
    return counted;
}

/// Only errors that differ in nothing but their sources are grouped.
void print_grouped_errors(const Faults& errors) {
    const auto key_of = [](const Diagnostic& d) {
        return std::tuple(d.code, d.file, d.place.value, d.message, d.hint);
    };
    for (const Faults& group : grouped(errors, key_of)) {
        if (group.size() <= few && group[0].diagnostic->file.empty()) {
            std::ranges::for_each(group, print_fault);
            continue;
        }
        print_fault(group[0]);
        if (group.size() > 1) fmt::print(stderr, "  likewise for {}\n", sources_of(std::span(group).subspan(1)));
    }
}

}  // namespace

void print_faults(std::span<const Report* const> reports, Detail detail) {
    Faults warnings, errors;
    for (const Report* report : reports) {
        const std::vector<Diagnostic>& list = report->diagnostics.list();
        const bool shows_warnings = detail != Detail::errors || (!list.empty() && list.back().code == Code::strict);
        for (const Diagnostic& diagnostic : list) {
            if (diagnostic.fatal || shows_warnings)
                (diagnostic.fatal ? errors : warnings).push_back({report, &diagnostic});
        }
        if (detail != Detail::all) continue;
        for (Diagnostic accepted : report->accepted) {
            accepted.message += " (accepted)";
            accepted.hint.clear();
            print_fault({report, &accepted});
        }
    }
    if (detail >= Detail::each) {
        std::ranges::for_each(warnings, print_fault);
        std::ranges::for_each(errors, print_fault);
        return;
    }
    if (print_grouped_warnings(warnings))
        fmt::print(stderr, "  --verbose lists every warning, and --accept CODE:GLOB hides those that you know of\n");
    print_grouped_errors(errors);
}

void print_failed_sources(std::span<const Report> reports) {
    std::vector<std::string> names;
    for (const Report& report : reports) {
        if (report.failed) names.push_back(offline::printable(offline::to_text(report.source)));
    }
    if (!names.empty()) fmt::print(stderr, "failed: {}\n", fmt::join(names, ", "));
}

}  // namespace kiln::cli
