// The records of a .kpak file: an index of names, and the distinct contents that the names stand for.
#pragma once

#include <cstdint>

#include "format/container.hpp"

namespace kiln::format {

inline constexpr Tag entries_tag = tag("ENTR");
inline constexpr Tag contents_tag = tag("CONT");
/// The last block, which every pack has. The header's hash ends where this block starts.
inline constexpr Tag pack_data_tag = tag("DATA");

/// Entries ascend by compare_entry_names(), and their names ascend in STRS.
struct EntryRecord {
    Range name;
    std::uint32_t content;
};

enum class ContentCodec : std::uint32_t {
    copy,
    zstandard,  ///< One frame or several.
};

/// A Zstandard block of four bytes stands for at most 128 KiB.
inline constexpr std::uint64_t max_zstandard_ratio = 32768;

/// Contents ascend without overlap.
struct ContentRecord {
    std::uint64_t offset;  ///< From the start of DATA, and a multiple of `alignment`.
    std::uint64_t stored_size;
    std::uint64_t size;
    std::uint64_t hash;  ///< XXH64, seed 0, of the stored bytes.
    ContentCodec codec;
    std::uint32_t reserved;
};

}  // namespace kiln::format
