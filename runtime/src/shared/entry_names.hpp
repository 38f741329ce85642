// The names of a pack's entries, which the writer and the runtime must order and resolve alike.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln::format {

/// Compares bytes as unsigned, with A to Z taken as a to z. Returns a negative number, zero or a positive number.
int compare_entry_names(std::string_view a, std::string_view b);

/// Whether a name is a relative path with forward slashes, and has no drive, no control character and no part that is
/// empty, "." or "..".
bool is_entry_name(std::string_view name);

/// Returns the entry name of `path`, which starts from the folder of the entry `from`. Either kind of slash divides
/// `path`. Returns nothing if the path is absolute, leaves the root or gives no entry name.
std::optional<std::string> resolve_entry_name(std::string_view from, std::string_view path);

}  // namespace kiln::format
