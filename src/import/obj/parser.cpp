#include "obj/parser.hpp"

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "obj/numbers.hpp"

namespace kiln::offline::obj {
namespace {

/// The statements that describe a curve or surface, apart from those that begin one.
bool is_free_form_detail(std::string_view keyword) {
    constexpr std::array<std::string_view, 16> keywords{"vp",   "cstype", "deg",   "bmat", "step", "parm",
                                                        "trim", "hole",   "scrv",  "sp",   "end",  "con",
                                                        "mg",   "ctech",  "stech", "curv2"};
    return std::find(keywords.begin(), keywords.end(), keyword) != keywords.end();
}

bool all_finite(std::span<const float> values) {
    return std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); });
}

bool same_form(std::string_view a, std::string_view b) {
    const auto form = [](std::string_view corner) {
        const std::size_t first = std::min(corner.find('/'), corner.size());
        const std::size_t second = std::min(corner.find('/', first + 1), corner.size());
        return std::pair(first + 1 < second, second + 1 < corner.size());
    };
    return form(a) == form(b);
}

}  // namespace

void Parser::parse_line(std::string_view& text) {
    line_ = take_line(text, joined_);
    if (line_.broken) fail_cut_short();
    if (line_.text.starts_with("#MRGB ")) {
        parse_polypaint(trim(line_.text.substr(6)));
    } else {
        parse_statement(Words(line_.text));
    }
    piece_.line_count += line_.count;
}

void Parser::parse_statement(Words words) {
    const std::string keyword = to_lower(words.next());
    if (keyword.empty()) return;
    if (line_.text.find('\0') != std::string_view::npos) {
        throw Failure({Code::damaged, "the line holds zero bytes", "the file is damaged, or is not OBJ text"});
    }
    if (keyword == "v") return parse_position(words);
    if (keyword == "vt") return parse_attribute(uv_pool, words);
    if (keyword == "vn") return parse_attribute(normal_pool, words);
    if (keyword == "f" || keyword == "fo") return parse_face(words);
    if (keyword == "s") return parse_smoothing(words);
    if (keyword == "o") return set(StateChange::Kind::object, words.name());
    if (keyword == "g") return set(StateChange::Kind::group, words.name());
    if (keyword == "usemtl") return set(StateChange::Kind::material, words.name());
    if (keyword == "mtllib") return set(StateChange::Kind::library, words.name());
    if (keyword == "l") return note(WarningKind::line);
    if (keyword == "p") return note(WarningKind::point);
    if (keyword == "curv" || keyword == "surf") return note(WarningKind::free_form);
    if (!is_free_form_detail(keyword)) note(WarningKind::unknown);
}

void Parser::parse_position(Words words) {
    std::array<float, 7> values{};
    const std::size_t count = parse_numbers(words, values, 3);
    if (!all_finite(std::span(values).first(3))) {
        throw Failure({Code::bad_number, "the position in " + quote(line_.text) + " is not finite"});
    }
    piece_.positions.push_back({values[0], values[1], values[2]});
    // A lone fourth number is a weight, which only free-form geometry uses.
    if (count == 6 || count == 7) {
        const std::span color = std::span(values).subspan(3, count - 3);
        zero_unless_finite(color);
        piece_.add_color(color);
    } else if (count > 4) {
        note(WarningKind::extra_numbers);
    }
}

void Parser::parse_attribute(Pool pool, Words words) {
    std::array<float, 3> values{};
    if (parse_numbers(words, values, pool == uv_pool ? 1 : 3) > values.size()) note(WarningKind::extra_numbers);
    zero_unless_finite(std::span(values).first(pool == uv_pool ? 2 : 3));
    if (pool == uv_pool) {
        piece_.uvs.push_back({values[0], values[1]});
    } else {
        piece_.normals.push_back({values[0], values[1], values[2]});
    }
}

void Parser::parse_face(Words words) {
    corners_.clear();
    const std::string_view first = words.peek();
    std::string_view last;
    while (!words.peek().empty()) corners_.push_back(parse_corner(last = words.next()));
    if (!line_.ended && (corners_.size() < 3 || !same_form(first, last))) fail_cut_short();
    if (corners_.size() < 3) return note(WarningKind::short_face);
    piece_.add_face(corners_);
}

void Parser::parse_smoothing(Words words) {
    const std::string word = to_lower(words.next());
    if (word.empty() || word == "off" || word == "null") return set(StateChange::Kind::smoothing, {}, 0);
    if (word == "on") return set(StateChange::Kind::smoothing, {}, 1);
    const std::optional<std::int64_t> group = to_integer(word);
    if (!group) return note(WarningKind::unknown);
    // 3ds Max writes a 32-bit mask, signed or not.
    set(StateChange::Kind::smoothing, {}, static_cast<std::uint32_t>(*group));
}

// Each position has eight hexadecimal digits: a sculpting mask, red, green and blue.
void Parser::parse_polypaint(std::string_view digits) {
    for (; digits.size() >= 8; digits.remove_prefix(8)) {
        std::uint32_t packed = 0;
        if (std::from_chars(digits.data(), digits.data() + 8, packed, 16).ptr != digits.data() + 8) return;
        piece_.polypaint.push_back(glm::vec4(packed >> 16 & 255, packed >> 8 & 255, packed & 255, 255) / 255.0F);
    }
}

/// Parses a statement's numbers. Returns their count, which may be more than `values` holds.
std::size_t Parser::parse_numbers(Words words, std::span<float> values, std::size_t needed) {
    std::size_t count = 0;
    for (std::string_view word = words.next(); !word.empty(); word = words.next(), ++count) {
        const std::optional<float> value = to_float(word);
        if (!value) throw Failure(not_a_number(word));
        if (count < values.size()) values[count] = *value;
    }
    if (count >= needed) return count;
    if (!line_.ended) fail_cut_short();
    throw Failure({Code::syntax, quote(line_.text) + " lacks a coordinate"});
}

void Parser::zero_unless_finite(std::span<float> values) {
    if (all_finite(values)) return;
    std::fill(values.begin(), values.end(), 0.0F);
    note(WarningKind::not_finite);
}

Corner Parser::parse_corner(std::string_view word) {
    Corner corner{};
    std::string_view rest = word;
    for (const Pool pool : {position_pool, uv_pool, normal_pool}) {
        const std::string_view index = rest.substr(0, rest.find('/'));
        if (!index.empty()) corner[pool] = parse_reference(pool, index);
        rest.remove_prefix(std::min(index.size() + 1, rest.size()));
    }
    if (corner[position_pool] == 0 || !rest.empty()) {
        throw Failure({Code::syntax, quote(word) + " is not a corner", "write v, v/vt, v//vn or v/vt/vn"});
    }
    return corner;
}

Reference Parser::parse_reference(Pool pool, std::string_view word) {
    const std::optional<std::int64_t> index = to_integer(word);
    if (!index) throw Failure({Code::syntax, quote(word) + " is not an index"});
    const auto fail = [&](const std::string& cause) {
        throw Failure({Code::bad_index, std::string(pool_keywords[pool]) + " index " + std::to_string(*index) +
                                            " is out of range: " + cause});
    };
    if (pool != position_pool && (*index == 0 || (in_file_ != nullptr && (*in_file_)[pool] == 0))) {
        note(WarningKind::zero_index);
        return 0;
    }
    if (*index == 0) fail("indices count from 1");
    if (*index > max_pool_size || *index < -std::int64_t{max_pool_size}) fail("no file has that many");

    const auto steps = static_cast<std::uint32_t>(std::abs(*index));
    const std::size_t in_piece = piece_.pool_sizes()[pool];
    if (in_file_ != nullptr) {
        const std::size_t limit = *index > 0 ? (*in_file_)[pool] : (*before_)[pool] + in_piece;
        if (steps > limit) fail("the file has " + std::to_string(limit) + (*index > 0 ? "" : " before this line"));
    }
    return *index > 0 ? steps : relative_reference(in_piece, steps);
}

void Parser::set(StateChange::Kind kind, std::string_view name, std::uint32_t smoothing_group) {
    piece_.state_changes.push_back(
        {kind, piece_.face_count, piece_.line_count + 1, std::string(name), smoothing_group});
}

void Parser::note(WarningKind kind) {
    WarningCount& tally = piece_.warning_counts[static_cast<std::size_t>(kind)];
    if (tally.count++ > 0) return;
    tally.first_line = piece_.line_count + 1;
    tally.first_text = quote(line_.text);
}

void Parser::fail_cut_short() const {
    throw Failure({Code::damaged, "the file ends in the middle of " + quote(trim(line_.text)),
                   "it was cut short; copy or export it again"});
}

}  // namespace kiln::offline::obj
