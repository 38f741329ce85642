#include "obj/words.hpp"

#include <algorithm>

namespace kiln::offline::obj {
namespace {

Line take_single_line(std::string_view& text) {
    const auto length = static_cast<std::size_t>(std::find_if(text.begin(), text.end(), is_line_end) - text.begin());
    const Line line{.text = trim(text.substr(0, length)), .ended = length < text.size()};
    text.remove_prefix(length);
    if (line.ended) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    return line;
}

/// Finds the first '#' that stands alone.
std::size_t find_comment(std::string_view text) {
    std::size_t at = text.find('#');
    for (; at != std::string_view::npos; at = text.find('#', at + 1)) {
        if ((at == 0 || is_blank(text[at - 1])) && (at + 1 == text.size() || is_blank(text[at + 1]))) break;
    }
    return at;
}

/// A comment may end in a Windows folder's name, and must not swallow the next line.
bool is_continued(std::string_view line) {
    return line.ends_with('\\') && !line.starts_with('#') && find_comment(line) == std::string_view::npos;
}

/// Text copied from a web page has no-break spaces for its blanks. No-break spaces only within a name are kept.
std::string_view with_plain_spaces(std::string_view line, std::string& storage) {
    constexpr std::string_view no_break = "\xC2\xA0";
    if (Words(line).peek().find(no_break) == std::string_view::npos) return line;
    std::string plain;
    for (std::size_t at = 0; (at = line.find(no_break)) != std::string_view::npos;) {
        plain.append(line.substr(0, at)) += ' ';
        line.remove_prefix(at + no_break.size());
    }
    storage = plain.append(line);
    return trim(storage);
}

Line take_joined_line(std::string_view& text, std::string& joined) {
    Line line = take_single_line(text);
    // Files that were joined end to end have byte-order marks in the middle.
    if (line.text.starts_with("\xEF\xBB\xBF")) line.text = trim(line.text.substr(3));
    if (!is_continued(line.text)) return line;

    joined.clear();
    for (; is_continued(line.text); ++line.count) {
        joined += trim(line.text.substr(0, line.text.size() - 1));
        joined += ' ';
        line.broken = text.empty();
        const Line next = take_single_line(text);
        line.text = next.text;
        line.ended = next.ended;
    }
    joined += line.text;
    line.text = joined;
    return line;
}

}  // namespace

std::size_t tail_start(std::string_view text) {
    const auto in_tail = [](char c) { return is_padding(c) || is_blank(c) || is_line_end(c); };
    return static_cast<std::size_t>(text.rend() - std::find_if_not(text.rbegin(), text.rend(), in_tail));
}

std::string_view without_padding(std::string_view text) {
    const auto tail = text.begin() + static_cast<std::ptrdiff_t>(tail_start(text));
    return {text.begin(), std::find_if(tail, text.end(), is_padding)};
}

Line take_line(std::string_view& text, std::string& joined) {
    Line line = take_joined_line(text, joined);
    line.text = with_plain_spaces(line.text, joined);
    return line;
}

Words::Words(std::string_view text) : text_(trim(text)) {}

std::string_view Words::peek() const {
    const auto ends_word = [&](std::size_t at) {
        const bool in_number = at > 0 && text_[at - 1] == '.';  // As in 1.#INF.
        return is_blank(text_[at]) || (text_[at] == '#' && !in_number);
    };
    std::size_t length = 0;
    while (length < text_.size() && !ends_word(length)) ++length;
    return text_.substr(0, length);
}

std::string_view Words::next() {
    const std::string_view word = peek();
    text_ = trim(text_.substr(word.size()));
    return word;
}

std::string_view Words::name() const {
    return trim(text_.substr(0, find_comment(text_)));
}

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view unquote(std::string_view text) {
    const bool quoted = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
    return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 120;
    return '"' + std::string(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace kiln::offline::obj
