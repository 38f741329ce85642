#pragma once

#include "base/buffer.hpp"

namespace kiln::offline {

/// The compressed form of a .kmesh that opens. The codec may start a triangle at another of its corners, so `plain`
/// is changed in place to the very bytes that kiln::decompress() will give.
Buffer<char> compress_model(Buffer<char>& plain);

}  // namespace kiln::offline
