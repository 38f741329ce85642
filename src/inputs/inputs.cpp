#include "inputs/inputs.hpp"

#include <utility>

#include "base/diagnostics.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace kiln::offline {

// The recorded answer is fetched before the cook's own. If the two differ, the record is the older, and so is stale.
void Inputs::ask(Query query, const std::string& path, const std::string& name) {
    if (Key key{query, path, name}; !dependencies_.contains(key))
        dependencies_.emplace(std::move(key), Dependency{query, path, name, disk_.answer(query, path, name)});
}

void Inputs::close(const std::string& path, const Input& input) {
    read_.push_back({.path = path, .stamp = input.status().settled ? input.status().stamp : Stamp()});
    try {
        // A large file that many sources share is hashed once.
        const bool is_large = input.size() > hash_block_size;
        const auto known = is_large ? disk_.known_content(path, read_.back().stamp) : std::nullopt;
        read_.back().answer = known ? *known : input.content_hash();
        if (is_large && !known) disk_.note_content(read_.back());
    } catch (const Failure&) {
        // The file has shrunk, which changed_file() will report, or the answer stays 0 and the asset stale.
    }
    dependencies_.try_emplace({Query::content, path, ""}, read_.back());
}

Input Inputs::open(const std::filesystem::path& path) {
    try {
        Input input = Input::open_hashed(path);
        open_.emplace_back(disk_.absolute(path), input);
        return input;
    } catch (const Failure&) {
        ask(Query::content, disk_.absolute(path));
        throw;
    }
}

Buffer<char> Inputs::read(const std::filesystem::path& path) {
    Buffer<char> bytes = open(path).read_all();
    close(open_.back().first, open_.back().second);
    open_.pop_back();
    return bytes;
}

std::optional<std::string> Inputs::read_text(const std::filesystem::path& path) {
    const std::string whole = disk_.absolute(path);
    if (const FileStatus status = status_of(whole); status.kind == FileKind::absent && !status.error) {
        read_.push_back({.path = whole, .answer = static_cast<std::uint64_t>(FileKind::absent)});
        dependencies_.try_emplace({Query::content, whole, ""}, read_.back());
        return std::nullopt;
    }
    const Buffer<char> bytes = read(path);
    return std::string(bytes.begin(), bytes.end());
}

FileKind Inputs::kind(const std::filesystem::path& path) {
    const std::string whole = disk_.absolute(path);
    ask(Query::kind, whole);
    return static_cast<FileKind>(dependencies_.at({Query::kind, whole, ""}).answer);
}

std::filesystem::path Inputs::real_path(const std::filesystem::path& path) {
    ask(Query::real_path, disk_.absolute(path));
    return to_path(disk_.real_path(disk_.absolute(path)));
}

std::vector<FolderEntry> Inputs::named(const std::filesystem::path& folder, std::string_view name) {
    ask(Query::named, disk_.absolute(folder), folded_name(name));
    return disk_.named(disk_.absolute(folder), folded_name(name));
}

std::vector<std::string> Inputs::ending(const std::filesystem::path& folder, std::string_view end) {
    ask(Query::ending, disk_.absolute(folder), folded_name(end));
    return disk_.ending(disk_.absolute(folder), folded_name(end));
}

const std::vector<std::string>& Inputs::below(const std::filesystem::path& root, std::string_view name) {
    ask(Query::below, disk_.absolute(root), folded_name(name));
    return disk_.below(disk_.absolute(root), folded_name(name));
}

const std::vector<std::string>& Inputs::project_folders(const std::filesystem::path& source_folder) {
    ask(Query::project, disk_.absolute(source_folder));
    return disk_.project_folders();
}

bool Inputs::is_denied(const std::filesystem::path& folder) {
    const std::string& real = disk_.real_folder(disk_.absolute(folder));
    return disk_.denied_folder(real) == real;
}

void Inputs::include(const Inputs& other) {
    dependencies_.insert(other.dependencies_.begin(), other.dependencies_.end());
    portable_ = portable_ && other.portable_;
}

std::vector<Dependency> Inputs::dependencies() {
    for (const auto& [path, input] : std::exchange(open_, {})) close(path, input);
    std::vector<Dependency> dependencies;
    dependencies.reserve(dependencies_.size());
    // While a file's content is the same, it is still a file. Each query that is left out spares a build a system call.
    const auto is_implied = [&](const Dependency& dependency) {
        if (dependency.query != Query::kind || dependency.answer != static_cast<std::uint64_t>(FileKind::file))
            return false;
        const auto content = dependencies_.find({Query::content, dependency.path, ""});
        return content != dependencies_.end() && content->second.was_read() && !disk_.is_in_output(dependency.path);
    };
    for (const auto& [key, dependency] : dependencies_) {
        if (!is_implied(dependency)) dependencies.push_back(dependency);
    }
    return dependencies;
}

std::string Inputs::changed_file() {
    for (const auto& [path, input] : std::exchange(open_, {})) close(path, input);
    for (const Dependency& dependency : read_) {
        const bool same = dependency.stamp == Stamp() ? disk_.content(dependency).answer == dependency.answer
                                                      : status_of(dependency.path).stamp == dependency.stamp;
        if (!same) return dependency.path;
    }
    return {};
}

}  // namespace kiln::offline
