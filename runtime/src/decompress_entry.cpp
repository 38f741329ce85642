#include <zstd.h>

#include <algorithm>

#include "kiln/decompress.hpp"

namespace kiln {

Result<void> decompress_entry(const PackEntry& entry, std::span<std::byte> memory) {
    if (memory.size() < entry.size) return Error{ErrorCode::no_room, "less memory than the entry's size"};
    const auto size = static_cast<std::size_t>(entry.size);
    if (!entry.compressed) {
        std::copy(entry.stored.begin(), entry.stored.end(), memory.begin());
    } else if (ZSTD_decompress(memory.data(), size, entry.stored.data(), entry.stored.size()) != size) {
        return Error{ErrorCode::corrupt, "a compressed entry is damaged"};
    }
    return {};
}

}  // namespace kiln
