#include "inputs/confinement.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kiln::offline {
namespace {

std::string_view last_part(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// Whether the file lies in a `textures` folder next to `folder`.
bool is_in_sibling_textures(const std::string& file, std::string_view folder) {
    const std::string relative = relative_to(folder_of(folder), file);
    return to_lower(relative).starts_with("textures/");
}

/// Whether the source and the link belong to one tree of links that mirrors another tree, as Bazel's sandbox does.
/// The trees must be disjoint. Otherwise a pack could link its own source upwards, and mirror the folders above it.
bool is_mirrored(std::string_view source_folder, std::string_view target_folder, const std::string& link,
                 const std::string& target) {
    while (!is_within(link, source_folder)) {
        if (last_part(source_folder) != last_part(target_folder) || last_part(source_folder).empty()) return false;
        source_folder = folder_of(source_folder);
        target_folder = folder_of(target_folder);
    }
    return !is_within(source_folder, target_folder) && !is_within(target_folder, source_folder) &&
           target == joined(target_folder, relative_to(source_folder, link));
}

}  // namespace

/// git-annex keeps each file's content under .git/annex/objects, or under .git/modules for a submodule.
bool is_annexed(const std::string& link, const std::string& target) {
    const std::size_t git = target.find("/.git/");
    return git != std::string::npos && target.find("/annex/objects/", git) != std::string::npos &&
           is_within(link, target.substr(0, git));
}

bool is_in_plain_sight(const std::string& path, std::span<const std::string> folders) {
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        return is_within(path, folder) && ('/' + relative_to(folder, path)).find("/.") == std::string::npos;
    });
}

bool Confinement::is_in_project(const std::filesystem::path& real) const {
    return is_in_plain_sight(to_text(real), inputs_.project_folders(source_.parent_path()));
}

bool Confinement::allows_link(const std::filesystem::path& link, const std::filesystem::path& target) const {
    const std::string from = to_text(link), to = to_text(target);
    if (is_in_project(target) || is_annexed(from, to)) return true;
    const std::string source_folder = to_text(inputs_.real_path(source_.parent_path() / "."));
    const std::string target_folder = to_text(inputs_.real_path(source_).parent_path());
    return target_folder != source_folder &&
           (is_within(to, target_folder) || is_in_sibling_textures(to, target_folder) ||
            is_mirrored(source_folder, target_folder, from, to));
}

bool Confinement::allows_companion(const std::filesystem::path& file) const {
    const std::filesystem::path folder = source_.parent_path() / ".";
    const std::filesystem::path real_folder = inputs_.real_path(folder), real = inputs_.real_path(file);
    if (is_within(to_text(real), to_text(real_folder)) || is_in_project(real)) return true;
    const std::filesystem::path link = inputs_.real_path(file.parent_path() / ".") / file.filename();
    if (is_in_project(link) && allows_link(link, real)) return true;
    const std::filesystem::path inside =
        normal_path(absolute_path(file)).lexically_relative(normal_path(absolute_path(folder)));
    return !inside.empty() && *inside.begin() != ".." && allows_link(real_folder / inside, real);
}

}  // namespace kiln::offline
