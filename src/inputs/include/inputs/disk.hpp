// The queries that a cook may make of the file system. Paths are absolute UTF-8 text with forward slashes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file_status.hpp"
#include "base/memo.hpp"
#include "base/paths.hpp"

namespace kiln::offline {

/// Records store these values, so a new one goes at the end.
enum class Query : std::uint8_t { content, kind, real_path, named, below, ending, project };

/// A query and the hash of its answer. An asset is up to date while each of its dependencies gets the same answer.
struct Dependency {
    Query query = Query::content;
    std::string path;
    std::string name = {};  ///< For `named`, `below` and `ending`.
    std::uint64_t answer = 0;
    Stamp stamp = {};  ///< Spares hashing content. All zero if the file had not settled.

    /// For a content query: whether the answer is a hash, and whether the file may exist but could not be read.
    bool was_read() const { return query == Query::content && answer > static_cast<std::uint64_t>(FileKind::other); }
    bool is_unreadable() const { return answer == static_cast<std::uint64_t>(FileKind::file); }
};

/// Returns the rank of a file name's extension among those of images, the best first, or nothing for any other.
std::optional<std::size_t> image_extension_rank(std::string_view name);

/// The file system during one run, for any number of threads. Lists a folder only once, however many assets ask.
///
/// A query throws if the machine fails. A folder that the user may not read counts as empty, and is remembered.
class Disk {
public:
    /// How far below() goes: a source that lies in a home folder must not start a walk of the whole disk.
    static constexpr std::size_t deepest_folder = 6;

    /// To all queries but content, a file in `output` for which `is_hidden` holds does not exist.
    explicit Disk(const std::filesystem::path& output = {}, std::function<bool(const std::string&)> is_hidden = {});

    /// The real path of the output folder, or empty if there is none.
    const std::string& output() const { return output_; }
    const std::string& working_folder() const { return working_folder_; }

    /// Resolves no links, so a later query follows them anew.
    std::string absolute(const std::filesystem::path& path) const;

    /// The real folders of the project being built, if any. Set them before the first query.
    void set_project_folders(std::vector<std::string> folders) { project_folders_ = std::move(folders); }
    const std::vector<std::string>& project_folders() const { return project_folders_; }

    /// Returns the folder, at or above a path, that a query was not allowed to read; or an empty string.
    std::string denied_folder(std::string_view path);

    FileKind kind(const std::string& path);
    /// Returns the path without links, "." and "..". The file need not exist.
    std::string real_path(const std::string& path);
    const std::string& real_folder(const std::string& folder);
    /// As real_path(), but a file that is itself a link keeps its own name.
    std::string in_real_folder(const std::string& file);
    const std::vector<FolderEntry>& entries(const std::string& folder);
    /// Returns the entries with this folded_name(). Here and in below(), "STEM.*" matches each extension of images.
    std::vector<FolderEntry> named(const std::string& folder, const std::string& name);
    /// Returns the names in a folder whose folded_name() has this end.
    std::vector<std::string> ending(const std::string& folder, const std::string& end);
    /// Returns the files with this folded_name() in `root` and its sub-folders, other than hidden and linked ones and
    /// the output folder. The paths are relative to `root`, the shallowest first.
    /// Folders may come before the name, as in "a/b/c.png". Then only the files that share the most of them count.
    const std::vector<std::string>& below(const std::string& root, const std::string& name);
    /// Whether a file lies where `is_hidden` may hide it.
    bool is_in_output(const std::string& file);

    /// Returns a file's current content hash. `known` is an earlier dependency on that file, or has no stamp.
    Dependency content(const Dependency& known);
    std::uint64_t answer(Query query, const std::string& path, const std::string& name);

    /// Returns the hash that content() or note_content() had for the file when it had this stamp, if any.
    std::optional<std::uint64_t> known_content(const std::string& path, const Stamp& stamp);
    void note_content(const Dependency& content);

    Memo& memo() { return memo_; }

private:
    template <class Value>
    using ByText = std::unordered_map<std::string, Value>;

    struct Matches {
        std::vector<std::string> files;
        std::uint64_t hash = 0;
    };

    const Matches& matches_below(const std::string& root, const std::string& name);
    ByText<Matches> index_by_folders(const std::string& root, const std::string& name);
    bool hides(const std::string& path);
    void note_failure(const std::string& folder, const std::error_code& error);

    std::string working_folder_;
    std::string output_;
    std::function<bool(const std::string&)> is_hidden_;

    std::vector<std::string> project_folders_;

    std::mutex mutex_;
    std::set<std::string, std::less<>> denied_folders_;
    ByText<std::string> real_folders_;
    ByText<std::vector<FolderEntry>> entries_;
    ByText<ByText<std::vector<FolderEntry>>> names_;
    ByText<ByText<std::vector<std::string>>> trees_;
    /// For each root and name, the files under each run of folders that their paths end in.
    ByText<ByText<Matches>> matches_;
    ByText<Dependency> contents_;
    Memo memo_;
};

}  // namespace kiln::offline
