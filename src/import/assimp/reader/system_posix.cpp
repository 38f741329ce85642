#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "assimp/reader/system.hpp"

namespace kiln::offline::assimp {
namespace {

bool lower(int resource, rlim_t most) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) return false;
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
    return setrlimit(resource, &limit) == 0;
}

}  // namespace

bool limit_self(std::uint64_t seconds, [[maybe_unused]] std::uint64_t bytes) {
#ifndef KILN_SANITIZE  // The sanitizer reserves terabytes.
    if (!lower(RLIMIT_AS, bytes)) return false;
#endif
    return lower(RLIMIT_CORE, 0) && lower(RLIMIT_CPU, seconds + 1);
}

std::FILE* claim_streams() {
    const int own = dup(STDOUT_FILENO);
    return own >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ? fdopen(own, "wb") : nullptr;
}

}  // namespace kiln::offline::assimp
