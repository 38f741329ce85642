#include "common/line_shapes.hpp"

#include <algorithm>

namespace kiln::offline {
namespace {

using NumberKind = LinePlan::Kind;

bool is_ascii_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_all_digits(std::string_view text) {
    return std::all_of(text.begin(), text.end(), is_ascii_digit);
}

/// Returns false for an indented line, and for one with control characters other than tabs and its line end.
bool split_at_blanks(std::string_view line, std::vector<std::string_view>& words) {
    line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    words.clear();
    std::size_t start = 0;
    for (std::size_t i = 0; i <= line.size(); ++i) {
        const char c = i < line.size() ? line[i] : ' ';
        if (static_cast<unsigned char>(c) > ' ') continue;
        if (i == 0 || (c != ' ' && c != '\t')) return false;
        if (i > start) words.push_back(line.substr(start, i - start));
        start = i + 1;
    }
    return true;
}

bool suits_its_kind(const LinePlan::Number& number) {
    std::string_view text = number.text;
    if (number.kind != NumberKind::decimal && number.kind != NumberKind::unread)
        return !text.empty() && text.size() <= 8 && is_all_digits(text);
    if (text.starts_with('-')) text.remove_prefix(1);
    const std::string_view whole = text.substr(0, text.find('.'));
    return !whole.empty() && whole.size() <= 15 && is_all_digits(whole) &&
           is_all_digits(text.substr(std::min(whole.size() + 1, text.size())));
}

void set_natural(NumberGroup& group, std::size_t i, const LinePlan::Number& number) {
    const std::size_t size = number.text.size();
    for (std::size_t digit = 0; digit < size; ++digit)
        group.order[8 * i + 8 - size + digit] = static_cast<std::uint8_t>(8 * (i % 2) + digit);
    if (number.kind == NumberKind::positive) group.forbidden[i] = 0;
}

/// Reads the digits among the first 16 bytes. They are at most 15, so a double holds them exactly.
void set_decimal(NumberGroup& group, std::size_t i, std::string_view text) {
    constexpr double margin = 0x1p-50;  // More than the three roundings on the way to a bound can lose.
    double divisor = 1;
    if (text.starts_with('-')) {
        text.remove_prefix(1);
        ++group.offsets[i];
        divisor = -1;
    }
    const std::size_t point = text.find('.');
    std::size_t place = 32 * (i % 2) + 16 * (i / 2) + 16;
    for (std::size_t at = std::min<std::size_t>(text.size(), 16); at-- > 0;) {
        if (at != point) group.order[--place] = static_cast<std::uint8_t>(at);
        if (at > point) divisor *= 10;
    }
    group.low[i] = (1 - margin) / divisor;
    group.high[i] = (1 + margin) / divisor;
    group.cut[i] = text.size() > 16 ? 1 : 0;
}

void add_groups(std::string_view line, const LinePlan& plan, std::vector<NumberGroup>& groups) {
    constexpr std::size_t no_group = SIZE_MAX;
    std::array<std::size_t, LineRun::stream_count> open;
    open.fill(no_group);
    std::array<std::uint16_t, LineRun::stream_count> bytes{};
    const std::size_t first = groups.size();
    for (const LinePlan::Number& number : plan.numbers) {
        if (number.kind == NumberKind::unread || number.kind == NumberKind::literal) continue;
        if (open[number.stream] == no_group) {
            open[number.stream] = groups.size();
            NumberGroup& added = groups.emplace_back();
            added.order.fill(0x80);  // A shuffle makes these zero.
            added.forbidden.fill(UINT32_MAX);
            added.stream = static_cast<std::uint8_t>(number.stream);
            added.start = bytes[number.stream];
            added.is_decimal = number.kind == NumberKind::decimal;
        }
        NumberGroup& group = groups[open[number.stream]];
        const std::size_t i = group.bytes / sizeof(float);
        group.bytes += std::uint16_t{sizeof(float)};
        bytes[number.stream] += std::uint16_t{sizeof(float)};
        group.offsets[i] = static_cast<std::uint8_t>(number.text.data() - line.data());
        group.is_decimal ? set_decimal(group, i, number.text) : set_natural(group, i, number);
        if (i + 1 == group.offsets.size()) open[number.stream] = no_group;
    }
    for (NumberGroup& group : std::span(groups).subspan(first)) group.stride = bytes[group.stream];
}

LineShape shape_of(std::string_view line, const LinePlan& plan) {
    LineShape shape{.length = static_cast<std::uint32_t>(line.size()), .forms = plan.forms, .note = plan.note};
    shape.range.fill(UINT8_MAX);
    std::copy(line.begin(), line.end(), shape.lowest.begin());
    std::fill_n(shape.range.begin(), line.size(), std::uint8_t{0});
    for (const LinePlan::Number& number : plan.numbers) {
        if (number.kind == NumberKind::literal) continue;
        const auto start = static_cast<std::size_t>(number.text.data() - line.data());
        for (std::size_t i = start; i < start + number.text.size(); ++i) {
            if (!is_ascii_digit(line[i])) continue;
            shape.lowest[i] = '0';
            shape.range[i] = 9;
        }
    }
    return shape;
}

}  // namespace

void LineShapes::read(LineRun& run, const char* end) {
    constexpr std::size_t lines_worth_a_miss = 8;
    constexpr std::size_t longest_rest = 256;
    ShapeStop stop = read_known_shapes(table_, run, end);
    while (stop.reason == ShapeStop::Reason::unknown_shape && learn({run.next, stop.length}, stop.slot))
        stop = read_known_shapes(table_, run, end);
    lines_since_miss_ += run.lines;
    if (stop.reason == ShapeStop::Reason::run_ended) return;
    last_rest_ = lines_since_miss_ < lines_worth_a_miss ? std::min(2 * last_rest_ + 1, longest_rest) : 0;
    rest_ = last_rest_ + 1;  // The line that was missed, and those after it.
    lines_since_miss_ = 0;
}

bool LineShapes::learn(std::string_view line, std::size_t slot) {
    // A file may move on to other shapes, or have no end of them. Starting again only now and then suits both.
    if (table_.shapes.size() == ShapeTable::max_shapes) {
        left_while_full_ += last_rest_ + 1;
        if (left_while_full_ < 64 * ShapeTable::max_shapes) return false;
        table_ = {};
        left_while_full_ = 0;
        return false;
    }
    if (!split_at_blanks(line, words_)) return false;
    plan_.numbers.clear();
    plan_.forms = plan_.note = 0;
    planner_(words_, plan_);
    if (plan_.forms == 0 || !std::all_of(plan_.numbers.begin(), plan_.numbers.end(), suits_its_kind)) return false;

    LineShape& shape = table_.shapes.emplace_back(shape_of(line, plan_));
    shape.first_group = static_cast<std::uint32_t>(table_.groups.size());
    add_groups(line, plan_, table_.groups);
    shape.group_count = static_cast<std::uint32_t>(table_.groups.size()) - shape.first_group;
    table_.slots[slot] = static_cast<std::uint16_t>(table_.shapes.size());
    return true;
}

}  // namespace kiln::offline
