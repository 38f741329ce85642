#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "assimp/reader/system.hpp"

namespace kiln::offline::assimp {
namespace {

bool lower_limit(int resource, rlim_t max) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) return false;
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, max);
    return setrlimit(resource, &limit) == 0;
}

}  // namespace

bool set_resource_limits(std::uint64_t seconds, [[maybe_unused]] std::uint64_t bytes) {
// The sanitizer reserves terabytes. macOS starts a process with hundreds of gigabytes, and refuses a lower limit.
#if !defined(KILN_SANITIZE) && !defined(__APPLE__)
    if (!lower_limit(RLIMIT_AS, bytes)) return false;
#endif
    return lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_CPU, seconds + 1);
}

std::FILE* redirect_standard_streams() {
    const int duplicate = dup(STDOUT_FILENO);
    return duplicate >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ? fdopen(duplicate, "wb") : nullptr;
}

}  // namespace kiln::offline::assimp
