#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "fbx/legacy.hpp"
#include "fbx/parse.hpp"
#include "fbx/text_numbers.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool ends_token(char c) {
    return is_space(c) || c == ',' || c == ':' || c == '{' || c == '}' || c == '"' || c == ';';
}

/// Reads the version from a first line such as "; FBX 6.1.0 project file". Returns 0 if there is no such line.
std::int64_t version_in_comment(std::string_view text) {
    if (!text.starts_with("; FBX ") || text.size() < 9) return 0;
    return is_digit(text[6]) && text[7] == '.' && is_digit(text[8]) ? (text[6] - '0') * 1000 + (text[8] - '0') * 100
                                                                    : 0;
}

/// Replaces a string's escapes in place. An ampersand has no escape of its own.
std::string_view unescape(char* begin, const char* end) {
    constexpr std::array<std::pair<std::string_view, char>, 3> escapes{
        {{"&quot;", '"'}, {"&cr;", '\r'}, {"&lf;", '\n'}}};
    if (std::string_view(begin, end).find('&') == std::string_view::npos) return {begin, end};
    char* out = begin;
    for (std::string_view rest(begin, end); !rest.empty();) {
        const auto escape = std::ranges::find_if(escapes, [&](const auto& e) { return rest.starts_with(e.first); });
        *out++ = escape == escapes.end() ? rest[0] : escape->second;
        rest.remove_prefix(escape == escapes.end() ? 1 : escape->first.size());
    }
    return {begin, out};
}

/// Decimal commas turn each fraction into two integers, which shows in a property of known length.
bool has_split_numbers(const Record& record) {
    if (record.name == "Default") return record.values.size() == 2 && record.values[1].kind() == Value::Kind::integer;
    const std::size_t first = record.name == "P" ? 4 : record.name == "Property" ? 3 : 0;
    if (first == 0 || record.values.size() < first + 2) return false;
    // A user's own property may be followed by its limits.
    if (record.values[first - 1].text().find('U') != std::string_view::npos) return false;
    const std::string_view type = record.values[1].text();
    const auto numbers = record.values.subspan(first);
    const bool triple = type.starts_with("Lcl ") || type == "Vector3D" || type == "ColorRGB";
    return (triple ? numbers.size() > 3 : type == "double" && numbers.size() == 2) &&
           std::ranges::all_of(numbers, [](const Value& v) { return v.real() == static_cast<double>(v.integer()); });
}

class TextParser {
public:
    explicit TextParser(Document& document)
        : document_(document),
          arena_(document.arenas.emplace_back()),
          at_(document.bytes.begin()),
          end_(document.bytes.end()) {}

    void parse() {
        document_.version = version_in_comment({at_, end_});
        if (document_.version != 0) {
            refuse_if_too_old(document_.version, here());
        } else {
            refuse_unless_fbx();
        }
        read_children(document_.root, 0);
        // Text has no footer, but a file cut between two sections lacks the last one that every writer has.
        // In a legacy file, Settings follow the takes, so they show that none were lost.
        const bool legacy = is_legacy(document_);
        const std::string_view last = legacy ? "Takes" : "Connections";
        if (!document_.root.find(last) && !(legacy && document_.root.find("Settings"))) {
            fail(Code::damaged, here(), fmt::format("the file is cut short: it has no {}", last),
                 "copy or export it again");
        }
    }

private:
    Place here() const { return Place::line(line_); }

    [[noreturn]] static void refuse_decimal_commas(Place place) {
        fail(Code::bad_number, place, "numbers are written with decimal commas", decimal_comma_hint);
    }

    void refuse_unless_fbx() {
        skip_blanks();
        if (at_name()) return;
        fail(Code::unknown_format, here(), at_ == end_ ? "the file is empty" : "the file is not FBX, binary or text",
             "");
    }

    void skip_blanks() {
        while (at_ != end_) {
            if (*at_ == ';') {
                at_ = std::find(at_, end_, '\n');
            } else if (is_space(*at_)) {
                line_ += *at_++ == '\n';
            } else {
                return;
            }
        }
    }

    bool accept(char c) {
        skip_blanks();
        if (at_ == end_ || *at_ != c) return false;
        ++at_;
        return true;
    }

    std::string_view token() const { return {at_, std::find_if(at_, end_, ends_token)}; }

    bool at_name() const {
        if (at_ == end_ || is_digit(*at_) || *at_ == '-') return false;
        const char* after = at_ + token().size();
        return after != at_ && after != end_ && *after == ':';
    }

    [[noreturn]] void unexpected(std::string_view wanted) const {
        if (at_ == end_) fail(Code::damaged, here(), "the file is cut short", "copy or export it again");
        const std::string_view found(at_, std::clamp<std::size_t>(token().size(), 1, 40));
        fail(Code::syntax, here(), fmt::format("expected {}, found \"{}\"", wanted, found));
    }

    [[noreturn]] static void unclosed(const Record& record) {
        fail(Code::damaged, record.place, fmt::format("the file is cut short: {} has no closing brace", record.name),
             "copy or export it again");
    }

    void read_children(Record& parent, int depth) {
        refuse_if_too_deep(depth, here());
        const std::size_t first = pending_.size();
        for (skip_blanks(); depth == 0 ? at_ != end_ : !accept('}'); skip_blanks()) {
            if (at_ == end_) unclosed(parent);
            const Record record = read_record(depth);
            if (depth == 0 && record.name == "FBXHeaderExtension") read_version(record);
            pending_.push_back(record);
        }
        adopt_children(arena_, parent, pending_, first);
    }

    void read_version(const Record& header) {
        if (const Record* version = header.find("FBXVersion")) {
            document_.version = version->value(0).integer();
            refuse_if_too_old(document_.version, version->place);
        }
    }

    Record read_record(int depth) {
        if (!at_name()) unexpected("a record's name");
        Record record{.name = token(), .place = here()};
        at_ += record.name.size() + 1;
        values_.clear();
        if (accept('*')) {
            values_.push_back(read_array(record));
        } else {
            read_values();
        }
        record.values = arena_.keep<Value>(values_);
        if (has_split_numbers(record)) refuse_decimal_commas(record.place);
        if (accept('{')) {
            read_children(record, depth + 1);
        } else if (at_ == end_ && record.values.empty()) {
            unexpected("an opening brace");
        }
        return record;
    }

    /// A list may run over several lines, with its commas at either end of them, and may begin with a comma.
    void read_values() {
        while (true) {
            if (accept(',')) continue;
            if (at_ == end_ || *at_ == '{' || *at_ == '}' || at_name()) return;
            values_.push_back(*at_ == '"' ? read_string() : read_bare_value());
        }
    }

    Value read_string() {
        char* begin = ++at_;
        const std::size_t size = std::string_view(begin, end_).find('"');
        if (size >= UINT32_MAX) fail(Code::damaged, here(), "the file is cut short: a string has no closing quote");
        move_to(begin + size + 1);
        return {Value::Kind::string, unescape(begin, begin + size)};
    }

    Value read_bare_value() {
        const std::string_view text = token();
        if (text.empty()) unexpected("a value");
        Value value;
        const char* stop = scan_number(at_, at_ + text.size(), value);
        if (stop != at_ + text.size()) {
            if (is_digit(text[0]) || text[0] == '-' || text[0] == '.') unexpected("a number");
            value = Value(Value::Kind::word, text);
        }
        // Only the second half of a number such as 1,05 begins with a needless zero.
        if (text.size() > 1 && text[0] == '0' && value.kind() == Value::Kind::integer && at_[-1] == ',') {
            refuse_decimal_commas(here());
        }
        at_ += text.size();
        return value;
    }

    /// Finds the extent of an array such as `*3 { a: 1,2,3 }`, starting after the star. The numbers are parsed later.
    Value read_array(const Record& record) {
        const Value count = read_bare_value();
        if (count.kind() != Value::Kind::integer || count.integer() < 0) unexpected("an array's length");
        if (!accept('{')) unexpected("an opening brace");
        skip_blanks();
        if (at_name()) at_ += token().size() + 1;
        const std::string_view rest(at_, end_);
        std::size_t close = rest.find('}');
        // A brace in a comment closes nothing.
        for (std::size_t from = 0; close != std::string_view::npos;) {
            const std::size_t comment = rest.substr(0, close).find(';', from);
            if (comment == std::string_view::npos) break;
            from = rest.find('\n', comment);
            if (from > close) close = rest.find('}', from);
        }
        if (close == std::string_view::npos) unclosed(record);
        const Array array{.stored = rest.substr(0, close), .count = static_cast<std::size_t>(count.integer())};
        move_to(at_ + close + 1);
        return Value(arena_.keep<Array>({&array, 1}).data());
    }

    void move_to(char* target) {
        const std::string_view passed(at_, target);
        for (std::size_t i = passed.find('\n'); i != std::string_view::npos; i = passed.find('\n', i + 1)) ++line_;
        at_ = target;
    }

    Document& document_;
    Arena& arena_;
    char* at_;
    char* end_;
    std::uint64_t line_ = 1;
    std::vector<Value> values_;
    Buffer<Record> pending_;
};

}  // namespace

void parse_text(Document& document) {
    TextParser(document).parse();
}

}  // namespace kiln::offline::fbx
