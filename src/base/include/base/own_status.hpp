#pragma once

#include "base/file_status.hpp"

namespace kiln::offline {

/// As status_of(), but a link is not followed, and counts as `other`. One system call can thus tell both things.
FileStatus own_status_of(const std::string& path);

}  // namespace kiln::offline
