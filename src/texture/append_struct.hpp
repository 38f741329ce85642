#pragma once

#include "base/buffer.hpp"

namespace kiln::offline {

/// Appends a disk struct, which has no padding, to a file.
template <class T>
void append_struct(Buffer<char>& file, const T& value) {
    file.append({reinterpret_cast<const char*>(&value), sizeof value});
}

}  // namespace kiln::offline
