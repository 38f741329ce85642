#include "texture/source_path.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/text.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> entry_named(const fs::path& folder, const std::string& name) {
    std::error_code error;
    if (fs::exists(folder / to_path(name), error)) return folder / to_path(name);
    const std::string wanted = folded_name(name);
    std::optional<fs::path> found;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
        if (folded_name(to_text(entry->path().filename())) != wanted) continue;
        if (found) return std::nullopt;
        found = folder / entry->path().filename();
    }
    return found;
}

}  // namespace

std::vector<std::string> path_parts(std::string_view written) {
    // iconv's Shift-JIS and Johab decode a backslash as the yen or won sign that those systems show for it.
    constexpr std::array<std::string_view, 4> separators{"/", "\\", "\xC2\xA5", "\xE2\x82\xA9"};
    std::vector<std::string> parts{""};
    written = written.substr(0, written.find('\0'));
    while (!written.empty()) {
        const auto* separator = std::find_if(separators.begin(), separators.end(),
                                             [&](std::string_view text) { return written.starts_with(text); });
        if (separator == separators.end()) {
            parts.back() += written.front();
            written.remove_prefix(1);
        } else {
            parts.emplace_back();
            written.remove_prefix(separator->size());
        }
    }
    std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
    return parts;
}

std::string folded_name(std::string_view name) {
    utf8proc_uint8_t* folded = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
    return size < 0 ? to_lower(name) : std::string(folded, folded + size);
}

std::optional<fs::path> follow_path(const fs::path& folder, std::string_view written) {
    std::optional<fs::path> path = written.starts_with('/') ? fs::path("/") : folder;
    for (const std::string& part : path_parts(written)) {
        path = entry_named(*path, part);
        if (!path) return std::nullopt;
    }
    std::error_code error;
    return fs::is_regular_file(*path, error) ? path : std::nullopt;
}

}  // namespace kiln::offline
