#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "format/pack.hpp"

namespace kiln::offline {

struct IndexedName {
    std::string_view name;
    std::uint32_t content;
};

/// Returns the bytes of a .kpak up to its data, which ends with the last content. The names must be in the order of
/// compare_entry_names(). The size does not depend on the values in `contents`.
Buffer<char> write_pack_index(std::span<const IndexedName> names, std::span<const format::ContentRecord> contents);

}  // namespace kiln::offline
