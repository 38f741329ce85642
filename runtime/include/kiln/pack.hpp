#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/result.hpp"

namespace kiln {

/// One file of a pack. Entries with equal content share their `stored` bytes.
struct PackEntry {
    std::string_view name;  ///< The path from the packed folder, with forward slashes. A zero byte follows it.
    /// The file itself or, if `compressed`, its Zstandard frames. Starts at a multiple of 16 in the pack.
    std::span<const std::byte> stored;
    std::uint64_t size;  ///< Of the file itself.
    bool compressed;     ///< decompress_entry() gives the file.
    std::uint64_t hash;  ///< The XXH64 of `stored`.
};

template <>
PackEntry List<PackEntry>::operator[](std::size_t index) const;

/// A view of a .kpak file. The view owns nothing: the bytes must outlive it and all that it returns.
/// Most games use Assets instead, which also reads folders and follows the paths in models.
class Pack {
public:
    /// Checks the whole index, and touches no entry's bytes. Copies and allocates nothing. The bytes must start at a
    /// multiple of 8.
    static Result<Pack> open(std::span<const std::byte> bytes);

    /// Returns the entries in the order of their names.
    List<PackEntry> entries() const { return entries_; }

    /// Takes a binary search. The case of the letters A to Z does not matter.
    std::optional<PackEntry> find(std::string_view name) const;

    /// Checks every byte of the pack against its hashes. The error's `file` is an entry that is damaged, or is empty if
    /// the fault lies outside the entries.
    Result<void> verify() const;

private:
    Pack() = default;

    std::span<const std::byte> bytes_;
    detail::RecordSpan contents_;
    List<PackEntry> entries_;
};

}  // namespace kiln
