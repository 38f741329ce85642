// The lines and words that OBJ and MTL have in common.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::offline::obj {

constexpr bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

constexpr bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/// Old tools mark a file's end with Ctrl-Z, and ZBrush with a NUL on a line of its own.
constexpr bool is_padding(char c) {
    return c == '\0' || c == '\x1A';
}

/// Where the run of padding and white space at the end of the text starts.
std::size_t tail_start(std::string_view text);

/// Cuts the text at the first padding in that run.
std::string_view without_padding(std::string_view text);

/// One statement, with its continued lines joined.
struct Line {
    std::string_view text;
    std::uint32_t count = 1;  ///< How many lines of the file it took.
    bool ended = true;        ///< False if the text stopped before a line end.
    bool broken = false;      ///< The text stopped where a backslash had promised more.
};

/// Takes the first statement off `text`. If it is continued, the result lies in `joined`.
Line take_line(std::string_view& text, std::string& joined);

/// What is left of a statement.
class Words {
public:
    explicit Words(std::string_view text);

    /// Empty at the end, or at a comment.
    std::string_view peek() const;
    std::string_view next();

    /// All that is left, as a name or path. Names such as "Material #25" are common, so here a comment starts only
    /// at a '#' that stands alone.
    std::string_view name() const;

    /// All that is left, comment included.
    std::string_view rest() const { return text_; }

private:
    std::string_view text_;
};

std::string_view trim(std::string_view text);

/// Drops a pair of double quotes from around the text.
std::string_view unquote(std::string_view text);

/// For a message: in quotes, and shortened if it is long.
std::string quote(std::string_view text);

}  // namespace kiln::offline::obj
