#include "obj/parsed_file.hpp"

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "common/workspaces.hpp"
#include "obj/cuts.hpp"
#include "obj/fast_lines.hpp"
#include "obj/geometry.hpp"
#include "obj/numbers.hpp"
#include "obj/parser.hpp"

namespace kiln::offline::obj {
namespace {

/// Starts reading at a hash block's start, so that no block lies across two reads and must be read a third time.
std::string_view read_piece(const TextInput& text, const ParsedFile& file, std::size_t piece, Buffer<char>& buffer) {
    const std::size_t lead = file.offsets[piece] % hash_block_size;
    const std::size_t size = file.offsets[piece + 1] - file.offsets[piece];
    buffer.clear();
    buffer.resize(lead + size + scan_padding);
    text.read(file.offsets[piece] - lead, {buffer.data(), lead + size});
    std::fill_n(buffer.data() + lead + size, scan_padding, '\0');
    return {buffer.data() + lead, size};
}

struct Workspace {
    Buffer<char> text;
    Piece piece;
    ShapedLines shaped;
};

/// A piece's failure, until the lines before the piece have been counted.
struct PieceFailure {
    Diagnostic diagnostic;
    std::size_t piece;
    std::uint64_t lines_before;
};

[[noreturn]] void fail_at_line(Diagnostic diagnostic, std::uint64_t lines_before) {
    diagnostic.place = Place::line(lines_before + 1);
    throw Failure(std::move(diagnostic));
}

[[noreturn]] void fail_changed() {
    throw Failure({Code::unreadable, "the file changed while it was being read", "try again"});
}

void parse_piece(const TextInput& text, ParsedFile& file, std::size_t i, Workspace& workspace) {
    Piece& piece = workspace.piece;
    std::string_view lines = read_piece(text, file, i, workspace.text);
    try {
        Parser parser(piece);
        while (take_ordinary_lines(lines, workspace.shaped, piece)) parser.parse_line(lines);
    } catch (const Failure& failure) {
        throw PieceFailure{failure.diagnostic(), i, piece.line_count};
    }
    file.pieces[i] = piece.take();
}

/// Extends file.before over the pieces up to `end`.
void add_up(ParsedFile& file, std::size_t end) {
    Totals sum = file.totals();
    for (std::size_t i = file.before.size() - 1; i < end; ++i) {
        const Piece& piece = file.pieces[i];
        for (std::size_t pool = 0; pool < pool_count; ++pool) sum.pools[pool] += piece.pool_sizes()[pool];
        sum.corners += piece.corner_count();
        sum.faces += piece.face_count;
        sum.lines += piece.line_count;
        file.before.push_back(sum);
    }
    if (std::max(sum.corners, *std::max_element(sum.pools.begin(), sum.pools.end())) >= max_pool_size) {
        throw Failure({Code::too_large, "the file has over a billion vertices or corners", "split it"});
    }
}

/// A piece's place in the mesh is known once all earlier pieces are parsed. So each task moves a piece of the last wave
/// into the mesh, and parses one of this wave into the memory which that has freed.
void parse_in_waves(const TextInput& text, ParsedFile& file, Geometry& geometry) {
    const std::size_t count = file.pieces.size();
    // Enough to keep many cores busy between two waits, and few enough to add little to the mesh's memory.
    const std::size_t pieces_in_a_wave = std::clamp<std::size_t>(count / 8, 16, 64);
    const std::size_t first_wave = std::min(count, pieces_in_a_wave);
    const std::vector<Totals> rest = estimate_rest(text, std::span(file.offsets).subspan(first_wave));
    Workspaces<Workspace> workspaces;
    for (std::size_t placed = 0, parsed = 0; placed < count;) {
        const std::size_t end = std::min(count, parsed + pieces_in_a_wave);
        parallel_tasks(std::max(parsed - placed, end - parsed), [&](std::size_t i) {
            if (placed + i < parsed) geometry.place(file, placed + i);
            if (parsed + i < end) workspaces.lend([&](Workspace& own) { parse_piece(text, file, parsed + i, own); });
        });
        placed = std::exchange(parsed, end);
        add_up(file, parsed);
        geometry.make_room(file, placed, rest[parsed - first_wave]);
    }
}

Code code_of(WarningKind kind) {
    if (kind == WarningKind::zero_index) return Code::bad_index;
    return kind == WarningKind::not_finite ? Code::bad_number : Code::skipped;
}

void report_warnings(const ParsedFile& file, Warnings& warnings) {
    constexpr std::array messages{"skipped a line element",
                                  "skipped a point element",
                                  "skipped a free-form curve or surface",
                                  "skipped a face with fewer than three corners",
                                  "skipped an unknown statement",
                                  "skipped extra numbers after a vertex",
                                  "replaced a normal, UV or colour that is not finite with zero",
                                  "took a UV or normal index of 0 to mean none"};
    static_assert(messages.size() == static_cast<std::size_t>(WarningKind::count));
    for (std::size_t kind = 0; kind < messages.size(); ++kind) {
        for (std::size_t i = 0; i < file.pieces.size(); ++i) {
            const WarningCount& tally = file.pieces[i].warning_counts[kind];
            if (tally.count == 0) continue;
            warnings.add({.code = code_of(static_cast<WarningKind>(kind)),
                          .message = messages[kind],
                          .hint = "the first is " + tally.first_text,
                          .place = Place::line(file.before[i].lines + tally.first_line),
                          .count = tally.count});
        }
    }
}

}  // namespace

ParsedFile parse_file(const TextInput& text, std::size_t piece_size, Geometry& geometry, Warnings& warnings) {
    ParsedFile file{.offsets = cut_into_pieces(text, piece_size), .before = {Totals()}};
    file.pieces.resize(file.offsets.size() - 1);
    try {
        parse_in_waves(text, file, geometry);
    } catch (const PieceFailure& failure) {
        std::uint64_t lines = failure.lines_before;
        for (std::size_t i = 0; i < failure.piece; ++i) lines += file.pieces[i].line_count;
        fail_at_line(failure.diagnostic, lines);
    }
    report_warnings(file, warnings);
    return file;
}

Buffer<glm::dvec3> read_precise_positions(const TextInput& text, const ParsedFile& file) {
    Buffer<glm::dvec3> positions(file.totals().pools[position_pool]);
    parallel_tasks(file.pieces.size(), [&](std::size_t i) {
        std::size_t next = file.before[i].pools[position_pool];
        const std::size_t end = file.before[i + 1].pools[position_pool];
        if (next == end) return;
        Buffer<char> buffer;
        std::string joined;
        for (std::string_view lines = read_piece(text, file, i, buffer); next < end;) {
            if (lines.empty()) fail_changed();
            Words words(take_line(lines, joined).text);
            if (const std::string_view keyword = words.next(); keyword != "v" && keyword != "V") continue;
            for (int axis = 0; axis < 3; ++axis) {
                const std::optional<double> value = to_double(words.next());
                if (!value) fail_changed();
                positions[next][axis] = *value;
            }
            ++next;
        }
    });
    return positions;
}

void fail_at_bad_index(const TextInput& text, const ParsedFile& file, std::size_t piece) {
    Workspace workspace;
    std::string_view lines = read_piece(text, file, piece, workspace.text);
    Parser parser(workspace.piece, file.before[piece].pools, file.totals().pools);
    try {
        while (!lines.empty()) parser.parse_line(lines);
    } catch (const Failure& failure) {
        fail_at_line(failure.diagnostic(), file.before[piece].lines + workspace.piece.line_count);
    }
    fail_changed();
}

}  // namespace kiln::offline::obj
