#include "base/disk.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/diagnostics.hpp"
#include "base/hash.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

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

/// Whether it begins with //server/share, which on Windows is a root like C:/.
bool is_on_share(std::string_view path) {
    return std::filesystem::path::preferred_separator == '\\' && path.starts_with("//");
}

}  // namespace

std::filesystem::path absolute_path(const std::filesystem::path& path) {
    return is_on_share(to_text(path)) ? path : std::filesystem::absolute(path);
}

std::filesystem::path normal_path(const std::filesystem::path& path) {
    const std::string normal = to_text(path.lexically_normal());
    return to_path(is_on_share(to_text(path)) && !is_on_share(normal) ? '/' + normal : normal);
}

std::string folded_name(std::string_view name) {
    if (std::ranges::all_of(name, [](char c) { return (c & 0x80) == 0; })) return to_lower(name);
    utf8proc_uint8_t* folded = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
    return size < 0 ? to_lower(name) : std::string(folded, folded + size);
}

std::string joined(std::string_view folder, std::string_view name) {
    std::string path;
    path.reserve(folder.size() + 1 + name.size());
    path += folder;
    if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
    path += name;
    return path;
}

std::string_view folder_of(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) return {};
    if (is_on_share(path) && slash == path.find('/', 2)) return path;
    const bool is_root = slash == 0 || (slash == 2 && path[1] == ':');
    return path.substr(0, is_root ? slash + 1 : slash);
}

bool is_within(std::string_view path, std::string_view folder) {
    return !folder.empty() && path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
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

bool Disk::hides(const std::string& path) {
    if (!is_hidden_) return false;
    const std::string folder(folder_of(path));
    const std::string& real = real_folder(folder);
    return is_within(real, output_) && is_hidden_(joined(real, path.substr(path.rfind('/') + 1)));
}

FileKind Disk::kind(const std::string& path) {
    const FileKind kind = status_of(path).kind;
    return kind == FileKind::file && hides(path) ? FileKind::absent : kind;
}

std::string Disk::real_path(const std::string& path) {
    const std::string folder(folder_of(path));
    if (folder.empty() || folder == path) return path;
    const std::string& real = real_folder(folder);
    const std::string name = path.substr(path.rfind('/') + 1);
    if (name.empty() || name == ".") return real;
    if (name == "..") return std::string(folder_of(real));
    std::string whole = joined(real, name);
    if (!is_link(whole)) return whole;
    std::error_code error;
    const std::filesystem::path target = std::filesystem::canonical(to_path(whole), error);
    return error ? whole : to_text(target);
}

const std::string& Disk::real_folder(const std::string& folder) {
    return remembered(mutex_, real_folders_, folder, [&] { return real_path(folder); });
}

const std::vector<FolderEntry>& Disk::entries(const std::string& folder) {
    return remembered(mutex_, entries_, folder, [&] { return list_folder(folder); });
}

std::vector<FolderEntry> Disk::named(const std::string& folder, const std::string& name) {
    const auto index = [&] {
        ByText<std::vector<FolderEntry>> names;
        for (const FolderEntry& entry : entries(folder)) names[folded_name(entry.name)].push_back(entry);
        return names;
    };
    std::vector<FolderEntry> found = copy_of(remembered(mutex_, names_, folder, index), name);
    std::erase_if(found, [&](const FolderEntry& entry) {
        const std::string path = joined(folder, entry.name);
        if (entry.kind != FileKind::folder) return hides(path);
        // So is the folder that we made for them, or its coming and going would make other assets stale.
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

std::vector<std::string> Disk::below(const std::string& root, const std::string& name) {
    const auto index = [&] {
        ByText<std::vector<std::string>> files;
        std::vector<std::string> level{""};
        for (std::size_t depth = 0; depth <= deepest_folder; ++depth) {
            for (const std::string& folder : std::exchange(level, {})) {
                for (const FolderEntry& entry : entries(joined(root, folder))) {
                    std::string path = joined(folder, entry.name);
                    if (entry.kind != FileKind::folder) {
                        files[folded_name(entry.name)].push_back(std::move(path));
                    } else if (!entry.name.starts_with('.') && joined(root, path) != output_) {
                        level.push_back(std::move(path));
                    }
                }
            }
        }
        return files;
    };
    std::vector<std::string> found = copy_of(remembered(mutex_, trees_, root, index), name);
    std::erase_if(found, [&](const std::string& path) { return hides(joined(root, path)); });
    return found;
}

Fact Disk::content(const Fact& known) {
    const FileStatus status = status_of(known.path);
    if (status.kind != FileKind::file) return {.path = known.path, .answer = static_cast<std::uint64_t>(status.kind)};
    if (status.stamp == known.stamp) return known;
    {
        const std::lock_guard lock(mutex_);
        const auto hashed = contents_.find(known.path);
        if (hashed != contents_.end() && hashed->second.stamp == status.stamp) return hashed->second;
    }
    Fact fact{.path = known.path, .answer = static_cast<std::uint64_t>(FileKind::file)};
    try {
        const Input input = Input::open_hashed(to_path(known.path));
        fact.answer = input.content_hash();
        if (input.status().settled) fact.stamp = input.status().stamp;
    } catch (const Failure&) {
        return fact;  // That it cannot be read is an answer too. A cook will say why.
    }
    const std::lock_guard lock(mutex_);
    return contents_[known.path] = std::move(fact);
}

std::uint64_t Disk::answer(Question question, const std::string& path, const std::string& name) {
    std::string text;
    switch (question) {
        case Question::content:
            return content({.path = path}).answer;
        case Question::kind:
            return static_cast<std::uint64_t>(kind(path));
        case Question::real_path:
            text = real_path(path);
            // Where no link is involved, the answer does not depend on where the project lies.
            if (text == path || to_path(text) / "" == normal_path(to_path(path) / "")) return 0;
            break;
        case Question::named:
            for (const FolderEntry& entry : named(path, name)) text += entry.name + static_cast<char>(entry.kind);
            break;
        case Question::below:
            for (const std::string& file : below(path, name)) text += file + '\0';
            break;
        case Question::ending:
            for (const std::string& file : ending(path, name)) text += file + '\0';
            break;
    }
    return hash_bytes(text);
}

}  // namespace kiln::offline
