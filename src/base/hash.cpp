#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kiln::offline {

std::uint64_t hash_bytes(std::span<const char> bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace kiln::offline
