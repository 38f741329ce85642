#pragma once

#include <string>

namespace kiln::offline {

/// Whether some process has the file open for writing. False where the system cannot tell.
bool is_open_for_writing(const std::string& path);

}  // namespace kiln::offline
