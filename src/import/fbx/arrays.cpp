#include "fbx/arrays.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <libdeflate.h>

#include <array>
#include <charconv>
#include <cstring>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <vector>

#include "base/parallel.hpp"
#include "fbx/inflate/inflate.hpp"
#include "fbx/text_numbers.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr std::size_t text_chunk_size = std::size_t{256} << 10;
/// A shorter stream, such as a curve's, does not repay the tables that inflate_in_pieces() fills.
constexpr std::size_t shortest_long_stream = 1536;
constexpr std::size_t conversion_grain = 16 * default_grain;

template <class T>
struct ScalarOf {
    using Type = T;
};
template <glm::length_t size>
struct ScalarOf<glm::vec<size, float>> {
    using Type = float;
};

template <class To, class From>
To convert(From number, const Record& record) {
    if constexpr (std::is_integral_v<To> && (std::is_floating_point_v<From> || sizeof(From) > sizeof(To))) {
        constexpr bool wide = sizeof(To) == 8;
        const auto real = static_cast<double>(number);
        if (!(real >= (wide ? -0x1p63 : -0x1p31) && real < (wide ? 0x1p63 : 0x1p32)) ||
            static_cast<From>(static_cast<std::int64_t>(number)) != number) {
            fail(Code::bad_number, record.place, fmt::format("{} holds {}, not a usable integer", record.name, number));
        }
        return static_cast<To>(static_cast<std::int64_t>(number));
    } else {
        return static_cast<To>(number);
    }
}

template <class To>
To convert_value(const Value& value, const Record& record) {
    if (!value.is_number()) {
        fail(Code::bad_number, record.place,
             fmt::format("{} holds \"{}\", which is not a number", record.name, value.text().substr(0, 40)));
    }
    return value.kind() == Value::Kind::integer ? convert<To>(value.integer(), record)
                                                : convert<To>(value.real(), record);
}

bool inflate_whole(std::string_view stream, std::size_t size, const PieceReader& read_piece) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    Buffer<char> bytes(size);
    if (libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), bytes.data(), size, nullptr) !=
        LIBDEFLATE_SUCCESS) {
        return false;
    }
    read_piece({bytes.data(), size});
    return true;
}

/// Passes on the array's elements in this machine's byte order, a piece at a time if they are deflated.
void unpack(const Record& record, const PieceReader& read_piece) {
    const Array& array = *record.values[0].array();
    const std::size_t width = array.element_size();
    const PieceReader read_swapped = [&](std::string_view piece) {
        Buffer<char> bytes = Buffer<char>::copy_of(piece);
        for (char* element = bytes.begin(); element != bytes.end(); element += width)
            std::reverse(element, element + width);
        read_piece({bytes.data(), bytes.size()});
    };
    const PieceReader& reader = array.swapped ? read_swapped : read_piece;
    if (!array.deflated) return reader(array.stored);
    const auto inflate = array.stored.size() < shortest_long_stream ? inflate_whole : inflate_in_pieces;
    if (!inflate(array.stored, array.count * width, reader)) {
        fail(Code::damaged, record.place, fmt::format("the compressed data of {} is damaged", record.name),
             "copy or export the file again");
    }
}

template <class From, class To>
void convert_as(std::string_view piece, To* out, const Record& record) {
    if constexpr (sizeof(From) == sizeof(To) && std::is_integral_v<From> == std::is_integral_v<To>) {
        std::copy(piece.begin(), piece.end(), reinterpret_cast<char*>(out));
    } else {
        const auto convert_block = [bytes = piece.data(), out, &record](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                From number;
                std::memcpy(&number, bytes + i * sizeof(From), sizeof(From));
                out[i] = convert<To>(number, record);
            }
        };
        parallel_blocks(piece.size() / sizeof(From), conversion_grain, convert_block);
    }
}

/// Converts a piece that unpack() gave. Returns the end of the output.
template <class To>
To* convert_piece(std::string_view piece, To* out, const Record& record) {
    const Array& array = *record.values[0].array();
    if (array.element == Array::Element::byte) convert_as<std::uint8_t>(piece, out, record);
    if (array.element == Array::Element::int32) convert_as<std::int32_t>(piece, out, record);
    if (array.element == Array::Element::int64) convert_as<std::int64_t>(piece, out, record);
    if (array.element == Array::Element::float32) convert_as<float>(piece, out, record);
    if (array.element == Array::Element::float64) convert_as<double>(piece, out, record);
    return out + piece.size() / array.element_size();
}

void check_multiple(std::size_t count, std::size_t width, const Record& record) {
    if (count % width == 0) return;
    fail(Code::damaged, record.place,
         fmt::format("{} holds {} numbers, which is not a multiple of {}", record.name, count, width));
}

/// Splits an array's text at commas. Text with a comment stays whole, because a comment may hold commas.
std::vector<std::string_view> split_into_chunks(std::string_view text) {
    if (text.find(';') != std::string_view::npos) return {text};
    std::vector<std::string_view> chunks;
    while (!text.empty()) {
        chunks.push_back(text.substr(0, text.find(',', text_chunk_size)));
        text.remove_prefix(chunks.back().size());
    }
    return chunks;
}

[[noreturn]] void refuse_token(const char* at, const char* end, const Record& record) {
    const std::string_view whole = record.values[0].array()->stored;
    const std::string_view rest = std::string_view(at, end).substr(0, 40);
    // Writers put `a:` on the line after the record's name.
    const auto line = record.place.value + 1 + static_cast<std::uint64_t>(std::count(whole.data(), at, '\n'));
    fail(Code::bad_number, whole.find('\n') == std::string_view::npos ? record.place : Place::line(line),
         fmt::format("{} holds \"{}\", which is not a number", record.name,
                     rest.substr(0, rest.find_first_of(", \t\r\n"))));
}

/// The fast path: reads a number that needs no conversion, and the comma after it. Returns null for anything else.
template <class To>
const char* scan_plain(const char* at, const char* end, To& number) {
    using Integer = std::conditional_t<sizeof(To) == 8, std::int64_t, std::int32_t>;
    std::conditional_t<std::is_integral_v<To>, Integer, double> wide = 0;
    const auto [stop, error] = [&] {
        if constexpr (std::is_integral_v<To>) {
            return std::from_chars(at, end, wide);
        } else {
            return fast_float::from_chars(at, end, wide);
        }
    }();
    number = static_cast<To>(wide);
    return error == std::errc() && stop != end && *stop == ',' ? stop + 1 : nullptr;
}

template <class To>
Buffer<To> parse_chunk(std::string_view text, const Record& record) {
    Buffer<To> numbers;
    numbers.reserve(text.size() / 6);
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at != end;) {
        if (*at == ',' || is_space(*at)) {
            ++at;
        } else if (*at == ';') {
            at = std::find(at, end, '\n');
        } else {
            if (To plain; const char* next = scan_plain(at, end, plain)) {
                numbers.push_back(plain);
                at = next;
                continue;
            }
            Value number;
            const char* stop = scan_number(at, end, number);
            if (stop != end && *stop != ',' && *stop != ';' && !is_space(*stop)) refuse_token(at, end, record);
            numbers.push_back(convert_value<To>(number, record));
            at = stop;
        }
    }
    return numbers;
}

void check_count(const Array& array, std::size_t found, const Record& record) {
    if (found == array.count) return;
    const std::string message = fmt::format("{} declares {} numbers but holds {}", record.name, array.count, found);
    if (found > array.count && found <= 2 * array.count && array.stored.find('.') == std::string_view::npos) {
        fail(Code::bad_number, record.place, message + ", probably written with decimal commas", decimal_comma_hint);
    }
    fail(Code::damaged, record.place, message);
}

template <class To>
std::vector<Buffer<To>> parse_in_chunks(const Array& array, const Record& record) {
    const std::vector<std::string_view> chunks = split_into_chunks(array.stored);
    std::vector<Buffer<To>> parts(chunks.size());
    parallel_tasks(chunks.size(), [&](std::size_t i) { parts[i] = parse_chunk<To>(chunks[i], record); });
    std::size_t found = 0;
    for (const Buffer<To>& part : parts) found += part.size();
    check_count(array, found, record);
    return parts;
}

}  // namespace

template <class T>
Buffer<T> read_array(const Record* record) {
    using Scalar = typename ScalarOf<T>::Type;
    constexpr std::size_t width = sizeof(T) / std::size_t{sizeof(Scalar)};
    if (!record) return {};
    const Array* array = record->value(0).array();
    const bool text = array && array->element == Array::Element::text;
    // Parsing comes first because it proves the count that is about to be allocated.
    const auto parts = text ? parse_in_chunks<Scalar>(*array, *record) : std::vector<Buffer<Scalar>>();

    const std::size_t count = array ? array->count : record->values.size();
    check_multiple(count, width, *record);
    Buffer<T> result(count / width);
    auto* out = reinterpret_cast<Scalar*>(result.data());
    if (text) {
        for (const Buffer<Scalar>& part : parts) out = std::copy(part.begin(), part.end(), out);
    } else if (!array) {
        for (const Value& value : record->values) *out++ = convert_value<Scalar>(value, *record);
    } else if (count != 0) {
        unpack(*record, [&](std::string_view piece) { out = convert_piece(piece, out, *record); });
    }
    return result;
}

template Buffer<float> read_array(const Record*);
template Buffer<double> read_array(const Record*);
template Buffer<std::int64_t> read_array(const Record*);
template Buffer<std::uint32_t> read_array(const Record*);
template Buffer<glm::vec2> read_array(const Record*);
template Buffer<glm::vec3> read_array(const Record*);
template Buffer<glm::vec4> read_array(const Record*);

std::size_t deflated_count(const Record* record) {
    const Array* array = record ? record->value(0).array() : nullptr;
    return array && array->deflated ? array->count : 0;
}

template <class T>
void read_in_pieces(const Record& record, const std::function<void(std::span<T>)>& read_piece) {
    const Array& array = *record.values[0].array();
    check_multiple(array.count, T::length(), record);
    const std::size_t stored_size = array.element_size() * T::length();
    std::array<T, 1024> vectors;
    unpack(record, [&](std::string_view piece) {
        while (!piece.empty()) {
            const std::string_view part = piece.substr(0, vectors.size() * stored_size);
            convert_piece(part, reinterpret_cast<float*>(vectors.data()), record);
            read_piece({vectors.data(), part.size() / stored_size});
            piece.remove_prefix(part.size());
        }
    });
}

template void read_in_pieces(const Record&, const std::function<void(std::span<glm::vec2>)>&);
template void read_in_pieces(const Record&, const std::function<void(std::span<glm::vec3>)>&);
template void read_in_pieces(const Record&, const std::function<void(std::span<glm::vec4>)>&);

std::size_t decoding_cost(const Record* record) {
    if (!record) return 0;
    const Array* array = record->value(0).array();
    if (!array) return record->values.size();
    return array->stored.size() + (array->deflated ? array->count * array->element_size() / 4 : 0);
}

}  // namespace kiln::offline::fbx
