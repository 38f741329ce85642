// Numbers, eight digits at a time. The scan functions read up to `scan_padding` bytes past the end of a number.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/diagnostics.hpp"

namespace kiln::offline::obj {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::size_t scan_padding = 64;

/// Eight characters, the first in the lowest byte, with each digit turned into its value.
inline std::uint64_t load_digits(const char* text) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text, sizeof bytes);
    return bytes ^ 0x3030303030303030;
}

/// How many of the eight are digits before the first that is not.
inline unsigned count_digits(std::uint64_t digits) {
    const std::uint64_t above_nine = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
    return static_cast<unsigned>(std::countr_zero(above_nine)) / 8;
}

/// The value of the first `count` digits, for a count from 1 to 8.
inline std::uint32_t value_of(std::uint64_t digits, unsigned count) {
    digits <<= 64 - 8 * count;
    digits = (digits * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
    return static_cast<std::uint32_t>(digits * (10000 * 0x100000000 + 1) >> 32);
}

/// Reads up to eight digits and moves past them. Gives 0 if there are none.
inline std::uint32_t scan_digits(const char*& text) {
    const std::uint64_t digits = load_digits(text);
    const unsigned count = count_digits(digits);
    text += count;
    return count == 0 ? 0 : value_of(digits, count);
}

/// Reads a number such as -12.345678 that white space follows, and returns its end. Returns null for any other form.
///
/// With at most 15 digits, mantissa and divisor are exact as doubles. With at most 8 after the point, the quotient
/// is either halfway between two floats or too far from there for rounding twice to differ from rounding once.
inline const char* scan_decimal(const char* text, float& value) {
    static constexpr std::array<std::uint32_t, 9> powers{1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const bool negative = *text == '-';
    text += negative ? 1 : 0;

    std::int64_t mantissa = static_cast<unsigned char>(*text) ^ '0';
    if (mantissa > 9) return nullptr;
    if (text[1] == '.') {
        ++text;
    } else {
        mantissa = scan_digits(text);
        if (mantissa >= powers[7]) return nullptr;
    }

    std::uint32_t divisor = 1;
    if (*text == '.') {
        const char* const fraction = ++text;
        const std::uint32_t digits = scan_digits(text);
        divisor = powers[static_cast<std::size_t>(text - fraction)];
        mantissa = mantissa * divisor + digits;
    }
    if (static_cast<unsigned char>(*text) > ' ') return nullptr;

    // Signs are unpredictable, so this one is set without a branch.
    const auto size = static_cast<float>(static_cast<double>(mantissa) / divisor);
    value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | static_cast<std::uint32_t>(negative) << 31);
    return text;
}

/// Reads a number in any of C's decimal forms, and returns its end, or null if there is none. Needs no padding.
const char* scan_float(const char* text, const char* end, float& value);

/// The whole word as a number, which may not be finite.
std::optional<float> to_float(std::string_view word);

/// The whole word as an integer. One beyond 64 bits gives the nearest that fits.
std::optional<std::int64_t> to_integer(std::string_view word);

/// Says why to_float() refuses a word.
Diagnostic not_a_number(std::string_view word);

}  // namespace kiln::offline::obj
