#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/diagnostics.hpp"
#include "base/text.hpp"
#include "system.hpp"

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

}  // namespace

std::string decode_text(const std::string& encoding, std::string_view bytes) {
    return Converter(encoding).convert(bytes);
}

std::filesystem::path to_path(std::string_view utf8) {
    return utf8;
}

std::string to_text(const std::filesystem::path& path) {
    // Here the generic form differs only in that it joins repeated slashes, and making it visits each part.
    return path.native().find("//") == std::string::npos ? path.native() : path.generic_string();
}

}  // namespace kiln::offline
