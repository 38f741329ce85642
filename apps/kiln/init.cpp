#include "init.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

#include "base/input.hpp"
#include "base/output.hpp"

namespace kiln::cli {
namespace {

using offline::printable;
using offline::to_text;

/// A line that starts with "#" and no blank is a setting, which must be valid once the "#" is gone.
constexpr std::string_view first_settings =
    R"(# `kiln build` cooks every source under this folder, and `kiln watch` does so after each save.
# Remove the # before a setting to use it. Paths and globs start from this folder.
# Any option of `kiln convert --help` can be a key here, without its dashes.

# Where the sources are, where the outputs go, and what to leave out.
#sources = "."
#output = "cooked"
#exclude = ["old", "*_backup.fbx"]

# The engine's conventions: d3d, d3d-z-up, gltf or opengl; and m or cm.
#space = "d3d"
#units = "m"

# Compact vertices, levels of detail, compression and GPU textures.
#preset = "ship"

# Fail a source that has warnings, other than those accepted as CODE or CODE:GLOB.
#strict = true
#accept = ["skipped", "texture-missing:bought/**"]

# Settings for some of the sources. A later table overrides an earlier one.
#[[asset]]
#files = "props/*.obj"
#source-units = "cm"

# Files of clips, for one character.
#[[asset]]
#files = "hero/clips"
#skeleton = "hero/Hero.fbx"

# Settings for clips, by name.
#[[clip]]
#match = "Walk*"
#root-motion = "extract"

# Images that no material uses.
#[[image]]
#files = "ui/*.png"
#role = "interface"
)";

/// Whether a line ignores this folder, with or without the slashes around its name.
bool ignores(std::string_view lines, std::string_view folder) {
    const auto bare = [](std::string_view entry) {
        entry = entry.substr(0, entry.find_last_not_of("/ \r") + 1);
        return entry.substr(entry.starts_with('/') ? 1 : 0);
    };
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        if (bare(line) == bare(folder)) return true;
        lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    }
    return false;
}

/// Appends, so that the file keeps its content, its permissions and any link to it.
void add_to_ignore_file(const std::filesystem::path& path, const std::vector<std::string_view>& folders) {
    const std::string old = offline::read_if_there(to_text(path));
    const char* line_end = old.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    for (bool is_open_line = !old.empty() && !old.ends_with('\n'); const std::string_view folder : folders) {
        if (ignores(old, folder)) continue;
        std::ofstream file(path, std::ios::app | std::ios::binary);
        file << (std::exchange(is_open_line, false) ? line_end : "") << folder << line_end << std::flush;
        if (!file) throw offline::Failure({offline::Code::unwritable, "cannot add to the file", "", {}, to_text(path)});
        fmt::print("added {} to {}\n", folder, printable(to_text(path)));
    }
}

}  // namespace

offline::Report init_project(const std::filesystem::path& folder) {
    return offline::attempt(folder / "kiln.toml", [&](offline::Report& report) {
        const std::string file = to_text(report.source);
        const bool is_new = offline::known_status_of(file).kind == offline::FileKind::absent && !offline::is_link(file);
        if (is_new) offline::replace_file(report.source, first_settings);
        fmt::print("{} {}\n", is_new ? "wrote" : "kept", printable(file));
        // A project that has begun may have another output folder, or commit its outputs.
        std::vector<std::string_view> ignored{".kiln/"};
        if (is_new && offline::status_of(to_text(folder / "cooked")).kind == offline::FileKind::absent)
            ignored.emplace_back("/cooked/");
        add_to_ignore_file(folder / ".gitignore", ignored);
    });
}

}  // namespace kiln::cli
