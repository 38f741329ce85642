#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::offline {

class OpenFile;
struct StreamedFile;

/// Whether a file must outlast a power cut. Flushing takes milliseconds, so it is for what cannot be cooked again.
enum class Durable : bool { no, yes };

/// Writes bytes at an offset of a file, or throws.
using WriteAt = std::function<void(std::uint64_t, std::span<const char>)>;

/// Files that appear whole or not at all. Each is written under a temporary name, and none takes its real name
/// before all are written. Those not committed are removed.
class Outputs {
public:
    Outputs() = default;
    Outputs(const Outputs&) = delete;
    Outputs& operator=(const Outputs&) = delete;
    ~Outputs();

    /// Makes the file's folder if need be.
    void stage(const std::filesystem::path& path, std::span<const char> bytes, Durable durable = Durable::no);

    /// As stage(), for a file that is too large to hold in memory.
    void stage_in_parts(const std::filesystem::path& path, const std::function<void(const WriteAt&)>& write,
                        Durable durable);

    /// As stage(), then runs the file's check on what was written. Returns the file's hash_content().
    std::uint64_t stage(const std::filesystem::path& path, const StreamedFile& streamed);

    /// Returns the bytes that were staged last. There must be a file that is not committed yet.
    std::string read_staged() const;

    /// Renames the files in the order in which they were staged.
    void commit();

private:
    OpenFile create_temporary(const std::filesystem::path& path, Durable durable);

    struct Staged {
        std::filesystem::path temporary;
        std::filesystem::path path;
        Durable durable;
    };
    std::vector<Staged> staged_;
};

/// Writes one file atomically, as Outputs does.
void replace_file(const std::filesystem::path& path, std::span<const char> bytes, Durable durable = Durable::no);

/// Lets one holder at a time, in any process, write under a folder. The lock is a file there, which a killed holder
/// leaves behind; the next holder then removes that process's temporary files.
class FolderLock {
public:
    /// Waits for the lock. Makes the file's folders if need be, and removes them again if they stay empty.
    FolderLock(const std::filesystem::path& folder, const std::filesystem::path& file);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    std::filesystem::path path_;
    std::vector<std::filesystem::path> made_;
    std::unique_ptr<OpenFile> file_;
};

bool stderr_is_terminal();

/// Changes only what Windows would refuse in a file's name that goes on with an extension, such as "a:b" or "CON".
std::string safe_stem(std::string_view name);

/// Makes a name from a source safe as part of a file name on any system: the result cannot lead to another folder, and
/// Windows does not take it for a device.
std::string safe_file_name(std::string_view name);

}  // namespace kiln::offline
