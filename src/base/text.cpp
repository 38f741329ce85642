#include "base/text.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/diagnostics.hpp"
#include "format/utf8.hpp"

namespace kiln::offline {
namespace {

class Converter {
public:
    explicit Converter(const std::string& name) : handle_(iconv_open("UTF-8", name.c_str())) {
        if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
            throw Failure({Code::encoding, "unknown encoding \"" + name + "\"", "`iconv -l` lists the known names"});
        }
    }
    Converter(const Converter&) = delete;
    Converter& operator=(const Converter&) = delete;
    ~Converter() { iconv_close(handle_); }

    std::string convert(std::string_view bytes) {
        std::string text;
        char* input = const_cast<char*>(bytes.data());  // iconv does not write through it.
        std::size_t input_left = bytes.size();
        while (input_left != 0) {
            if (step(&input, &input_left, text) || input_left == 0) continue;
            text += *input++;
            --input_left;
        }
        // Vietnamese and Hebrew code pages hold each letter back, in case an accent follows.
        step(nullptr, nullptr, text);
        return text;
    }

private:
    /// Returns false at a byte that cannot be decoded.
    bool step(char** input, std::size_t* input_left, std::string& text) {
        std::array<char, 4096> block;
        char* output = block.data();
        std::size_t output_left = block.size();
        const bool moved = iconv(handle_, input, input_left, &output, &output_left) != SIZE_MAX || errno == E2BIG;
        text.append(block.data(), output);
        return moved;
    }

    iconv_t handle_;
};

bool is_control(std::string_view character) {
    const auto lead = static_cast<unsigned char>(character[0]);
    const bool c1 = lead == 0xC2 && static_cast<unsigned char>(character[1]) < 0xA0;
    const bool not_in_xml = character == "\xEF\xBF\xBE" || character == "\xEF\xBF\xBF";
    return lead < 0x20 || lead == 0x7F || c1 || not_in_xml;
}

}  // namespace

std::string printable(std::string_view bytes) {
    constexpr std::string_view hex = "0123456789ABCDEF";
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = format::utf8_length(bytes);
        if (length != 0 && !is_control(bytes.substr(0, length))) {
            text += bytes.substr(0, length);
            bytes.remove_prefix(length);
        } else {
            const auto byte = static_cast<unsigned char>(bytes[0]);
            text += {'%', hex[byte >> 4], hex[byte & 15]};
            bytes.remove_prefix(1);
        }
    }
    return text;
}

bool is_utf8(std::string_view bytes) {
    return format::is_utf8(bytes);
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::filesystem::path to_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

std::string to_text(const std::filesystem::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

Encoding::Encoding(const std::string& name) {
    const std::string lower = to_lower(name);
    if (lower == "utf-8" || lower == "utf8") return;
    const Converter known(name);
    name_ = name;
}

std::string Encoding::decode(std::string_view bytes) const {
    return is_utf8() ? std::string(bytes) : Converter(name_).convert(bytes);
}

}  // namespace kiln::offline
