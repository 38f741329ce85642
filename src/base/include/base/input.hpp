#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace kiln::offline {

/// The bytes of a source, from a file or from memory. Files are read rather than mapped: reading a piece at a time
/// into a warm buffer is as fast, keeps the source out of our memory, and survives a file that shrinks meanwhile.
class Input {
public:
    /// Throws if it is not a regular file that can be opened.
    static Input open(const std::filesystem::path& path);
    static Input from_memory(std::string bytes);

    Input(Input&& other) noexcept;
    Input& operator=(Input&& other) noexcept;
    ~Input();

    std::uint64_t size() const { return size_; }

    /// Fills `into` from `offset`, or throws. Any number of threads may call it at once.
    void read(std::uint64_t offset, std::span<char> into) const;

    /// At most `limit` bytes from the start.
    std::string head(std::size_t limit) const;

    Buffer<char> read_all() const;

private:
    Input() = default;

    int file_ = -1;
    std::uint64_t size_ = 0;
    std::string path_;
    std::string memory_;
};

}  // namespace kiln::offline
