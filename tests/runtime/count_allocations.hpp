#pragma once

#include <cstddef>

namespace kiln::test {

/// How often this thread has called operator new.
std::size_t allocation_count();

}  // namespace kiln::test
