// The threads behind parallel.hpp.
#pragma once

#include <cstddef>
#include <functional>

namespace kiln::offline {

/// Calls `work` on up to `most` threads, this one among them, and waits for them. It must not throw.
void run_workers(std::size_t most, const std::function<void()>& work);

}  // namespace kiln::offline
