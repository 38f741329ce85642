#include "common/text_input.hpp"

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"

namespace kiln::offline {

TextInput::TextInput(const Input& raw, const Encoding& encoding, const std::string& file) : raw_(&raw) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    const std::string start = raw.head(mark.size());
    const bool marked = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    if (marked || (!encoding.is_utf8() && start != mark)) {
        decoded_ = Input::from_memory((marked ? Encoding("utf-16") : encoding).decode(raw.head(raw.size())));
    }
    const std::string head = input().head(4);
    if (head.starts_with(mark)) skipped_ = mark.size();

    const bool little = head.size() == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0;
    const bool big = head.size() == 4 && head[0] == 0 && head[1] != 0 && head[2] == 0;
    if (little || big) {
        const std::string name = little ? "utf-16le" : "utf-16be";
        throw Failure({.code = Code::encoding,
                       .message = "the file is UTF-16 text",
                       .hint = "save it as UTF-8, or pass --encoding " + name,
                       .place = Place::line(1),
                       .file = file});
    }
}

Buffer<char> TextInput::read_all(std::size_t padding) const {
    Buffer<char> text(size() + padding);
    parallel_blocks(size(), std::size_t{4} << 20, [&](std::size_t begin, std::size_t end) {
        read(begin, {text.data() + begin, end - begin});
    });
    std::fill(text.end() - padding, text.end(), '\0');
    return text;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\n\v\f\r";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace kiln::offline
