// In arrays of numbers, literals and short matches alternate at random, so an ordinary inflater spends much of its time
// on mispredicted branches. Here one lookup gives a literal or a whole match, and the same instructions copy either.
#include "fbx/inflate/block_decoder.hpp"

#include <algorithm>

namespace kiln::offline::deflate {
namespace {

constexpr std::size_t narrow_copy = 8, wide_copy = Window::overrun;
constexpr unsigned table_bits = PrefixCode::most_table_bits, distance_table_bits = 8;

/// Reads all its bytes before it writes any.
template <std::size_t width>
void copy_block(char* to, const char* from) {
    // In halves, because compilers pass 32 bytes through the stack.
    std::array<char, width == wide_copy ? width / 2 : width> first, second;
    std::memcpy(&first, from, sizeof first);
    std::memcpy(&second, from + width - sizeof second, sizeof second);
    std::memcpy(to, &first, sizeof first);
    if constexpr (width == wide_copy) std::memcpy(to + sizeof first, &second, sizeof second);
}

/// Copies a match of any length, which may repeat its own output. Each copy can be as long as all before it.
void copy_match(char* to, const char* from, std::size_t length) {
    const char* end = to + length;
    for (; to < end && to - from < Window::overrun; to += to - from) copy_block<wide_copy>(to, from);
    for (; to < end; to += wide_copy, from += wide_copy) copy_block<wide_copy>(to, from);
}

/// A wide copy is more often held up by the writes before it, so only a block with many long matches is worth one.
bool needs_wide_copies(std::span<const std::uint8_t> symbol_lengths) {
    constexpr std::uint32_t whole = 1 << 16;
    std::uint32_t share = 0;
    for (std::size_t symbol = first_length_symbol; symbol < symbol_lengths.size(); ++symbol) {
        const std::uint32_t least = length_ranges[symbol - first_length_symbol].least;
        if (least > wide_copy) break;
        if (least > narrow_copy && symbol_lengths[symbol] != 0) share += whole >> symbol_lengths[symbol];
    }
    return share > whole / 64;
}

}  // namespace

bool BlockDecoder::assign(const CodeLengths& lengths) {
    if (!symbols_.assign(lengths.symbols(), table_bits) || !distances_.assign(lengths.distances(), distance_table_bits))
        return false;
    is_wide_ = needs_wide_copies(lengths.symbols());
    tabulate_literals();
    tabulate_matches(lengths);
    return true;
}

void BlockDecoder::tabulate_literals() {
    const std::span<const Codeword> words = symbols_.table();
    for (std::size_t i = 0; i < words.size(); ++i) bit_counts_[i] = static_cast<std::uint8_t>(words[i].length());
    // Compilers vectorise the arithmetic on whole entries, but not the assignment of their fields.
    constexpr auto length = std::bit_cast<std::uint64_t>(Copy{.length = 1});
    constexpr auto least_extra = std::bit_cast<std::uint64_t>(Copy{.least_extra = 1});
    constexpr auto source = std::bit_cast<std::uint64_t>(Copy{.source = 1});
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::uint64_t symbol = words[i].symbol();
        const std::uint64_t entry = length + symbol / end_of_block * least_extra + symbol * source;
        std::memcpy(&copies_[i], &entry, sizeof entry);
    }
}

void BlockDecoder::tabulate_matches(const CodeLengths& lengths) {
    const std::size_t width = is_wide_ ? wide_copy : narrow_copy;
    for (std::size_t symbol = first_length_symbol; symbol < lengths.symbols_given; ++symbol) {
        const auto [least, extra_bits] = length_ranges[symbol - first_length_symbol];
        if (least > width) return;
        const unsigned own_bits = lengths.symbols()[symbol];
        if (own_bits == 0 || own_bits + extra_bits >= table_bits) continue;
        for (std::uint32_t extra = 0; extra < 1U << extra_bits && least + extra <= width; ++extra)
            tabulate_distances(lengths, least + extra, symbols_.bits_of(symbol) | extra << own_bits,
                               own_bits + extra_bits);
    }
}

/// Adds each distance whose codeword fits in the table after a length's `code`.
void BlockDecoder::tabulate_distances(const CodeLengths& lengths, std::uint32_t length, std::uint32_t code,
                                      unsigned code_bits) {
    for (const std::uint32_t symbol : distances_.tabled_symbols()) {
        const unsigned both_bits = code_bits + lengths.distances()[symbol];
        if (both_bits > table_bits) return;
        if (symbol >= distance_count) continue;
        const auto [least, extra_bits] = distance_ranges[symbol];
        const Copy copy{.code_bits = static_cast<std::uint8_t>(both_bits),
                        .length = static_cast<std::uint8_t>(length),
                        .if_match = -1,
                        .least_extra = static_cast<std::uint8_t>(std::max(length, least) - least),
                        .extra_mask = static_cast<std::uint16_t>((1U << extra_bits) - 1),
                        .source = static_cast<std::int16_t>(0 - least)};
        for (std::uint32_t i = code | distances_.bits_of(symbol) << code_bits; i < 1U << table_bits;
             i += 1U << both_bits) {
            bit_counts_[i] = static_cast<std::uint8_t>(both_bits + extra_bits);
            copies_[i] = copy;
        }
    }
}

/// Plays copies for as long as the table serves, the window has room, and the stream's end is not near.
template <std::size_t width>
void BlockDecoder::play_copies(BitCursor& cursor, Window& window) const {
    if (cursor.position / 8 + 16 > cursor.bytes.size()) return;
    const char* const last_word = cursor.bytes.data() + cursor.bytes.size() - 8;
    const char* in = cursor.bytes.data() + cursor.position / 8;
    // `bits` starts `held` bits before `in`. After a refill all 64 are valid: enough for two copies and the next index.
    static_assert(3 * table_bits + 2 * distance_ranges.back().extra_bits <= 64);
    std::uint64_t bits = load_word(in) >> cursor.position % 8, held = 56 - cursor.position % 8;
    in += 7;
    constexpr std::uint64_t mask = (1U << table_bits) - 1;
    std::uint64_t index = bits & mask;
    char* const bytes = window.bytes();
    const std::ptrdiff_t last_room = window.last_room();
    std::ptrdiff_t at = window.end;
    const auto play = [&] {
        const std::uint64_t count = bit_counts_[index];
        const Copy& copy = copies_[index];
        const std::ptrdiff_t length = copy.length, if_match = copy.if_match;  // NOLINT(bugprone-signed-char-misuse)
        const auto extra = static_cast<std::ptrdiff_t>(bits >> copy.code_bits & copy.extra_mask);
        const std::ptrdiff_t from = (at & if_match) + copy.source - extra;
        if (extra < copy.least_extra || from < (Window::start & if_match)) [[unlikely]]
            return false;
        copy_block<width>(bytes + at, bytes + from);
        at += length;
        bits >>= count;
        held -= count;
        index = bits & mask;
        return true;
    };
    while (in <= last_word && at <= last_room) {
        bits |= load_word(in) << held;
        in += 7 - held / 8;
        held |= 56;
        if (!play()) break;
        if (!play()) break;
    }
    cursor.position = 8 * static_cast<std::size_t>(in - cursor.bytes.data()) - held;
    window.end = at;
}

/// Plays one literal or match of any kind, a codeword at a time.
BlockDecoder::Token BlockDecoder::play_any(BitCursor& cursor, Window& window) const {
    std::uint64_t bits = cursor.peek();
    const auto take = [&](std::uint32_t count) {
        const std::uint64_t value = low_bits(bits, count);
        bits >>= count;
        cursor.position += count;
        return value;
    };
    const auto take_symbol = [&](const PrefixCode& code) {
        const Codeword word = code.decode(bits);
        take(word.length());
        return word.symbol();
    };
    const auto take_value = [&](const ValueRange& range) { return range.least + take(range.extra_bits); };

    const std::uint32_t symbol = take_symbol(symbols_);
    if (symbol < end_of_block) {
        window.bytes()[window.end++] = static_cast<char>(symbol);
        return Token::played;
    }
    if (symbol == end_of_block) return Token::block_end;
    if (symbol >= symbol_count) return Token::invalid;
    const std::size_t length = take_value(length_ranges[symbol - first_length_symbol]);
    const std::uint32_t distance_symbol = take_symbol(distances_);
    if (distance_symbol >= distance_count) return Token::invalid;
    const std::ptrdiff_t from = window.end - static_cast<std::ptrdiff_t>(take_value(distance_ranges[distance_symbol]));
    if (from < Window::start) return Token::invalid;
    copy_match(window.bytes() + window.end, window.bytes() + from, length);
    window.end += static_cast<std::ptrdiff_t>(length);
    return Token::played;
}

bool BlockDecoder::decode(BitCursor& cursor, Window& window) const {
    for (;;) {
        is_wide_ ? play_copies<wide_copy>(cursor, window) : play_copies<narrow_copy>(cursor, window);
        if (!window.make_room()) return false;
        const Token token = play_any(cursor, window);
        if (token == Token::invalid || cursor.overran() || !window.make_room()) return false;
        if (token == Token::block_end) return true;
    }
}

}  // namespace kiln::offline::deflate
