// Stream 0 takes the scalars, and each list has a stream after it. A line's note has a byte for each list's length.
#include "ply/shaped_records.hpp"

#include <charconv>

namespace kiln::offline::ply {
namespace {

constexpr std::size_t most_shaped_lists = 4;

bool takes_lists(Sink::Kind kind) {
    return kind == Sink::Kind::index_lists || kind == Sink::Kind::float_lists;
}

void plan_record(const Element& element, std::span<const Sink::Kind> kinds, std::span<const std::string_view> words,
                 LinePlan& plan) {
    std::size_t lists = 0;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        if (words.empty() || kinds[i] == Sink::Kind::doubles) return;
        std::uint32_t length = 1;
        if (element.properties[i].count_type) {
            std::from_chars(words[0].data(), words[0].data() + words[0].size(), length);
            plan.numbers.push_back({words[0], LinePlan::Kind::literal});
            words = words.subspan(1);
        }
        if (length > words.size()) return;
        if (takes_lists(kinds[i])) {
            if (lists == most_shaped_lists) return;
            plan.note |= length << (8 * lists++);
        }
        const auto kind = kinds[i] == Sink::Kind::unused        ? LinePlan::Kind::unread
                          : kinds[i] == Sink::Kind::index_lists ? LinePlan::Kind::natural
                                                                : LinePlan::Kind::decimal;
        for (const std::string_view word : words.first(length))
            plan.numbers.push_back({word, kind, takes_lists(kinds[i]) ? lists : 0});
        words = words.subspan(length);
    }
    plan.forms = words.empty() ? 1 : 0;
}

LineShapes::Planner planner_for(const Element& element, std::span<const Sink> sinks) {
    std::vector<Sink::Kind> kinds;
    for (const Sink& sink : sinks) kinds.push_back(sink.kind);
    return [&element, kinds](auto words, LinePlan& plan) { plan_record(element, kinds, words, plan); };
}

/// Calls visit(lists, stream) for each sink that takes lists.
template <class Visit>
void for_each_list(std::span<Sink> sinks, const Visit& visit) {
    std::size_t stream = 0;
    for (Sink& sink : sinks) {
        if (stream == most_shaped_lists) return;
        if (sink.kind == Sink::Kind::index_lists) visit(sink.index_lists, ++stream);
        if (sink.kind == Sink::Kind::float_lists) visit(sink.float_lists, ++stream);
    }
}

}  // namespace

ShapedRecords::ShapedRecords(const Element& element, std::span<const Sink> sinks)
    : shapes_(planner_for(element, sinks)) {
    for (const Sink& sink : sinks) column_count_ += sink.kind == Sink::Kind::floats ? 1 : 0;
}

std::size_t ShapedRecords::take(TextCursor& cursor, std::size_t first, std::size_t end, std::span<Sink> sinks) {
    if (!shapes_.worth_trying()) return 0;
    constexpr std::size_t most_numbers = longest_shaped_line / 2;
    const std::string_view text = cursor.rest();
    LineRun run(text.data());
    run.most = std::min(run.most, end - first);
    run.streams[0] = open_stream(columns_, std::min(column_count_, most_numbers));
    for_each_list(
        sinks, [&](auto& lists, std::size_t stream) { run.streams[stream] = open_stream(lists.values, most_numbers); });
    shapes_.read(run, text.data() + text.size());
    if (run.lines == 0) return 0;

    const float* from = columns_.data();
    for (const Sink& sink : sinks) {
        if (sink.kind != Sink::Kind::floats) continue;
        float* const to = sink.floats + first * sink.stride;
        for (std::size_t i = 0; i < run.lines; ++i) to[i * sink.stride] = from[i * column_count_];
        ++from;
    }
    for_each_list(sinks, [&](auto& lists, std::size_t stream) {
        close_stream(lists.values, run.streams[stream]);
        lists.sizes.resize(lists.sizes.size() + run.lines);
        std::transform(run.notes.data(), run.notes.data() + run.lines, lists.sizes.end() - run.lines,
                       [shift = 8 * (stream - 1)](std::uint32_t note) { return note >> shift & 255; });
    });
    cursor.skip(static_cast<std::size_t>(run.next - text.data()));
    return run.lines;
}

}  // namespace kiln::offline::ply
