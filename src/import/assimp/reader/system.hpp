#pragma once

#include <cstdint>
#include <cstdio>

namespace kiln::offline::assimp {

/// Limits this process's memory, and its processor time in case kiln is no longer there to stop it. A crash leaves no
/// dump and shows no dialog. Returns false if the system refuses.
bool limit_self(std::uint64_t seconds, std::uint64_t bytes);

/// Makes stdin binary, and returns stdout as a binary stream that only the caller has: what Assimp prints goes to
/// stderr.
std::FILE* claim_streams();

}  // namespace kiln::offline::assimp
