#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace kiln::offline::deflate {

static_assert(std::endian::native == std::endian::little);

inline std::uint64_t low_bits(std::uint64_t bits, std::uint64_t count) {
    return bits & ((std::uint64_t{1} << count) - 1);
}

inline std::uint64_t load_word(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// A place in a stream. Bits past the end read as zeros, so the reader checks overran() afterwards.
struct BitCursor {
    static constexpr unsigned peeked_bits = 57;

    std::string_view bytes;
    std::size_t position = 0;

    std::uint64_t peek() const {
        const std::size_t at = position / 8;
        if (at + 8 <= bytes.size()) return load_word(bytes.data() + at) >> position % 8;
        std::uint64_t last = 0;
        if (at < bytes.size()) std::memcpy(&last, bytes.data() + at, bytes.size() - at);
        return last >> position % 8;
    }
    std::uint32_t take(unsigned count) {
        const auto value = static_cast<std::uint32_t>(low_bits(peek(), count));
        position += count;
        return value;
    }
    void skip_to_byte() { position = (position + 7) / 8 * 8; }
    bool overran() const { return position > 8 * bytes.size(); }
};

}  // namespace kiln::offline::deflate
