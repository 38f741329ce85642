// The container that every cooked file uses, as docs/format.md describes it.
//
// A struct named ...Record can grow. Add a field at its end, with the default that shorter records should read as.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "kiln/file.hpp"

namespace kiln::format {

static_assert(std::endian::native == std::endian::little, "cooked files are little-endian and are read in place");

// The high byte and the line ends catch a transfer in text mode.
inline constexpr std::array<unsigned char, 8> magic{0x89, 'K', 'I', 'L', 'N', '\r', '\n', 0x1A};
inline constexpr std::uint16_t version = 2;
inline constexpr std::uint16_t oldest_version = 1;
inline constexpr std::size_t alignment = 16;
inline constexpr std::uint32_t max_blocks = 256;

enum class Kind : std::uint8_t { model = 1, clip = 2, bones = 3, pack = 4 };

struct Header {
    std::array<unsigned char, 8> magic;
    std::uint64_t hash;  ///< XXH64, seed 0, of every byte after this field; in a pack, up to its data.
    std::uint64_t file_size;
    std::uint16_t version;
    Kind kind;
    Space space;
    float metres_per_unit;
    std::uint32_t block_count;
    std::uint32_t reserved;
};
static_assert(sizeof(Header) == 40);

inline constexpr std::size_t hashed_from = offsetof(Header, file_size);

using Tag = std::uint32_t;

constexpr Tag tag(const char (&text)[5]) {
    return std::bit_cast<Tag>(std::array{text[0], text[1], text[2], text[3]});
}

inline constexpr std::uint16_t block_required = 1;

/// A row of the table that follows the header.
struct Block {
    Tag tag;
    std::uint16_t flags;
    std::uint16_t record_size;  ///< Zero in version 1, and only there.
    std::uint64_t offset;
    std::uint64_t size;
};
static_assert(sizeof(Block) == 24);

/// `count` records (for a string, bytes) at `offset` from the start of the file.
struct Range {
    std::uint32_t offset;
    std::uint32_t count;
};

inline constexpr Tag strings_tag = tag("STRS");

}  // namespace kiln::format
