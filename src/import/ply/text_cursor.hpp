#pragma once

#include <fmt/core.h>

#include "common/decimals.hpp"
#include "ply/body.hpp"

namespace kiln::offline::ply {

constexpr bool ends_line(char c) {
    return c == '\n' || c == '\r';
}

/// Control characters count as spaces, so that the zeros or the Ctrl-Z that end some files are no record.
constexpr bool is_white(char c) {
    return static_cast<unsigned char>(c) <= ' ';
}

/// Returns the line that holds an offset. Slow.
inline Place line_at(std::string_view text, std::size_t offset) {
    std::uint64_t line = 1;
    for (std::size_t i = 0; i < offset; ++i) {
        if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) ++line;
    }
    return Place::line(line);
}

/// Reads the words of a text file, which `scan_padding` zero bytes must follow.
class TextCursor {
public:
    /// Records that `flow` may span lines, and share them.
    TextCursor(std::string_view text, std::size_t offset, bool flow)
        : text_(text), at_(text.data() + offset), end_(text.data() + text.size()), flow_(flow) {}

    std::size_t offset() const { return static_cast<std::size_t>(at_ - text_.data()); }
    std::string_view rest() const { return {at_, end_}; }
    void skip(std::size_t bytes) { at_ += bytes; }

    /// Moves to the next word on this line, or else to the line's end. Returns whether there is a word.
    bool find_word_on_line() {
        while (at_ != end_ && is_white(*at_) && !ends_line(*at_)) ++at_;
        if (at_ != end_ && at_comment()) skip_line();
        return at_ != end_ && !ends_line(*at_);
    }

    /// Moves to the next word on any line. Returns whether there is one.
    bool find_word() {
        if (at_ != end_ && at_[0] == '\n') ++at_;
        if (at_ != end_ && starts_number(*at_)) return true;
        while (!find_word_on_line()) {
            if (at_ == end_) return false;
            ++at_;
        }
        return true;
    }

    /// Moves past the rest of a record's line. Returns whether words were left on it.
    bool finish_record() {
        if (flow_ || ends_line(*at_) || !find_word_on_line()) return false;
        skip_line();
        return true;
    }

    void skip_line() {
        while (at_ != end_ && !ends_line(*at_)) ++at_;
    }

    std::string_view take_word() {
        const char* const start = at_;
        while (!is_white(*at_)) ++at_;
        return {start, at_};
    }

    /// Moves to the record's next value, or throws.
    void find_value(const Property& property) {
        if (*at_ == ' ') ++at_;
        if (starts_number(*at_) || (flow_ ? find_word() : find_word_on_line())) return;
        if (at_ == end_) fail_cut_short("before a value of property " + in_quotes(property.name), place());
        throw Failure({Code::syntax, "the line lacks a value for property " + in_quotes(property.name), {}, place()});
    }

    double take_double() {
        const std::string_view word = take_word();
        if (const std::optional<double> value = to_double(word)) return *value;
        std::string with_point(word);
        std::ranges::replace(with_point, ',', '.');
        if (!word.ends_with(',') && to_double(with_point)) {
            throw Failure({Code::bad_number, in_quotes(word) + " has a decimal comma",
                           "export it again with a decimal point, or replace the commas in its numbers", place()});
        }
        throw Failure({Code::bad_number, in_quotes(word) + " is not a number", {}, place()});
    }

    float take_float(DecimalScanner& scanner) {
        float value = 0;
        const char* stop = scanner.scan(at_, value);
        if (stop == nullptr) stop = scan_float(at_, end_, value);
        if (stop == nullptr || !is_white(*stop)) return static_cast<float>(take_double());
        at_ = stop;
        return value;
    }

    /// For colours and the like, whose number of digits cannot be predicted, and so is found without a branch.
    float take_integer() {
        std::uint64_t digits = 0;
        std::memcpy(&digits, at_, sizeof digits);
        digits ^= 0x3030303030303030;
        const int length = std::countr_zero(((digits + 0x7676767676767676) | digits) & 0x8080808080808080) / 8;
        if (length == 0 || !is_white(at_[length])) return static_cast<float>(take_double());
        at_ += length;
        return static_cast<float>(join_digits((digits << (64 - 8 * length)) * digit_pair_multiplier));
    }

    std::uint32_t take_index(DigitScanner& scanner) {
        const char* stop = at_;
        const std::uint32_t value = scanner.scan(stop);
        if (!is_white(*stop)) return to_index(take_double());
        at_ = stop;
        return value;
    }

    /// Reads the length of a list.
    std::uint32_t take_length(const Property& property, DigitScanner& scanner) {
        const std::uint32_t length = take_index(scanner);
        if (length < 1U << 31) return length;
        throw Failure(
            {Code::damaged, fmt::format("list {} has an impossible length", in_quotes(property.name)), {}, place()});
    }

    static constexpr bool starts_number(char c) { return static_cast<unsigned char>(c - '-') <= '9' - '-'; }

private:
    Place place() const { return line_at(text_, offset()); }

    /// The format's own description annotates its example in braces.
    bool at_comment() const {
        return *at_ == '#' || *at_ == '{' || rest().starts_with("comment") || rest().starts_with("obj_info");
    }

    std::string_view text_;
    const char* at_;
    const char* end_;
    bool flow_;
};

}  // namespace kiln::offline::ply
