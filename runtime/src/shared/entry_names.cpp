#include "shared/entry_names.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::format {
namespace {

int small_letter(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : static_cast<unsigned char>(c);
}

bool starts_with_drive(std::string_view path) {
    return path.size() >= 2 && path[1] == ':' && small_letter(path[0]) >= 'a' && small_letter(path[0]) <= 'z';
}

bool names_a_child(std::string_view part) {
    return part.size() > 2 || (!part.empty() && part != "." && part != "..");
}

}  // namespace

int compare_entry_names(std::string_view a, std::string_view b) {
    const std::size_t shared = std::min(a.size(), b.size());
    std::size_t i = 0;
    while (i + 8 <= shared && std::memcmp(&a[i], &b[i], 8) == 0) i += 8;  // Neighbours share their folders.
    for (; i < shared; ++i) {
        if (a[i] == b[i]) continue;
        if (const int order = small_letter(a[i]) - small_letter(b[i]); order != 0) return order;
    }
    return static_cast<int>(a.size() > b.size()) - static_cast<int>(a.size() < b.size());
}

bool is_entry_name(std::string_view name) {
    unsigned char forbidden = 0;
    for (const char c : name) {
        forbidden |= static_cast<unsigned char>(static_cast<unsigned char>(c) < ' ');
        forbidden |= static_cast<unsigned char>(c == '\\');
    }
    if (forbidden != 0 || starts_with_drive(name)) return false;
    for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
        if (!names_a_child(name.substr(0, slash))) return false;
        name.remove_prefix(slash + 1);
    }
    return names_a_child(name);
}

std::optional<std::string> resolve_entry_name(std::string_view from, std::string_view path) {
    if (path.empty() || path[0] == '/' || path[0] == '\\' || starts_with_drive(path)) return std::nullopt;
    std::string name(from.substr(0, from.rfind('/') + 1));  // Empty, or folders that each end with a slash.
    while (true) {
        const std::size_t slash = path.find_first_of("/\\");
        const std::string_view part = path.substr(0, slash);
        if (slash == std::string_view::npos) {
            name += part;
            if (!is_entry_name(name)) return std::nullopt;
            return name;
        }
        path.remove_prefix(slash + 1);
        if (part == "..") {
            if (name.empty()) return std::nullopt;
            name.pop_back();
            name.resize(name.rfind('/') + 1);
        } else if (names_a_child(part)) {
            name.append(part).push_back('/');
        }
    }
}

}  // namespace kiln::format
