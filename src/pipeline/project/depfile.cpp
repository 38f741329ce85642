#include <set>

#include "base/disk.hpp"
#include "base/output.hpp"
#include "pipeline/project.hpp"

namespace kiln::offline {
namespace {

std::string escaped(std::string_view path) {
    std::string text;
    for (const char c : path) {
        if (c == ' ' || c == '#') text += '\\';
        if (c == '$') text += '$';
        text += c;
    }
    return text;
}

}  // namespace

void write_depfile(const std::filesystem::path& file, std::span<const std::filesystem::path> targets,
                   std::span<const std::filesystem::path> inputs) {
    const Disk disk;
    std::set<std::string> paths;
    for (const std::filesystem::path& input : inputs) {
        std::string path = disk.absolute(input);
        while (status_of(path).kind == FileKind::absent && path != folder_of(path)) path = std::string(folder_of(path));
        paths.insert(path);
    }
    std::string text;
    for (const std::filesystem::path& target : targets) {
        text += (text.empty() ? "" : " ") + escaped(to_text(target));
        paths.erase(disk.absolute(target));
    }
    text += ":";
    for (const std::string& path : paths) text += " \\\n  " + escaped(path);
    text += "\n";
    // Empty rules, so that Make goes on when an input has been deleted.
    for (const std::string& path : paths) text += escaped(path) + ":\n";
    replace_file(file, text);

    // An output that was already right has not been written, and must not look older than its inputs.
    std::error_code error;
    for (const std::filesystem::path& target : targets) {
        last_write_time(target, std::filesystem::file_time_type::clock::now(), error);
    }
}

}  // namespace kiln::offline
