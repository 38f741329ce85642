// Giving memory back to the system while its Buffer still exists.
#pragma once

#include "base/buffer.hpp"

namespace kiln::offline {

/// Frees the whole huge pages within a part of a Buffer. Their bytes must not be read again.
void discard(std::span<const char> bytes);

/// Appends `bytes` and discards them on the way, so that they never take their memory twice.
void append_and_discard(Buffer<char>& to, std::span<const char> bytes);

}  // namespace kiln::offline
