#include "obj/shaped_lines.hpp"

#include <bit>

namespace kiln::offline::obj {
namespace {

// A pool's number is also the stream of its values.
constexpr std::size_t color_stream = pool_count;
constexpr std::size_t first_index_stream = color_stream + 1;
constexpr std::size_t most_shaped_corners = 8;

// A run has vertices, whose positions all have colours or all lack them; or faces, whose corners have one form.
constexpr std::uint32_t plain_vertices = 1;
constexpr std::uint32_t colored_vertices = 2;
constexpr std::uint32_t any_vertices = plain_vertices | colored_vertices;

/// A bit for each pool that a corner indexes, and one for negative indices.
using CornerForm = std::uint32_t;
constexpr CornerForm counts_back = 1 << pool_count;

constexpr std::uint32_t faces_with(CornerForm form) {
    return 4U << form;
}

void plan_vertex(std::string_view keyword, std::span<const std::string_view> words, LinePlan& plan) {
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
        plan.numbers.push_back({index.substr(negative ? 1 : 0), LinePlan::Kind::positive, first_index_stream + pool});
        form |= 1U << pool;
    }
    return word.empty() ? form : 0;
}

void plan_face(std::span<const std::string_view> corners, LinePlan& plan) {
    if (corners.size() < 3 || corners.size() > most_shaped_corners) return;
    const CornerForm form = plan_corner(corners[0], plan);
    for (const std::string_view corner : corners.subspan(1)) {
        if (form == 0 || plan_corner(corner, plan) != form) return;
    }
    plan.forms = faces_with(form);
    plan.note = static_cast<std::uint32_t>(corners.size());
}

void plan_line(std::span<const std::string_view> words, LinePlan& plan) {
    if (words[0] == "f") plan_face(words.subspan(1), plan);
    if (words[0] == "v" || words[0] == "vt" || words[0] == "vn") plan_vertex(words[0], words.subspan(1), plan);
}

void add_shaped_faces(const LineRun& run, Piece& piece) {
    const auto form = static_cast<CornerForm>(std::countr_zero(run.forms / faces_with(0)));
    const std::size_t first = piece.corner_count();
    for (std::size_t pool = 0; pool < pool_count; ++pool) {
        Buffer<Reference>& references = piece.references[pool];
        const std::size_t gap = first - references.size();
        const std::span added = close_stream(references, run.streams[first_index_stream + pool]);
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

ShapedLines::ShapedLines() : shapes_(plan_line) {}

bool ShapedLines::take_run(const char*& text, const char* end, Piece& piece) {
    std::array<glm::vec3, LineRun::max_lines + LineRun::overrun> colors;
    LineRun run(text);
    run.streams[position_pool] = open_stream(piece.positions, 1);
    run.streams[uv_pool] = open_stream(piece.uvs, 1);
    run.streams[normal_pool] = open_stream(piece.normals, 1);
    run.streams[color_stream] = colors.data();
    for (std::size_t pool = 0; pool < pool_count; ++pool)
        run.streams[first_index_stream + pool] = open_stream(piece.references[pool], most_shaped_corners);
    shapes_.read(run, end);
    if (run.lines == 0) return false;

    if ((run.forms & any_vertices) != 0) {
        close_stream(piece.positions, run.streams[position_pool]);
        close_stream(piece.uvs, run.streams[uv_pool]);
        close_stream(piece.normals, run.streams[normal_pool]);
        piece.add_colors({colors.data(), static_cast<glm::vec3*>(run.streams[color_stream])});
    } else {
        add_shaped_faces(run, piece);
    }
    piece.line_count += run.lines;
    text = run.next;
    return true;
}

}  // namespace kiln::offline::obj
