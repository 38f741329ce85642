#include "cook/accepted_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/paths.hpp"
#include "base/spelling.hpp"

namespace kiln::offline {
namespace {

std::size_t number_of_code(std::string_view name) {
#define KILN_TEXT(code, text) std::string_view(text),
    static constexpr std::array names{KILN_CODES(KILN_TEXT)};
#undef KILN_TEXT
    const Nearest nearest = nearest_word(name, names);
    if (nearest.distance != 0) {
        throw Failure({Code::syntax, fmt::format("there is no code \"{}\"", name),
                       fmt::format("did you mean \"{}\"?", nearest.word)});
    }
    return static_cast<std::size_t>(std::ranges::find(names, nearest.word) - names.begin());
}

}  // namespace

AcceptedWarnings::AcceptedWarnings(std::span<const std::string> entries, std::filesystem::path base,
                                   std::shared_ptr<const AcceptedWarnings> earlier)
    : base_(std::move(base)), earlier_(std::move(earlier)) {
    for (const std::string_view entry : entries) {
        const std::size_t colon = entry.find(':');
        const std::size_t code = number_of_code(entry.substr(0, colon));
        if (colon == entry.size() - 1) {
            throw Failure({Code::syntax, "no glob follows the colon", "leave the colon out to mean every file"});
        }
        globs_.add(colon == std::string_view::npos ? "**" : entry.substr(colon + 1), code);
    }
}

bool AcceptedWarnings::matches(Code code, const std::filesystem::path& file) const {
    const auto is_match = [&](const std::filesystem::path& path) {
        return std::ranges::binary_search(globs_.find(to_text(path)), static_cast<std::size_t>(code));
    };
    const std::filesystem::path from_base =
        normal_path(absolute_path(file)).lexically_relative(normal_path(absolute_path(base_ / ".")));
    // On the command line, a glob may also spell the file as a message does.
    return is_match(from_base) || (base_.empty() && is_match(file));
}

bool AcceptedWarnings::covers(const Diagnostic& warning, const std::filesystem::path& source) const {
    if (warning.fatal) return false;
    for (const AcceptedWarnings* list = this; list != nullptr; list = list->earlier_.get()) {
        if (list->matches(warning.code, source)) return true;
        if (!warning.file.empty() && list->matches(warning.code, to_path(warning.file))) return true;
    }
    return false;
}

void AcceptedWarnings::set_aside(Report& report) const {
    const Warnings all = std::exchange(report.diagnostics, {});
    for (const Diagnostic& diagnostic : all.list()) {
        covers(diagnostic, report.source) ? report.accepted.push_back(diagnostic) : report.diagnostics.add(diagnostic);
    }
}

}  // namespace kiln::offline
