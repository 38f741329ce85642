// A record is nearly always one line. Counting the lines of each piece of the text then tells which records the piece
// holds, so that all pieces can be parsed at once. A file that breaks its lines elsewhere is walked word by word first.
#include <cmath>
#include <functional>
#include <limits>

#include "base/parallel.hpp"
#include "ply/shaped_records.hpp"

namespace kiln::offline::ply {
namespace {

constexpr std::size_t text_piece_size = std::size_t{256} << 10;

/// Whole lines of the text.
struct Piece {
    std::size_t begin;
    std::size_t end;
    std::size_t records = 0;  ///< The lines that are neither blank nor comments.
};

/// Counts the lines if each starts with a number, in a loop that vectorises. The piece must end in a line feed.
std::optional<std::size_t> count_plain_lines(std::string_view lines) {
    if (!lines.ends_with('\n') || !TextCursor::starts_number(lines[0])) return std::nullopt;
    constexpr std::size_t step = 240;  // So that a byte holds the count.
    std::size_t count = 1;
    std::uint8_t others = 0;
    for (std::size_t first = 0; first + 1 < lines.size(); first += step) {
        const char* const text = lines.data() + first;
        std::uint8_t feeds = 0;
        for (std::size_t i = 0, size = std::min(step, lines.size() - 1 - first); i < size; ++i) {
            const auto is_feed = static_cast<std::uint8_t>(text[i] == '\n');
            const auto is_return = static_cast<std::uint8_t>(text[i] == '\r');
            feeds = static_cast<std::uint8_t>(feeds + is_feed);
            others |=
                static_cast<std::uint8_t>(is_feed & static_cast<std::uint8_t>(!TextCursor::starts_number(text[i + 1])));
            others |= static_cast<std::uint8_t>(is_return & static_cast<std::uint8_t>(text[i + 1] != '\n'));
        }
        count += feeds;
    }
    return others == 0 ? std::optional(count) : std::nullopt;
}

std::vector<Piece> cut_into_pieces(std::string_view text, std::size_t offset) {
    std::vector<Piece> pieces;
    while (offset < text.size()) {
        std::size_t end = std::min(text.find_first_of("\r\n", offset + text_piece_size), text.size() - 1) + 1;
        if (text.substr(end, 1) == "\n") ++end;
        pieces.push_back({std::exchange(offset, end), end});
    }
    parallel_tasks(pieces.size(), [&](std::size_t i) {
        Piece& piece = pieces[i];
        if (const auto count = count_plain_lines(text.substr(piece.begin, piece.end - piece.begin))) {
            piece.records = *count;
            return;
        }
        // The cursor stops at the piece's end, so that a long run of blank lines is not walked for each piece.
        TextCursor cursor(text.substr(0, piece.end), piece.begin, false);
        for (; cursor.find_word(); cursor.skip_line()) ++piece.records;
    });
    return pieces;
}

/// One for each property, because a scanner expects each number to be as long as its last.
struct Scanners {
    DecimalScanner decimals;
    DigitScanner indices;
    DigitScanner lengths;
};

void decode_list(TextCursor& cursor, const Property& property, Scanners& scanners, Sink& sink) {
    const std::uint32_t length = cursor.take_length(property, scanners.lengths);
    if (sink.kind == Sink::Kind::index_lists) sink.index_lists.sizes.push_back(length);
    if (sink.kind == Sink::Kind::float_lists) sink.float_lists.sizes.push_back(length);
    for (std::uint32_t i = 0; i < length; ++i) {
        cursor.find_value(property);
        if (sink.kind == Sink::Kind::index_lists) {
            sink.index_lists.values.push_back(cursor.take_index(scanners.indices));
        } else if (sink.kind == Sink::Kind::float_lists) {
            sink.float_lists.values.push_back(cursor.take_float(scanners.decimals));
        } else {
            cursor.take_word();
        }
    }
}

class TextBody final : public Body {
public:
    TextBody(const Header& header, const TextInput& input, Warnings& warnings) : Body(header, input) {
        const std::vector<Piece> pieces = cut_into_pieces(bytes(), header.size);
        std::size_t lines = 0, records = 0;
        for (const Piece& piece : pieces) lines += piece.records;
        for (const Element& element : header.elements) records += element.has_data() ? element.count : 0;
        if (lines != records) flow_ = split_by_words(header);
        if (!flow_) split_by_lines(header, pieces);
        if (flow_ || lines == records) {
            check_last_record(header);
            return;
        }
        warnings.add({.code = Code::skipped,
                      .message = "skipped a line after the last element",
                      .hint = "if a part is missing, a count in the header is too low",
                      .place = place_at(end_of_last_block(header)),
                      .count = lines - records});
    }

private:
    Decoded decode(const Element& element, const Block& block, std::span<Sink> sinks) const override {
        return decode_lines(element, block, sinks, nullptr);
    }

    Decoder make_decoder(const Element& element, std::span<const Sink> kinds) const override {
        if (flow_) return Body::make_decoder(element, kinds);
        return [this, &element, shaped = std::make_shared<ShapedRecords>(element, kinds)](const Block& block,
                                                                                          std::span<Sink> sinks) {
            return decode_lines(element, block, sinks, shaped.get());
        };
    }

    Decoded decode_lines(const Element& element, const Block& block, std::span<Sink> sinks,
                         ShapedRecords* shaped) const {
        Decoded result;
        TextCursor cursor(bytes(), block.offset, flow_);
        std::vector<Scanners> scanners(sinks.size());
        for (std::size_t record = 0; record < block.count;) {
            cursor.find_word();
            if (const std::size_t taken = shaped ? shaped->take(cursor, record, block.count, sinks) : 0) {
                record += taken;
                continue;
            }
            const std::size_t start = cursor.offset();
            for (std::size_t i = 0; i < sinks.size(); ++i) {
                const Property& property = element.properties[i];
                Sink& sink = sinks[i];
                cursor.find_value(property);
                if (sink.kind == Sink::Kind::floats) {
                    sink.floats[record * sink.stride] =
                        is_real(property.type) ? cursor.take_float(scanners[i].decimals) : cursor.take_integer();
                } else if (property.count_type) {
                    decode_list(cursor, property, scanners[i], sink);
                } else if (sink.kind == Sink::Kind::doubles) {
                    sink.doubles[record * sink.stride] = cursor.take_double();
                } else {
                    cursor.take_word();
                }
            }
            if (cursor.finish_record() && result.long_lines++ == 0) result.first_long_line = start;
            ++record;
        }
        result.end = cursor.offset();
        return result;
    }

    Place place_at(std::size_t offset) const override {
        TextCursor cursor(bytes(), offset, flow_);
        cursor.find_word();
        return line_at(bytes(), cursor.offset());
    }

    void split_by_lines(const Header& header, std::span<const Piece> pieces) {
        std::size_t offset = header.size;
        std::size_t left = 0;  // In the piece that `offset` is in.
        for (const Element& element : header.elements) {
            blocks_of(element).clear();
            for (std::size_t first = 0; element.has_data() && first < element.count;) {
                for (; left == 0; pieces = pieces.subspan(1)) {
                    if (pieces.empty()) {
                        fail_cut_short(fmt::format("after {} of the {} records of element {}", first, element.count,
                                                   in_quotes(element.name)),
                                       line_at(bytes(), bytes().size()));
                    }
                    offset = pieces.front().begin;
                    left = pieces.front().records;
                }
                const std::size_t count = std::min(left, element.count - first);
                blocks_of(element).push_back({offset, first, count});
                first += count;
                left -= count;
                if (left == 0) continue;
                TextCursor cursor(bytes(), offset, false);
                for (std::size_t i = 0; i < count && cursor.find_word(); ++i) cursor.skip_line();
                offset = cursor.offset();
            }
        }
    }

    /// Returns whether the words, whatever their lines, make exactly the header's records.
    bool split_by_words(const Header& header) {
        TextCursor cursor(bytes(), header.size, true);
        for (const Element& element : header.elements) {
            for (std::size_t record = 0; element.has_data() && record < element.count; ++record) {
                if (record % records_in_block == 0) {
                    blocks_of(element).push_back(
                        {cursor.offset(), record, std::min(records_in_block, element.count - record)});
                }
                if (!skip_record(element, cursor)) return false;
            }
        }
        return !cursor.find_word();
    }

    static bool skip_record(const Element& element, TextCursor& cursor) {
        for (const Property& property : element.properties) {
            if (!cursor.find_word()) return false;
            const std::string_view word = cursor.take_word();
            if (!property.count_type) continue;
            for (std::uint32_t left = to_index(to_double(word).value_or(-1)); left > 0; --left) {
                if (!cursor.find_word()) return false;
                cursor.take_word();
            }
        }
        return true;
    }

    static const Element& last_element(const Header& header) {
        return *std::find_if(header.elements.rbegin(), header.elements.rend(), std::mem_fn(&Element::has_data));
    }

    std::size_t end_of_last_block(const Header& header) {
        const Element& element = last_element(header);
        std::vector<Sink> sinks(element.properties.size());
        return decode(element, blocks_of(element).back(), sinks).end;
    }

    /// Counting lines proves all records but the last. A file that stops in the last number leaves no sign of that but
    /// the missing line end, which whole files also lack at times. Such a file passes if no digit could follow.
    void check_last_record(const Header& header) {
        const std::string_view text = bytes();
        if (end_of_last_block(header) < text.size() || is_white(text.back())) return;
        const auto start = std::find_if(text.rbegin(), text.rend(), is_white).base();
        const std::optional<double> number = to_double({start, text.end()});
        const Element& element = last_element(header);
        const Property& property = element.properties.back();
        const Element* const vertices = header.find("vertex");
        const bool is_index = vertices && &property == element.index_list();
        const double largest =
            is_index ? static_cast<double>(vertices->count - 1) : with_type(property.type, []<class T>(T) {
                return static_cast<double>(std::numeric_limits<T>::max());
            });
        if (number && !is_real(property.type) &&
            (*number == 0 || std::abs(*number) * 10 > largest || (is_index && *number < 0)))
            return;
        throw Failure({Code::damaged, "the file ends without a line end, perhaps in the middle of a number",
                       "if it was cut short, copy or export it again; otherwise add a line end",
                       line_at(text, text.size())});
    }

    bool flow_ = false;
};

}  // namespace

std::unique_ptr<Body> open_text_body(const Header& header, const TextInput& input, Warnings& warnings) {
    return std::make_unique<TextBody>(header, input, warnings);
}

}  // namespace kiln::offline::ply
