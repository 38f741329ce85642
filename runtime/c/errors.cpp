#include <algorithm>
#include <iterator>

#include "bridge.hpp"

namespace kiln::bridge {

kiln_status report(const Error& error, kiln_error* out) {
    const kiln_status code = number_of(error.code) + 1;
    if (out == nullptr) return code;
    *out = {.code = code, .offset = error.offset};
    char* end = std::begin(out->message);
    const auto append = [&](std::string_view text, std::size_t most) {
        std::size_t size = std::min({text.size(), most, static_cast<std::size_t>(std::end(out->message) - 1 - end)});
        // Never cuts a UTF-8 sequence.
        while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;
        end = std::copy_n(text.begin(), size, end);
    };
    constexpr std::size_t longest_name = 160;  // Leaves room for the cause.
    for (const std::string_view name : {error.file, error.subject}) {
        if (name.empty()) continue;
        append(name, longest_name);
        append(": ", 2);
    }
    append(error.message, sizeof(out->message));
    return code;
}

}  // namespace kiln::bridge

uint32_t kiln_abi_version() {
    return KILN_ABI_VERSION;
}
