#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "base/output.hpp"

namespace kiln::offline {

/// A large file whose bytes are made as they are written, so that it is never whole in memory.
struct StreamedFile {
    std::uint64_t size = 0;
    /// Writes every byte, one call at a time, and returns the file's hash_content().
    std::function<std::uint64_t(const WriteAt&)> write;
    /// Is given the written file under its temporary name, and throws if that must not be committed.
    std::function<void(const std::filesystem::path&)> check = {};
};

}  // namespace kiln::offline
