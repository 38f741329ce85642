// Giving memory back to the system before the process ends.
#pragma once

#include "base/buffer.hpp"

namespace kiln::offline {

/// Frees the whole huge pages within a part of a Buffer. Their bytes must not be read again.
void discard(std::span<const char> bytes);

/// Appends `bytes` and discards them on the way, so that they never take their memory twice.
void append_and_discard(Buffer<char>& to, std::span<const char> bytes);

/// Gives the system up to this much of the memory that freed Buffers have left. Call it before writing a large file:
/// the page cache then takes those pages, which cost less than ones that nobody has used lately.
void release_spare_memory(std::size_t bytes);

}  // namespace kiln::offline
