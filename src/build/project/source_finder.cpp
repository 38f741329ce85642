#include "project/source_finder.hpp"

#include <algorithm>
#include <iterator>

#include "base/parallel.hpp"
#include "cook/lone_image.hpp"
#include "formats/formats.hpp"
#include "material/edit_file.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// Whether a source among a folder's sorted entries would read this override file.
bool has_source(const std::string& overrides, std::span<const FolderEntry> entries) {
    const std::string stem = overrides.substr(0, overrides.size() - override_extension.size() + 1);
    for (auto entry = std::ranges::lower_bound(entries, stem, {}, &FolderEntry::name);
         entry != entries.end() && entry->name.starts_with(stem); ++entry) {
        const fs::path name = to_path(entry->name);
        if (source_formats().is_source(name) && to_text(override_file(name)) == overrides) return true;
    }
    // Windows finds the file in any letter case.
    return fs::path::preferred_separator == '\\' && std::ranges::any_of(entries, [&](const FolderEntry& entry) {
               const fs::path name = to_path(entry.name);
               return source_formats().is_source(name) &&
                      folded_name(to_text(override_file(name))) == folded_name(overrides);
           });
}

}  // namespace

bool gives_image_role(const Rule& rule) {
    return rule.kind->name == "image" && std::ranges::count(rule.values, "role", &RuleValue::key) != 0;
}

SourceFinder::SourceFinder(const ProjectFile& file, Folders folders) : folders_(std::move(folders)) {
    for (const std::string& glob : file.exclude) excluded_.add(glob);
    for (const ProjectFile::Asset& asset : file.assets) {
        for (const std::string& glob : asset.files) {
            if (const std::size_t dot = glob.rfind('.'); dot != std::string::npos)
                by_extension_[to_lower(glob.substr(dot))].add(glob);
        }
    }
    for (const Rule& rule : file.rules) {
        if (!gives_image_role(rule)) continue;
        for (const std::string& glob : rule.files) lone_images_.add(glob);
        has_lone_images_ = true;
    }
}

bool SourceFinder::is_excluded(const std::string& inside) const {
    return excluded_.matches(joined(folders_.prefix, inside));
}

/// An output folder that holds the sources holds the textures that were made of them too.
bool SourceFinder::is_own_texture(const std::string& inside) const {
    const std::string extension = extension_of(to_path(inside));
    if (!is_within(folders_.real_sources, folders_.real_output) || (extension != ".dds" && extension != ".ktx2"))
        return false;
    const std::optional<ImageInfo> info = describe_image(read_if_there(joined(folders_.real_sources, inside)));
    return info && info->key != 0;
}

/// Takes a name that does not start with a dot.
SourceFormat::Discovery SourceFinder::discovery_of(const std::string& name) const {
    using enum SourceFormat::Discovery;
    const fs::path path = to_path(name);
    const bool is_named = by_extension_.contains(extension_of(path));
    if (is_image_source(path)) return is_named || has_lone_images_ ? by_rule : never;
    const SourceFormat::Discovery own = source_formats().of(path).discovery;
    return own != by_rule || (is_named && source_formats().is_source(path)) ? own : never;
}

/// Whether the search takes this file for a source, unless it is excluded.
bool SourceFinder::is_discovered(const std::string& name, const std::string& folder, Discoveries& known) const {
    const auto [discovery, is_new] = known.try_emplace(name.substr(std::min(name.rfind('.'), name.size())));
    if (is_new) discovery->second = discovery_of(name);
    if (discovery->second != SourceFormat::Discovery::by_rule)
        return discovery->second == SourceFormat::Discovery::always;
    const fs::path path = to_path(name);
    const std::string inside = joined(folder, name), from_project = joined(folders_.prefix, inside);
    const auto globs = by_extension_.find(extension_of(path));
    const bool is_named = globs != by_extension_.end() && globs->second.matches(from_project);
    if (!is_image_source(path)) return is_named;
    return (is_named || lone_images_.matches(from_project)) && !is_own_texture(inside);
}

bool SourceFinder::would_find(const std::string& inside) const {
    const std::string &sources = folders_.real_sources, &output = folders_.real_output;
    const bool is_in_output =
        output != sources && is_within(output, sources) && is_within(joined(sources, inside), output);
    if (inside.empty() || is_in_output || ('/' + inside).find("/.") != std::string::npos || is_excluded(inside))
        return false;
    const std::size_t name_start = inside.rfind('/') + 1;
    Discoveries known;
    return is_discovered(inside.substr(name_start), inside.substr(0, name_start), known);
}

SourceFinder::Found SourceFinder::walk(const std::string& inside) const {
    const std::string folder = joined(folders_.real_sources, inside);
    Found found;
    found.folders.push_back(to_path(folder));
    std::error_code error;
    const std::vector<FolderEntry> entries = list_folder(folder, error);
    if (error) {
        found.fault = {Code::unreadable,
                       "cannot read the folder: " + error.message(),
                       "make it readable, or add it to exclude in kiln.toml",
                       {},
                       to_text(folders_.shown_sources / to_path(inside))};
        return found;
    }
    std::vector<std::string> sub_folders;
    for (const FolderEntry& entry : entries) {
        if (entry.kind != FileKind::folder || entry.name.starts_with('.')) continue;
        std::string path = joined(inside, entry.name);
        if (joined(folder, entry.name) != folders_.real_output && !is_excluded(path))
            sub_folders.push_back(std::move(path));
    }
    std::vector<Found> below(sub_folders.size());
    parallel_tasks(below.size(), [&](std::size_t i) { below[i] = walk(sub_folders[i]); });

    Discoveries known;
    std::size_t next = 0;
    for (const FolderEntry& entry : entries) {
        if (entry.name.starts_with('.')) continue;
        std::string path = joined(inside, entry.name);
        if (entry.kind == FileKind::folder) {
            if (next == below.size() || sub_folders[next] != path) continue;
            Found& more = below[next++];
            std::ranges::move(more.sources, std::back_inserter(found.sources));
            std::ranges::move(more.folders, std::back_inserter(found.folders));
            std::ranges::move(more.unused_overrides, std::back_inserter(found.unused_overrides));
            if (!found.fault) found.fault = std::move(more.fault);
            continue;
        }
        if (is_override_file(entry.name) && !has_source(entry.name, entries) && !is_excluded(path))
            found.unused_overrides.push_back(unused_overrides(to_text(folders_.shown_sources / to_path(path))));
        try {
            if (is_discovered(entry.name, inside, known) && !is_excluded(path))
                found.sources.push_back(std::move(path));
        } catch (const Failure& failure) {
            if (!found.fault) found.fault = failure.diagnostic();
        }
    }
    return found;
}

SourceFinder::Found SourceFinder::find() const {
    if (known_status_of(folders_.real_sources).kind == FileKind::folder) return walk("");
    Found found;
    found.fault = {Code::unreadable, "there is no such folder", "", {}, to_text(folders_.shown_sources)};
    return found;
}

}  // namespace kiln::offline
