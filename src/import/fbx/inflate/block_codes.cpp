#include "fbx/inflate/block_codes.hpp"

#include <algorithm>

namespace kiln::offline::deflate {
namespace {

constexpr unsigned longest_codeword = 15;

constexpr auto reversed_bits = [] {
    std::array<std::uint16_t, 1 << PrefixCode::most_table_bits> reversed{};
    for (std::size_t i = 1; i < reversed.size(); ++i)
        reversed[i] = static_cast<std::uint16_t>(reversed[i / 2] / 2 + i % 2 * reversed.size() / 2);
    return reversed;
}();

}  // namespace

bool PrefixCode::assign(std::span<const std::uint8_t> lengths, unsigned table_bits) {
    std::array<std::uint16_t, 288> used;
    std::size_t used_count = 0;
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
        used[used_count] = static_cast<std::uint16_t>(symbol);
        used_count += lengths[symbol] != 0 ? 1 : 0;
    }
    std::array<std::uint32_t, longest_codeword + 1> places{};
    for (std::size_t i = 0; i < used_count; ++i) ++places[lengths[used[i]]];
    std::uint32_t space = 0, place = 0;
    for (unsigned length = 1; length <= longest_codeword; ++length) {
        const std::uint32_t count = places[length];
        counts_[length] = static_cast<std::uint16_t>(count);
        space += count << (longest_codeword - length);
        places[length] = place;
        place += count;
    }
    if (space != 1 << longest_codeword && (used_count > 1 || used_count != counts_[1])) return false;
    for (std::size_t i = 0; i < used_count; ++i) symbols_[places[lengths[used[i]]]++] = used[i];
    table_bits_ = table_bits;
    fill_table();
    return true;
}

/// The table doubles for each length, so each codeword is written once.
void PrefixCode::fill_table() {
    const std::uint16_t* symbol = symbols_.data();
    std::size_t codeword = 0;  // Aligned to the left.
    table_[0] = Codeword::of(Codeword::no_symbol, 0);
    for (unsigned length = 1; length <= table_bits_; ++length) {
        const std::size_t half = std::size_t{1} << (length - 1);
        std::copy_n(table_.data(), half, table_.data() + half);
        for (const std::uint16_t* end = symbol + counts_[length]; symbol != end; ++symbol) {
            bits_of_[*symbol] = reversed_bits[codeword];
            table_[reversed_bits[codeword]] = Codeword::of(*symbol, length);
            codeword += reversed_bits.size() >> length;
        }
    }
    tabled_count_ = static_cast<std::size_t>(symbol - symbols_.data());
}

Codeword PrefixCode::search(std::uint64_t bits) const {
    std::uint32_t rank = 0, shorter = 0;  // The rank is among the codewords of the current length.
    for (unsigned length = 1; length <= longest_codeword; ++length, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < counts_[length]) return Codeword::of(symbols_[shorter + rank], length);
        rank -= counts_[length];
        shorter += counts_[length];
    }
    return Codeword::of(Codeword::no_symbol, 0);
}

CodeLengths CodeLengths::fixed() {
    CodeLengths lengths{.symbols_given = 288, .distances_given = 32};
    for (std::size_t i = 0; i < 288 + 32; ++i)
        lengths.all[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < 288 ? 8 : 5;
    return lengths;
}

bool CodeLengths::read(BitCursor& cursor) {
    symbols_given = first_length_symbol + cursor.take(5);
    distances_given = 1 + cursor.take(5);
    constexpr std::array<std::uint8_t, 19> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    std::array<std::uint8_t, order.size()> own_lengths{};
    for (std::size_t i = 0, given = 4 + cursor.take(4); i < given; ++i)
        own_lengths[order[i]] = static_cast<std::uint8_t>(cursor.take(3));
    constexpr unsigned longest = 7;
    PrefixCode code;
    if (!code.assign(own_lengths, longest)) return false;

    constexpr std::uint32_t repeat_last = 16, few_zeros = 17, many_zeros = 18;
    const std::size_t count = symbols_given + distances_given;
    const Codeword* table = code.table().data();
    std::size_t done = 0;
    while (done < count) {
        std::uint64_t bits = cursor.peek();
        std::size_t used = 0;
        while (used + longest + longest <= BitCursor::peeked_bits && done < count) {
            const Codeword word = table[low_bits(bits, longest)];
            const std::uint32_t symbol = word.symbol();
            bits >>= word.length();
            used += word.length();
            if (symbol < repeat_last) {
                all[done++] = static_cast<std::uint8_t>(symbol);
                continue;
            }
            if (symbol > many_zeros || (symbol == repeat_last && done == 0)) return false;
            const unsigned extra = symbol == repeat_last ? 2 : symbol == few_zeros ? 3 : 7;
            const std::size_t run = (symbol == many_zeros ? 11 : 3) + low_bits(bits, extra);
            if (symbol == repeat_last) {  // Filling a fixed count and clearing the excess is quicker than a loop.
                std::fill_n(all.data() + done, 6, all[done - 1]);
                std::fill_n(all.data() + done + run, 4, std::uint8_t{0});
            }
            done += run;
            bits >>= extra;
            used += extra;
        }
        cursor.position += used;
    }
    return done == count;
}

}  // namespace kiln::offline::deflate
