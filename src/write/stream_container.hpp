#pragma once

#include "base/streamed_file.hpp"

namespace kiln::offline {

/// Makes a file's bytes from an offset on. Several threads call it at once, and no byte is asked for twice.
using Fill = std::function<void(std::uint64_t, std::span<char>)>;

/// Writes the cooked file that `fill` gives, with the hash in its header. Returns the file's hash_content().
std::uint64_t stream_container(std::uint64_t size, const Fill& fill, const WriteAt& write);

}  // namespace kiln::offline
