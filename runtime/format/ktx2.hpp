// The KTX 2.0 container and the Khronos Data Format's basic descriptor. A file holds the header, an entry for each
// level, the descriptor, the keys, and then the levels from the smallest up, each with all of its faces.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kiln::format::ktx2 {

inline constexpr std::array<unsigned char, 12> magic{0xAB, 'K', 'T', 'X', ' ', '2', '0', 0xBB, '\r', '\n', 0x1A, '\n'};
inline constexpr std::uint32_t scheme_none = 0, scheme_zstandard = 2;
inline constexpr std::uint8_t flag_premultiplied = 1;
inline constexpr std::string_view orientation_key = "KTXorientation", writer_key = "KTXwriter", notes_key = "kilnNotes";

struct Header {
    std::array<unsigned char, 12> magic = ktx2::magic;
    std::uint32_t vk_format = 0;
    std::uint32_t type_size = 1;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t depth = 0;
    std::uint32_t layer_count = 0;
    std::uint32_t face_count = 1;
    std::uint32_t level_count = 0;
    std::uint32_t scheme = scheme_none;
    std::uint32_t descriptor_offset = 0;
    std::uint32_t descriptor_size = 0;
    std::uint32_t keys_offset = 0;
    std::uint32_t keys_size = 0;
    std::uint64_t global_data_offset = 0;
    std::uint64_t global_data_size = 0;
};
static_assert(sizeof(Header) == 80);

struct LevelEntry {
    std::uint64_t offset, size, plain_size;
};
static_assert(sizeof(LevelEntry) == 24);

/// The descriptor's total size and its one basic block, which the samples follow.
struct Descriptor {
    std::uint32_t total_size = 0;
    std::uint32_t vendor_and_type = 0;
    std::uint16_t version = 2;
    std::uint16_t block_size = 0;
    std::uint8_t color_model = 0;
    std::uint8_t primaries = 0;
    std::uint8_t transfer = 0;
    std::uint8_t flags = 0;
    std::array<std::uint8_t, 4> texel_block_less_one = {};
    std::array<std::uint8_t, 8> plane_bytes = {};
};
static_assert(sizeof(Descriptor) == 28);

struct Sample {
    std::uint16_t bit_offset = 0;
    std::uint8_t bits_less_one = 0;
    std::uint8_t channel = 0;  ///< With its qualifiers in the upper four bits.
    std::uint32_t position = 0;
    std::uint32_t lower = 0;
    std::uint32_t upper = 0;
};
static_assert(sizeof(Sample) == 16);

/// The value of notes_key.
struct Notes {
    std::uint64_t key;
    float rms_error;
    float peak_error;
    std::uint64_t is_opaque;
};
static_assert(sizeof(Notes) == 24);

}  // namespace kiln::format::ktx2
