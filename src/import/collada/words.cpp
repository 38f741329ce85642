#include "collada/words.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace kiln::offline::collada {
namespace {

bool is_space(char c) {
    return static_cast<unsigned char>(c) <= ' ';
}

std::string_view word_at(const char* text, const char* end) {
    return {text, std::find_if(text, end, is_space)};
}

/// Calls scan(text, end) at the start of each word; it returns the word's end. Comments may divide an element's text.
template <class Scan>
void scan_words(Element element, const Scan& scan) {
    for (const Element piece : element.children()) {
        const std::string_view text = piece.value();
        for (const char *at = text.data(), *end = at + text.size(); at != end;)
            at = is_space(*at) ? at + 1 : scan(at, end);
    }
}

}  // namespace

std::optional<double> to_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    std::string text(word);
    if (const std::size_t comma = text.find(','); comma != std::string::npos && comma + 1 < text.size())
        text[comma] = '.';
    double value = 0;
    const char* end = text.data() + text.size();
    if (!text.empty() && fast_float::from_chars(text.data(), end, value).ptr == end) return value;
    // Microsoft's C library prints 1.#INF00, -1.#IND00 and 1.#QNAN0.
    if (text.starts_with("1.#") || text.starts_with("-1.#")) return std::numeric_limits<double>::quiet_NaN();
    return std::nullopt;
}

std::vector<std::string_view> read_names(Element element) {
    std::vector<std::string_view> names;
    scan_words(element,
               [&](const char* at, const char* end) { return at + names.emplace_back(word_at(at, end)).size(); });
    return names;
}

Buffer<double> read_numbers(const Document& document, Element element) {
    Buffer<double> numbers;
    scan_words(element, [&](const char* at, const char* end) {
        double value = 0;
        const char* after = fast_float::from_chars(at, end, value).ptr;
        if (after == at || (after != end && !is_space(*after))) {
            const std::string_view word = word_at(at, end);
            const std::optional<double> number = to_number(word);
            if (!number)
                document.fail(at, Code::bad_number, "{} in <{}> is not a number", in_quotes(word), element.name());
            value = *number;
            after = at + word.size();
        }
        numbers.push_back(value);
        return after;
    });
    return numbers;
}

void read_indices(const Document& document, Element element, Buffer<std::uint32_t>& indices) {
    scan_words(element, [&](const char* at, const char* end) {
        std::int64_t value = 0;
        const auto [after, error] = std::from_chars(at + (*at == '+' ? 1 : 0), end, value);
        if (error != std::errc() || (after != end && !is_space(*after)) || value < -1 || value > none)
            document.fail(at, Code::bad_index, "{} in <{}> is not an index", in_quotes(word_at(at, end)),
                          element.name());
        indices.push_back(static_cast<std::uint32_t>(value));
        return after;
    });
}

Buffer<double> read_finite(const Document& document, Element element, std::size_t count) {
    Buffer<double> numbers = read_numbers(document, element);
    if (numbers.size() < count)
        document.fail(element, Code::damaged, "<{}> holds {} numbers, not {}", element.name(), numbers.size(), count);
    if (!std::ranges::all_of(numbers, fits_float))
        document.fail(element, Code::bad_number, "the numbers of <{}> are not all finite", element.name());
    return numbers;
}

bool fits_float(double number) {
    return std::abs(number) <= std::numeric_limits<float>::max();
}

}  // namespace kiln::offline::collada
