#include "base/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "base/diagnostics.hpp"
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

}  // namespace

Outputs::~Outputs() {
    std::error_code ignored;
    for (const Staged& file : staged_) std::filesystem::remove(file.temporary, ignored);
}

void Outputs::stage(const std::filesystem::path& path, std::span<const char> bytes) {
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
        temporary = path.parent_path() / fmt::format(".kiln-{}-{}.tmp", getpid(), serial++);
        file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    if (file < 0) throw unwritable(path, {errno, std::generic_category()});
    staged_.push_back({temporary, path});

    int cause = fill(file, bytes);
    if (close(file) != 0 && cause == 0) cause = errno;
    if (cause != 0) throw unwritable(path, {cause, std::generic_category()});
}

void Outputs::commit() {
    for (const Staged& file : staged_) {
        std::error_code error;
        std::filesystem::rename(file.temporary, file.path, error);
        if (error) throw unwritable(file.path, error);
    }
    staged_.clear();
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
