#pragma once

#include <cstddef>
#include <string_view>

namespace kiln::format {

/// Returns the length of the well-formed UTF-8 character that `text` starts with, or 0. See RFC 3629, section 4.
constexpr std::size_t utf8_length(std::string_view text) {
    if (text.empty()) return 0;
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (std::size_t i = 1; i < length; ++i, low = 0x80, high = 0xBF) {
        const auto byte = static_cast<unsigned char>(text[i]);
        if (byte < low || byte > high) return 0;
    }
    return length;
}

constexpr bool is_utf8(std::string_view text) {
    unsigned char all_bits = 0;  // This loop is vectorised, and most text is ASCII.
    for (const char c : text) all_bits |= static_cast<unsigned char>(c);
    if (all_bits < 0x80) return true;
    while (const std::size_t length = utf8_length(text)) text.remove_prefix(length);
    return text.empty();
}

}  // namespace kiln::format
