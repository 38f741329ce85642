#include "kiln/mapped_file.hpp"

#include <utility>

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace kiln {

#ifdef _WIN32

Result<MappedFile> MappedFile::open(const std::filesystem::path& path) {
    const HANDLE file = CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                                    OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (file == INVALID_HANDLE_VALUE) return Error{ErrorCode::unreadable, "the file cannot be opened"};
    LARGE_INTEGER size{};
    const bool regular = GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size) != 0;
    const bool empty = size.QuadPart == 0;  // Windows refuses to map an empty file.
    const HANDLE mapping =
        regular && !empty ? CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr) : nullptr;
    void* address = mapping != nullptr ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : nullptr;
    if (mapping != nullptr) CloseHandle(mapping);
    CloseHandle(file);
    if (!regular || (!empty && address == nullptr)) return Error{ErrorCode::unreadable, "the file cannot be mapped"};
    return MappedFile(address, static_cast<std::size_t>(size.QuadPart));
}

MappedFile::~MappedFile() {
    if (address_ != nullptr) UnmapViewOfFile(address_);
}

#else

Result<MappedFile> MappedFile::open(const std::filesystem::path& path) {
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return Error{ErrorCode::unreadable, "the file cannot be opened"};
    struct stat status {};
    const bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    const auto size = static_cast<std::size_t>(status.st_size);
    void* address = regular && size != 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
    close(file);
    if (!regular || address == MAP_FAILED) return Error{ErrorCode::unreadable, "the file cannot be mapped"};
    return MappedFile(address, size);
}

MappedFile::~MappedFile() {
    if (address_ != nullptr) munmap(address_, size_);
}

#endif

MappedFile::MappedFile(MappedFile&& other) noexcept
    : address_(std::exchange(other.address_, nullptr)), size_(std::exchange(other.size_, 0)) {}

MappedFile& MappedFile::operator=(MappedFile&& other) noexcept {
    std::swap(address_, other.address_);
    std::swap(size_, other.size_);
    return *this;
}

}  // namespace kiln
