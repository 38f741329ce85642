#include "base/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "base/diagnostics.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

namespace kiln::offline {
namespace {

Failure unwritable(const std::filesystem::path& path, const std::error_code& cause) {
    return Failure({Code::unwritable, fmt::format("cannot write {}: {}", to_text(path), cause.message())});
}

/// Returns an errno value, or 0.
int fill(int file, std::span<const char> bytes) {
#ifdef __linux__
    // Reserving the space at once spares the file system a reservation for every page. Failing here loses nothing.
    if (bytes.size() > std::size_t{1} << 20) fallocate(file, 0, 0, static_cast<off_t>(bytes.size()));
#endif
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return errno;
        bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
    return 0;
}

Failure unwritable(const std::filesystem::path& path) {
    return unwritable(path, {errno, std::generic_category()});
}

/// Makes a rename in the folder outlast a power cut, on file systems that can.
void flush_folder(const std::filesystem::path& folder) {
    const int file = open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    fsync(file);
    close(file);
}

std::string temporary_prefix(std::string_view process) {
    return fmt::format(".kiln-{}-", process);
}

void remove_temporaries(const std::string& folder, const std::string& prefix) {
    for (const FolderEntry& entry : list_folder(folder)) {
        const std::string path = folder + "/" + entry.name;
        if (entry.kind == FileKind::folder) remove_temporaries(path, prefix);
        if (entry.name.starts_with(prefix) && entry.name.ends_with(".tmp")) unlink(path.c_str());
    }
}

}  // namespace

Outputs::~Outputs() {
    std::error_code ignored;
    for (const Staged& file : staged_) std::filesystem::remove(file.temporary, ignored);
}

void Outputs::stage(const std::filesystem::path& path, std::span<const char> bytes, Durable durable) {
    std::error_code error;
    if (path.has_parent_path() && !std::filesystem::create_directories(path.parent_path(), error) && error) {
        throw unwritable(path, error);
    }
    // Renaming would fail on a folder or a name too long after other files had changed, and would replace a device.
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!status_known(status)) throw unwritable(path, error);
    if (exists(status) && !is_regular_file(status)) {
        throw Failure({Code::unwritable, fmt::format("cannot write {}: it exists and is not a file", to_text(path))});
    }

    static std::atomic<unsigned> serial = 0;
    std::filesystem::path temporary;
    int file = -1;
    do {
        temporary = path.parent_path() / fmt::format("{}{}.tmp", temporary_prefix(std::to_string(getpid())), serial++);
        file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    if (file < 0) throw unwritable(path);
    staged_.push_back({temporary, path, durable});

    int cause = fill(file, bytes);
    if (durable == Durable::yes && cause == 0 && fsync(file) != 0) cause = errno;
    if (close(file) != 0 && cause == 0) cause = errno;
    if (cause != 0) throw unwritable(path, {cause, std::generic_category()});
}

void Outputs::commit() {
    for (const Staged& file : staged_) {
        std::error_code error;
        std::filesystem::rename(file.temporary, file.path, error);
        if (error) throw unwritable(file.path, error);
        if (file.durable == Durable::yes) flush_folder(file.path.parent_path());
    }
    staged_.clear();
}

void replace_file(const std::filesystem::path& path, std::span<const char> bytes, Durable durable) {
    Outputs outputs;
    outputs.stage(path, bytes, durable);
    outputs.commit();
}

FolderLock::FolderLock(const std::filesystem::path& folder, const std::filesystem::path& file) : path_(folder / file) {
    // A holder removes the file as it leaves, so whoever waited on that one must start again.
    while (file_ < 0) {
        std::error_code error;
        for (auto above = path_.parent_path(); !above.empty() && !exists(above, error); above = above.parent_path()) {
            made_.push_back(above);
        }
        if (!create_directories(path_.parent_path(), error) && error) throw unwritable(folder, error);
        file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file_ < 0 && errno == ENOENT) continue;
        if (file_ < 0) throw unwritable(folder);
        const int cause = flock(file_, LOCK_EX) == 0 ? 0 : errno;
        if (cause == 0 && status_of(file_).stamp.inode == status_of(to_text(path_)).stamp.inode) break;
        close(std::exchange(file_, -1));
        if (cause != 0 && cause != EINTR) throw unwritable(folder, {cause, std::generic_category()});
    }
    if (const std::string killed = read_if_there(to_text(path_)); !killed.empty()) {
        remove_temporaries(to_text(folder), temporary_prefix(killed.substr(0, killed.find(' '))));
    }
    fill(file_, fmt::format("{:<16}", getpid()));  // On a full disk, the outputs' failure is the one to report.
}

FolderLock::~FolderLock() {
    unlink(path_.c_str());
    for (const std::filesystem::path& folder : made_) rmdir(folder.c_str());
    close(file_);
}

std::string safe_file_name(std::string_view name) {
    constexpr std::size_t longest = 96;
    std::string safe = printable(name);
    if (safe.size() > longest) safe.resize(longest);
    while (!is_utf8(safe)) safe.pop_back();
    for (char& c : safe) {
        if (std::string_view("<>:\"/\\|?*").find(c) != std::string_view::npos) c = '_';
    }
    if (safe.empty() || safe.front() == '.') safe.insert(0, "_");
    return safe;
}

}  // namespace kiln::offline
