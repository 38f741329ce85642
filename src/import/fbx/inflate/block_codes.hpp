// The Huffman codes of a Deflate block (RFC 1951).
#pragma once

#include <array>
#include <span>

#include "fbx/inflate/bit_cursor.hpp"

namespace kiln::offline::deflate {

inline constexpr std::uint32_t end_of_block = 256, first_length_symbol = 257, symbol_count = 286, distance_count = 30;

/// The values of a length or distance symbol.
struct ValueRange {
    std::uint32_t least;
    std::uint32_t extra_bits;
};

/// For each symbol from first_length_symbol on.
inline constexpr auto length_ranges = [] {
    std::array<ValueRange, symbol_count - first_length_symbol> ranges{};
    for (unsigned i = 0, least = 3; i < ranges.size(); least += 1U << ranges[i++].extra_bits)
        ranges[i] = {least, i < 4 ? 0 : i / 4 - 1};
    ranges.back() = {258, 0};
    return ranges;
}();

inline constexpr auto distance_ranges = [] {
    std::array<ValueRange, distance_count> ranges{};
    for (unsigned i = 0, least = 1; i < ranges.size(); least += 1U << ranges[i++].extra_bits)
        ranges[i] = {least, i < 2 ? 0 : i / 2 - 1};
    return ranges;
}();

/// A symbol and the length of its codeword.
struct Codeword {
    static constexpr std::uint32_t no_symbol = 511;

    std::uint16_t packed;

    static Codeword of(std::uint32_t symbol, std::uint32_t length) {
        return {static_cast<std::uint16_t>(symbol << 4 | length)};
    }
    std::uint32_t symbol() const { return packed >> 4; }
    std::uint32_t length() const { return packed & 15; }
};

/// A canonical Huffman code.
class PrefixCode {
public:
    static constexpr unsigned most_table_bits = 11;

    /// Returns false unless the lengths use every codeword, or give just one symbol or none.
    bool assign(std::span<const std::uint8_t> lengths, unsigned table_bits);

    /// Gives no_symbol if the bits start with no codeword.
    Codeword decode(std::uint64_t bits) const {
        const Codeword found = table_[low_bits(bits, table_bits_)];
        return found.length() != 0 ? found : search(bits);
    }
    /// By the next `table_bits` of the stream. A longer codeword has no_symbol.
    std::span<const Codeword> table() const { return {table_.data(), std::size_t{1} << table_bits_}; }
    /// The symbols in the table, shortest codeword first.
    std::span<const std::uint16_t> tabled_symbols() const { return {symbols_.data(), tabled_count_}; }
    /// The codeword of one of those, as the stream holds it.
    std::uint32_t bits_of(std::size_t symbol) const { return bits_of_[symbol]; }

private:
    Codeword search(std::uint64_t bits) const;
    void fill_table();

    std::array<std::uint16_t, 16> counts_;    ///< Of the symbols with each length.
    std::array<std::uint16_t, 288> symbols_;  ///< In the order of their codewords.
    std::array<std::uint16_t, 288> bits_of_;
    std::array<Codeword, 1 << most_table_bits> table_;
    unsigned table_bits_;
    std::size_t tabled_count_;
};

/// The length of each symbol's codeword, or 0 if the block does not use the symbol.
struct CodeLengths {
    /// Literals, the block's end and lengths; then distances; then room to overrun.
    std::array<std::uint8_t, 288 + 32 + 16> all{};
    std::size_t symbols_given = 0, distances_given = 0;

    static CodeLengths fixed();
    /// Reads the start of a dynamic block. Returns false if that is not valid.
    bool read(BitCursor& cursor);

    std::span<const std::uint8_t> symbols() const { return {all.data(), symbols_given}; }
    std::span<const std::uint8_t> distances() const { return {all.data() + symbols_given, distances_given}; }
};

}  // namespace kiln::offline::deflate
