#include "inputs/disk.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/diagnostics.hpp"
#include "base/hash.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "inputs/source_path.hpp"

namespace kiln::offline {
namespace {

/// Makes the value outside the lock. If two threads both do, both get the first one's.
template <class Map, class Make>
const auto& remembered(std::mutex& mutex, Map& map, const std::string& key, const Make& make) {
    {
        const std::lock_guard lock(mutex);
        if (const auto known = map.find(key); known != map.end()) return known->second;
    }
    auto value = make();
    const std::lock_guard lock(mutex);
    return map.emplace(key, std::move(value)).first->second;
}

template <class Map>
typename Map::mapped_type copy_of(const Map& map, const std::string& key) {
    const auto found = map.find(key);
    return found == map.end() ? typename Map::mapped_type() : found->second;
}

/// The indexes of names are keyed by stem, so that they also serve "STEM.*".
std::string stem_of(const std::string& name) {
    return name.substr(0, name.rfind('.'));
}

bool matches_name(const std::string& wanted, std::string_view path) {
    return wanted.ends_with(".*") ? image_extension_rank(path).has_value()
                                  : folded_name(path.substr(path.rfind('/') + 1)) == wanted;
}

}  // namespace

std::optional<std::size_t> image_extension_rank(std::string_view name) {
    // Lossless formats that kiln decodes come first.
    constexpr auto extensions =
        std::to_array<std::string_view>({".png", ".tga", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg", ".webp", ".dds",
                                         ".ktx2", ".ktx", ".psd", ".exr", ".hdr", ".gif", ".ppm", ".pgm"});
    const std::string extension = to_lower(name.substr(std::min(name.rfind('.'), name.size())));
    const auto rank = static_cast<std::size_t>(std::ranges::find(extensions, extension) - extensions.begin());
    return rank < extensions.size() ? std::optional(rank) : std::nullopt;
}

Disk::Disk(const std::filesystem::path& output, std::function<bool(const std::string&)> is_hidden)
    : working_folder_(to_text(std::filesystem::current_path())), is_hidden_(std::move(is_hidden)) {
    if (!output.empty()) output_ = real_path(absolute(output));
}

std::string Disk::absolute(const std::filesystem::path& path) const {
    std::string text = to_text(path);
    if (path.has_root_path()) return text;
    std::string_view folder = working_folder_;
    std::string_view rest = text;
    for (std::string_view first; (first = rest.substr(0, rest.find('/'))) == "." || first == "..";) {
        if (first == "..") folder = folder_of(folder);
        rest.remove_prefix(std::min(rest.size(), first.size() + 1));
    }
    return joined(folder, rest);
}

bool Disk::is_in_output(const std::string& file) {
    return is_hidden_ && is_within(real_folder(std::string(folder_of(file))), output_);
}

bool Disk::hides(const std::string& path) {
    return is_in_output(path) && is_hidden_(in_real_folder(path));
}

void Disk::note_failure(const std::string& folder, const std::error_code& error) {
    // Searches meet other users' folders on a sound machine, so a denial matters only where a file is known to lie.
    if (error != std::errc::permission_denied && error != std::errc::operation_not_permitted)
        fail_to_read(folder, "folder", error);
    const std::string real = real_folder(folder);
    const std::lock_guard lock(mutex_);
    denied_folders_.insert(real);
}

std::string Disk::denied_folder(std::string_view path) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(denied_folders_, [&](const std::string& folder) { return is_within(path, folder); });
    return found == denied_folders_.end() ? "" : *found;
}

FileKind Disk::kind(const std::string& path) {
    const FileStatus status = status_of(path);
    if (status.error) note_failure(std::string(folder_of(path)), status.error);
    return status.kind == FileKind::file && hides(path) ? FileKind::absent : status.kind;
}

std::string Disk::real_path(const std::string& path) {
    const std::string folder(folder_of(path));
    if (folder.empty() || folder == path) return path;
    {
        const std::lock_guard lock(mutex_);
        if (const auto known = real_folders_.find(path); known != real_folders_.end()) return known->second;
    }
    const std::string& real = real_folder(folder);
    const std::string name = path.substr(path.rfind('/') + 1);
    if (name.empty() || name == ".") return real;
    if (name == "..") return std::string(folder_of(real));
    std::string whole = joined(real, name);
    if (!is_link(whole)) return whole;
    std::error_code error;
    const std::filesystem::path target = std::filesystem::canonical(to_path(whole), error);
    if (error && !means_absent(error) && error != std::errc::permission_denied) fail_to_read(whole, "file", error);
    return error ? whole : to_text(target);
}

std::string Disk::in_real_folder(const std::string& file) {
    return joined(real_folder(std::string(folder_of(file))), file.substr(file.rfind('/') + 1));
}

const std::string& Disk::real_folder(const std::string& folder) {
    return remembered(mutex_, real_folders_, folder, [&] { return real_path(folder); });
}

const std::vector<FolderEntry>& Disk::entries(const std::string& folder) {
    return remembered(mutex_, entries_, folder, [&] {
        std::error_code error;
        std::vector<FolderEntry> listed = list_folder(folder, error);
        if (error) note_failure(folder, error);
        return listed;
    });
}

std::vector<FolderEntry> Disk::named(const std::string& folder, const std::string& name) {
    const auto index = [&] {
        ByText<std::vector<FolderEntry>> names;
        for (const FolderEntry& entry : entries(folder)) names[stem_of(folded_name(entry.name))].push_back(entry);
        return names;
    };
    std::vector<FolderEntry> found = copy_of(remembered(mutex_, names_, folder, index), stem_of(name));
    std::erase_if(found, [&](const FolderEntry& entry) {
        if (!matches_name(name, entry.name)) return true;
        const std::string path = joined(folder, entry.name);
        if (entry.kind != FileKind::folder) return hides(path);
        // A folder of only hidden files is hidden too, or its coming and going would make other assets stale.
        if (!is_hidden_ || !is_within(real_folder(folder), output_)) return false;
        return std::ranges::all_of(entries(path),
                                   [&](const FolderEntry& file) { return hides(joined(path, file.name)); });
    });
    return found;
}

std::vector<std::string> Disk::ending(const std::string& folder, const std::string& end) {
    std::vector<std::string> names;
    for (const FolderEntry& entry : entries(folder)) {
        if (folded_name(entry.name).ends_with(end) && !hides(joined(folder, entry.name))) names.push_back(entry.name);
    }
    return names;
}

Disk::ByText<Disk::Matches> Disk::index_by_folders(const std::string& root, const std::string& name) {
    const auto index = [&] {
        ByText<std::vector<std::string>> files;
        std::vector<std::string> level{""};
        for (std::size_t depth = 0; depth <= deepest_folder; ++depth) {
            for (const std::string& folder : std::exchange(level, {})) {
                for (const FolderEntry& entry : entries(joined(root, folder))) {
                    std::string path = joined(folder, entry.name);
                    if (entry.kind != FileKind::folder) {
                        files[stem_of(folded_name(entry.name))].push_back(std::move(path));
                    } else if (!entry.name.starts_with('.') && joined(root, path) != output_) {
                        level.push_back(std::move(path));
                    }
                }
            }
        }
        return files;
    };
    ByText<Matches> by_folders{{"", {}}};
    for (const std::string& path : copy_of(remembered(mutex_, trees_, root, index), stem_of(name))) {
        if (!matches_name(name, path) || hides(joined(root, path))) continue;
        std::vector<std::string> folders = path_parts(folded_name(folder_of(path)));
        for (std::string end;; folders.pop_back()) {
            by_folders[end].files.push_back(path);
            if (folders.empty()) break;
            end.insert(0, folders.back() + '/');
        }
    }
    for (auto& [end, matches] : by_folders) {
        std::string text;
        for (const std::string& file : matches.files) (text += file) += '\0';
        matches.hash = hash_bytes(text);
    }
    return by_folders;
}

const Disk::Matches& Disk::matches_below(const std::string& root, const std::string& name) {
    const std::size_t name_start = name.rfind('/') + 1;
    const std::string last = name.substr(name_start);
    const std::string key = root + '\0' + last;
    const auto index = [&] { return index_by_folders(root, last); };
    const ByText<Matches>& by_folders = remembered(mutex_, matches_, key, index);
    for (std::size_t start = 0;; start = name.find('/', start) + 1) {
        const auto found = by_folders.find(name.substr(start, name_start - start));
        if (found != by_folders.end()) return found->second;
    }
}

const std::vector<std::string>& Disk::below(const std::string& root, const std::string& name) {
    return matches_below(root, name).files;
}

std::optional<std::uint64_t> Disk::known_content(const std::string& path, const Stamp& stamp) {
    const std::lock_guard lock(mutex_);
    const auto hashed = contents_.find(path);
    if (hashed == contents_.end() || hashed->second.stamp != stamp || stamp == Stamp()) return std::nullopt;
    return hashed->second.answer;
}

void Disk::note_content(const Dependency& content) {
    const std::lock_guard lock(mutex_);
    contents_[content.path] = content;
}

Dependency Disk::content(const Dependency& known) {
    const FileStatus status = status_of(known.path);
    if (status.error) return {.path = known.path, .answer = static_cast<std::uint64_t>(FileKind::file)};
    if (status.kind != FileKind::file) return {.path = known.path, .answer = static_cast<std::uint64_t>(status.kind)};
    if (status.stamp == known.stamp) return known;
    if (const std::optional<std::uint64_t> hash = known_content(known.path, status.stamp))
        return {.path = known.path, .answer = *hash, .stamp = status.stamp};
    Dependency dependency{.path = known.path, .answer = static_cast<std::uint64_t>(FileKind::file)};
    try {
        const Input input = Input::open_hashed(to_path(known.path));
        dependency.answer = input.content_hash();
        if (input.status().settled) dependency.stamp = input.status().stamp;
    } catch (const Failure&) {
        return dependency;  // "Unreadable" is an answer too. A cook will say why.
    }
    note_content(dependency);
    return dependency;
}

std::uint64_t Disk::answer(Query query, const std::string& path, const std::string& name) {
    std::string text;
    switch (query) {
        case Query::content:
            return content({.path = path}).answer;
        case Query::kind:
            return static_cast<std::uint64_t>(kind(path));
        case Query::real_path:
            text = real_path(path);
            // Where no link is involved, the answer does not depend on where the project lies.
            if (text == path || to_path(text) / "" == normal_path(to_path(path) / "")) return 0;
            break;
        case Query::named:
            for (const FolderEntry& entry : named(path, name)) text += entry.name + static_cast<char>(entry.kind);
            break;
        case Query::below:
            return matches_below(path, name).hash;
        case Query::project:
            for (const std::string& folder : project_folders_) text += relative_to(real_folder(path), folder) + '\0';
            break;
        case Query::ending:
            for (const std::string& file : ending(path, name)) text += file + '\0';
            break;
    }
    return hash_bytes(text);
}

}  // namespace kiln::offline
