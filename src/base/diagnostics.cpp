#include "base/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"

namespace kiln::offline {

std::string_view name_of(Code code) {
#define KILN_TEXT(name, text) std::string_view(text),
    static constexpr std::array names{KILN_CODES(KILN_TEXT)};
#undef KILN_TEXT
    return names.at(static_cast<std::size_t>(code));
}

Failure::Failure(Diagnostic diagnostic) : std::runtime_error(diagnostic.message), diagnostic_(std::move(diagnostic)) {
    diagnostic_.fatal = true;
}

void Warnings::add(Diagnostic warning) {
    const auto key = [](const Diagnostic& d) { return std::tie(d.code, d.file, d.message); };
    const auto at = std::partition_point(sorted_.begin(), sorted_.end(),
                                         [&](std::size_t i) { return key(list_[i]) < key(warning); });
    if (at != sorted_.end() && key(list_[*at]) == key(warning)) {
        list_[*at].count += warning.count;
        return;
    }
    sorted_.insert(at, list_.size());
    list_.push_back(std::move(warning));
}

void Warnings::merge(const Warnings& other) {
    for (const Diagnostic& warning : other.list_) add(warning);
}

std::string describe(const Diagnostic& diagnostic, std::string_view source) {
    const std::string number = std::to_string(diagnostic.place.value);
    std::string text = printable(diagnostic.file.empty() ? source : diagnostic.file);
    if (diagnostic.place.unit == Place::Unit::line) text += ":" + number;
    text += diagnostic.fatal ? ": error[" : ": warning[";
    text += name_of(diagnostic.code);
    text += "]: ";
    if (diagnostic.place.unit == Place::Unit::offset) text += "at offset " + number + ": ";
    text += printable(diagnostic.message);
    if (diagnostic.count > 1) text += " (" + std::to_string(diagnostic.count) + " times)";
    if (!diagnostic.hint.empty()) text += "\n  " + printable(diagnostic.hint);
    return text;
}

}  // namespace kiln::offline
