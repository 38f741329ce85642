// Scans the lines that ShapedLines leaves, such as those with exponents.
// Each function here returns the start of the next line, or null to leave its line, untouched, to Parser.
#include "obj/fast_lines.hpp"

#include <cmath>

#include "obj/numbers.hpp"

namespace kiln::offline::obj {
namespace {

const char* skip_blanks(const char* text) {
    while (*text == ' ' || *text == '\t') ++text;
    return text;
}

/// Returns the start of the next line, or null unless only blanks are left of this line.
const char* next_line(const char* text) {
    if (*text == '\n') return text + 1;
    text = skip_blanks(text);
    if (*text == '\r') return text + (text[1] == '\n' ? 2 : 1);
    return *text == '\n' ? text + 1 : nullptr;
}

struct Decimals {
    DecimalScanner scanner;
    const char* end;  ///< The end of the text.
};

using Indices = std::array<DigitScanner, pool_count>;

/// Reads a blank and a finite number, and returns the number's end.
[[gnu::always_inline]] inline const char* scan_number(const char* text, Decimals& decimals, float& value) {
    if (*text != ' ' && *text != '\t') return nullptr;
    if (const char* const stop = decimals.scanner.scan(text + 1, value)) return stop;
    float other = 0;
    text = scan_float(skip_blanks(text), decimals.end, other);
    value = other;
    return std::isfinite(other) ? text : nullptr;
}

[[gnu::always_inline]] inline const char* scan_vector(const char* text, Decimals& decimals, glm::vec3& vector) {
    text = scan_number(text, decimals, vector.x);
    if (text != nullptr) text = scan_number(text, decimals, vector.y);
    return text != nullptr ? scan_number(text, decimals, vector.z) : nullptr;
}

const char* take_position(const char* text, Decimals& decimals, Piece& piece) {
    glm::vec3 position;
    text = scan_vector(text, decimals, position);
    if (text == nullptr) return nullptr;
    if (const char* const next = next_line(text)) {
        piece.positions.push_back(position);
        return next;
    }
    glm::vec3 color;
    text = scan_vector(text, decimals, color);
    if (text != nullptr) text = next_line(text);
    if (text == nullptr) return nullptr;
    piece.positions.push_back(position);
    piece.add_color(std::array{color.x, color.y, color.z});
    return text;
}

const char* take_normal(const char* text, Decimals& decimals, Piece& piece) {
    glm::vec3 normal;
    text = scan_vector(text, decimals, normal);
    if (text != nullptr) text = next_line(text);
    if (text != nullptr) piece.normals.push_back(normal);
    return text;
}

const char* take_uv(const char* text, Decimals& decimals, Piece& piece) {
    glm::vec2 uv;
    text = scan_number(text, decimals, uv.x);
    if (text != nullptr) text = scan_number(text, decimals, uv.y);
    if (text == nullptr) return nullptr;
    const char* next = next_line(text);
    if (next == nullptr) {
        float depth = 0;
        text = scan_number(text, decimals, depth);
        if (text != nullptr) next = next_line(text);
    }
    if (next != nullptr) piece.uvs.push_back(uv);
    return next;
}

[[gnu::always_inline]] inline bool scan_reference(const char*& text, DigitScanner& digits, std::size_t pool_size,
                                                  Reference& reference) {
    if (*text != '-') [[likely]] {
        reference = digits.scan(text);
        return reference != 0;
    }
    const std::uint32_t steps = digits.scan(++text);
    reference = relative_reference(pool_size, steps);
    return steps != 0;
}

template <bool has_uvs, bool has_normals>
[[gnu::always_inline]] inline bool scan_corner(const char*& text, Indices& indices, const Piece& piece,
                                               Corner& corner) {
    if (!scan_reference(text, indices[position_pool], piece.positions.size(), corner[position_pool])) return false;
    if ((has_uvs || has_normals) && *text++ != '/') return false;
    if (has_uvs && !scan_reference(text, indices[uv_pool], piece.uvs.size(), corner[uv_pool])) return false;
    if (!has_normals) return true;
    if (*text++ != '/') return false;
    return scan_reference(text, indices[normal_pool], piece.normals.size(), corner[normal_pool]);
}

/// Reads a face whose corners all have one form.
template <bool has_uvs, bool has_normals>
const char* take_face(const char* text, Indices& indices, Piece& piece) {
    constexpr std::size_t max_corners = 16;
    std::array<Corner, max_corners> corners;
    std::size_t count = 0;
    const char* next = nullptr;
    while (next == nullptr) {
        if ((*text != ' ' && *text != '\t') || count == max_corners) return nullptr;
        while (*++text == ' ') {
        }
        corners[count] = {};
        if (!scan_corner<has_uvs, has_normals>(text, indices, piece, corners[count])) return nullptr;
        if (++count >= 3) next = next_line(text);
    }

    const std::size_t first = piece.corner_count();
    if (!piece.can_append(has_uvs, has_normals, count)) {
        piece.add_face({corners.data(), count});
        return next;
    }
    const auto append = [&](Pool pool) {
        piece.references[pool].resize(first + count);
        Reference* const to = piece.references[pool].data() + first;
        for (std::size_t i = 0; i < 3; ++i) to[i] = corners[i][pool];
        for (std::size_t i = 3; i < count; ++i) to[i] = corners[i][pool];
    };
    append(position_pool);
    if (has_uvs) append(uv_pool);
    if (has_normals) append(normal_pool);
    if (count != 3) piece.face_sizes.push_back(static_cast<std::uint32_t>(count));
    ++piece.face_count;
    return next;
}

using FaceReader = const char* (*)(const char*, Indices&, Piece&);

/// Chooses the take_face() that matches the form of the first corner.
FaceReader choose_face_reader(const char* text) {
    const auto skip_index = [](const char* at) {
        while (*at == '-' || (*at >= '0' && *at <= '9')) ++at;
        return at;
    };
    text = skip_index(skip_blanks(text));
    if (*text != '/') return take_face<false, false>;
    if (text[1] == '/') return take_face<false, true>;
    return *skip_index(text + 1) == '/' ? take_face<true, true> : take_face<true, false>;
}

}  // namespace

bool take_ordinary_lines(std::string_view& text, ShapedLines& shaped, Piece& piece) {
    const char* line = text.data();
    const char* const end = line + text.size();
    Decimals decimals{.end = end};
    Indices indices;
    FaceReader read_face = nullptr;
    for (;; ++piece.line_count) {
        line = shaped.take(line, end, piece);
        const char* next = nullptr;
        if (line[0] == 'f') {
            if (read_face != nullptr) next = read_face(line + 1, indices, piece);
            if (next == nullptr) {
                read_face = choose_face_reader(line + 1);
                next = read_face(line + 1, indices, piece);
            }
        } else if (line[0] == 'v') {
            next = line[1] == 't'   ? take_uv(line + 2, decimals, piece)
                   : line[1] == 'n' ? take_normal(line + 2, decimals, piece)
                                    : take_position(line + 1, decimals, piece);
        }
        if (next == nullptr) break;
        line = next;
    }
    text = {line, static_cast<std::size_t>(end - line)};
    return !text.empty();
}

}  // namespace kiln::offline::obj
