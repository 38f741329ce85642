#include "fbx/text_numbers.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace kiln::offline::fbx {
namespace {

/// Microsoft's C library prints 1.#INF, -1.#IND and 1.#QNAN, padded with zeros to the precision.
const char* scan_microsoft_suffix(const char* at, const char* end, double& real) {
    const bool infinite = std::string_view(at, end).starts_with("#INF");
    real = infinite ? std::copysign(HUGE_VAL, real) : std::nan("");
    for (++at; at != end && ((*at >= 'A' && *at <= 'Z') || (*at >= '0' && *at <= '9'));) ++at;
    return at;
}

}  // namespace

const char* scan_number(const char* begin, const char* end, Value& number) {
    const char* start = begin != end && *begin == '+' ? begin + 1 : begin;
    std::int64_t integer = 0;
    const auto [integer_end, integer_error] = std::from_chars(start, end, integer);
    const bool whole = integer_end == end || (*integer_end != '.' && *integer_end != 'e' && *integer_end != 'E');
    if (integer_error == std::errc() && whole) {
        // The binary form keeps the sign of a zero, and both forms should cook to the same bytes.
        number = integer == 0 && *start == '-' ? Value(-0.0) : Value(integer);
        return integer_end;
    }
    double real = 0;
    auto [stop, error] = fast_float::from_chars(start, end, real);
    if (error == std::errc::invalid_argument) return begin;
    if (stop != end && *stop == '#') stop = scan_microsoft_suffix(stop, end, real);
    number = Value(real);
    return stop;
}

}  // namespace kiln::offline::fbx
