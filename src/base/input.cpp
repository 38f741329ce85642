#include "base/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kiln::offline {
namespace {

Failure unreadable(const std::string& path, const std::string& cause) {
    return Failure({.code = Code::unreadable, .message = "cannot read the file: " + cause, .file = path});
}

}  // namespace

Input Input::open(const std::filesystem::path& path) {
    Input input;
    input.path_ = to_text(path);
    input.file_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // A named pipe would block otherwise.
    struct stat status {};
    if (input.file_ < 0 || fstat(input.file_, &status) != 0) {
        throw unreadable(input.path_, std::generic_category().message(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        throw unreadable(input.path_, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    }
    input.size_ = static_cast<std::uint64_t>(status.st_size);
    return input;
}

Input Input::from_memory(std::string bytes) {
    Input input;
    input.size_ = bytes.size();
    input.memory_ = std::move(bytes);
    return input;
}

Input::Input(Input&& other) noexcept {
    *this = std::move(other);
}

Input& Input::operator=(Input&& other) noexcept {
    std::swap(file_, other.file_);
    std::swap(size_, other.size_);
    path_.swap(other.path_);
    memory_.swap(other.memory_);
    return *this;
}

Input::~Input() {
    if (file_ >= 0) close(file_);
}

void Input::read(std::uint64_t offset, std::span<char> into) const {
    assert(offset <= size_ && into.size() <= size_ - offset);
    if (file_ < 0) {
        std::copy_n(memory_.data() + offset, into.size(), into.data());
        return;
    }
    while (!into.empty()) {
        const ssize_t got = pread(file_, into.data(), into.size(), static_cast<off_t>(offset));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) throw unreadable(path_, std::generic_category().message(errno));
        if (got == 0) throw unreadable(path_, "it shrank while it was being read");
        offset += static_cast<std::uint64_t>(got);
        into = into.subspan(static_cast<std::size_t>(got));
    }
}

std::string Input::head(std::size_t limit) const {
    std::string bytes(std::min<std::uint64_t>(limit, size_), '\0');
    read(0, bytes);
    return bytes;
}

Buffer<char> Input::read_all() const {
    Buffer<char> bytes(size_);
    parallel_blocks(size_, std::size_t{4} << 20, [&](std::size_t begin, std::size_t end) {
        read(begin, {bytes.data() + begin, end - begin});
    });
    return bytes;
}

}  // namespace kiln::offline
