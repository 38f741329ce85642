#include "obj/shaped_lines.hpp"

#include <bit>

namespace kiln::offline::obj {
namespace {

// A pool's number is also the stream of its values or indices.
constexpr std::size_t color_stream = pool_count;
constexpr std::size_t most_shaped_corners = 8;

// The positions of a run all have colours, or all lack them.
constexpr std::uint32_t plain_vertices = 1;
constexpr std::uint32_t colored_vertices = 2;
constexpr std::uint32_t any_vertices = plain_vertices | colored_vertices;

/// A bit for each pool that a corner indexes, and one for negative indices. The faces of a run have one form.
using CornerForm = std::uint32_t;
constexpr CornerForm counts_back = 1 << pool_count;

void plan_vertex(std::span<const std::string_view> line, LinePlan& plan) {
    const std::string_view keyword = line[0];
    if (std::find(pool_keywords.begin(), pool_keywords.end(), keyword) == pool_keywords.end()) return;
    const std::span words = line.subspan(1);
    const Pool pool = keyword == "v" ? position_pool : keyword == "vt" ? uv_pool : normal_pool;
    const bool colored = pool == position_pool && words.size() == 6;
    if (words.size() != 3 && !colored && (pool != uv_pool || words.size() != 2)) return;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto kind = pool == uv_pool && i == 2 ? LinePlan::Kind::unread : LinePlan::Kind::decimal;
        plan.numbers.push_back({words[i], kind, i < 3 ? std::size_t{pool} : color_stream});
    }
    plan.forms = pool != position_pool ? any_vertices : colored ? colored_vertices : plain_vertices;
}

/// Returns 0 for a corner that is faulty, or that mixes negative and positive indices.
CornerForm plan_corner(std::string_view word, LinePlan& plan) {
    const bool negative = word.starts_with('-');
    CornerForm form = negative ? counts_back : 0;
    for (const Pool pool : {position_pool, uv_pool, normal_pool}) {
        const std::string_view index = word.substr(0, word.find('/'));
        word.remove_prefix(std::min(index.size() + 1, word.size()));
        if (index.empty() && pool != position_pool) continue;
        if (index.starts_with('-') != negative) return 0;
        plan.numbers.push_back({index.substr(negative ? 1 : 0), LinePlan::Kind::positive, pool});
        form |= 1U << pool;
    }
    return word.empty() ? form : 0;
}

void plan_face(std::span<const std::string_view> line, LinePlan& plan) {
    const std::span corners = line.subspan(1);
    if (line[0] != "f" || corners.size() < 3 || corners.size() > most_shaped_corners) return;
    const CornerForm form = plan_corner(corners[0], plan);
    for (const std::string_view corner : corners.subspan(1)) {
        if (form == 0 || plan_corner(corner, plan) != form) return;
    }
    plan.forms = 1U << form;
    plan.note = static_cast<std::uint32_t>(corners.size());
}

void add_shaped_faces(const LineRun& run, Piece& piece) {
    const auto form = static_cast<CornerForm>(std::countr_zero(run.forms));
    const std::size_t first = piece.corner_count();
    for (std::size_t pool = 0; pool < pool_count; ++pool) {
        Buffer<Reference>& references = piece.references[pool];
        const std::size_t gap = first - references.size();
        const std::span added = close_stream(references, run.streams[pool]);
        if ((form & counts_back) != 0) {
            const std::size_t pool_size = piece.pool_sizes()[pool];
            for (Reference& reference : added) reference = relative_reference(pool_size, reference);
        }
        if (gap == 0 || added.empty()) continue;
        references.resize(first + added.size());
        Reference* const start = references.data() + first - gap;
        std::copy_backward(start, start + added.size(), references.end());
        std::fill_n(start, gap, Reference{0});
    }
    if (piece.corner_count() - first == 3 * run.lines) {
        piece.face_count += run.lines;
    } else {
        piece.add_face_sizes({run.notes.data(), run.lines});
    }
}

}  // namespace

ShapedLines::ShapedLines() : vertices_(plan_vertex), faces_(plan_face) {}

bool ShapedLines::take_vertices(const char*& text, const char* end, Piece& piece) {
    std::array<glm::vec3, LineRun::max_lines + LineRun::overrun> colors;
    LineRun run(text);
    run.streams[position_pool] = open_stream(piece.positions, 1);
    run.streams[uv_pool] = open_stream(piece.uvs, 1);
    run.streams[normal_pool] = open_stream(piece.normals, 1);
    run.streams[color_stream] = colors.data();
    vertices_.read(run, end);
    close_stream(piece.positions, run.streams[position_pool]);
    close_stream(piece.uvs, run.streams[uv_pool]);
    close_stream(piece.normals, run.streams[normal_pool]);
    piece.add_colors({colors.data(), static_cast<glm::vec3*>(run.streams[color_stream])});
    piece.line_count += run.lines;
    text = run.next;
    return run.lines > 0;
}

bool ShapedLines::take_faces(const char*& text, const char* end, Piece& piece) {
    LineRun run(text);
    for (std::size_t pool = 0; pool < pool_count; ++pool)
        run.streams[pool] = open_stream(piece.references[pool], most_shaped_corners);
    faces_.read(run, end);
    if (run.lines == 0) return false;
    add_shaped_faces(run, piece);
    piece.line_count += run.lines;
    text = run.next;
    return true;
}

}  // namespace kiln::offline::obj
