#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "base/input.hpp"
#include "inputs/disk.hpp"

namespace kiln::offline {

/// A cook's only way to the file system. Records every query with its answer, even one that found nothing, so
/// nothing that the cook depended on can be left out of its record. For one thread at a time.
class Inputs {
public:
    explicit Inputs(Disk& disk) : disk_(disk) {}

    /// Throws unless the path names a file that can be read.
    Input open(const std::filesystem::path& path);
    Buffer<char> read(const std::filesystem::path& path);
    /// Returns nothing if there is no such file.
    std::optional<std::string> read_text(const std::filesystem::path& path);

    /// As Disk's queries, but paths may be relative.
    FileKind kind(const std::filesystem::path& path);
    std::filesystem::path real_path(const std::filesystem::path& path);
    std::vector<FolderEntry> named(const std::filesystem::path& folder, std::string_view name);
    std::vector<std::string> ending(const std::filesystem::path& folder, std::string_view end);
    const std::vector<std::string>& below(const std::filesystem::path& root, std::string_view name);
    /// The answer is recorded relative to `source_folder`, so that a project can be moved.
    const std::vector<std::string>& project_folders(const std::filesystem::path& source_folder);
    /// Whether an earlier query was not allowed to read this very folder.
    bool is_denied(const std::filesystem::path& folder);
    const std::string& output() const { return disk_.output(); }
    /// A value in it may depend only on answers that each cook which takes the value has asked for.
    Memo& memo() { return disk_.memo(); }

    /// Notes that the cook followed an absolute path, which does not move with the project.
    void depend_on_location() { portable_ = false; }
    bool portable() const { return portable_; }

    /// Adds the dependencies of something shared, such as a skeleton. Call other.dependencies() first.
    void include(const Inputs& other);

    /// Returns the dependencies, after hashing the unread parts of the open files.
    std::vector<Dependency> dependencies();

    /// Returns a file that has changed since it was read, so that the cook may have mixed two versions; or nothing.
    std::string changed_file();

private:
    using Key = std::tuple<Query, std::string, std::string>;

    void ask(Query query, const std::string& path, const std::string& name = {});
    void close(const std::string& path, const Input& input);

    Disk& disk_;
    std::map<Key, Dependency> dependencies_;
    std::vector<std::pair<std::string, Input>> open_;
    std::vector<Dependency> read_;  ///< One for each time that a file's content was asked for.
    bool portable_ = true;
};

}  // namespace kiln::offline
