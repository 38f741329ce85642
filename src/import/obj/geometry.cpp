#include "obj/geometry.hpp"

#include <atomic>
#include <glm/common.hpp>

#include "base/parallel.hpp"
#include "scene/srgb.hpp"

namespace kiln::offline::obj {
namespace {

/// Returns the end of the moved elements.
template <class T>
T* move_to(Buffer<T>& part, T* to) {
    const Buffer<T> moved = std::move(part);
    return std::copy(moved.begin(), moved.end(), to);
}

/// Returns the values that mean full colour and full alpha. Some scanners write whole numbers up to 255 instead of
/// fractions.
glm::vec4 color_range(const Buffer<glm::vec4>& colors) {
    std::atomic<bool> fractions = false, bright = false, opaque = false;
    parallel_blocks(colors.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        glm::vec4 largest(0);
        for (std::size_t i = begin; i < end && !fractions; ++i) {
            if (colors[i] != glm::floor(colors[i])) fractions = true;
            largest = glm::max(largest, colors[i]);
        }
        if (std::max({largest.r, largest.g, largest.b}) > 1) bright = true;
        if (largest.a > 1) opaque = true;
    });
    if (fractions) return glm::vec4(1);
    return {glm::vec3(bright || opaque ? 255 : 1), opaque ? 255 : 1};
}

void scale_colors(Buffer<glm::vec4>& colors) {
    parallel_for(colors.size(), [first = colors.data(), range = color_range(colors)](std::size_t i) {
        const glm::vec4 scaled = first[i] / range;
        for (int c = 0; c < 4; ++c) first[i][c] = scaled[c] < 0 ? 1 : scaled[c];  // Only no_color is negative.
    });
}

Buffer<glm::vec4> join_polypaint(const ParsedFile& file, Warnings& warnings) {
    Buffer<glm::vec4> colors;
    for (const Piece& piece : file.pieces) colors.append(piece.polypaint);
    const std::size_t positions = file.totals().pools[position_pool];
    if (colors.empty() || colors.size() == positions) return colors;
    warnings.add({Code::skipped, "skipped the #MRGB colours: there are " + std::to_string(colors.size()) + " for " +
                                     std::to_string(positions) + " positions"});
    return {};
}

}  // namespace

void Geometry::make_room(ParsedFile& file, std::size_t placed, const Totals& rest) {
    const Totals& before = file.before[placed];
    const Totals& totals = file.totals();
    positions_.grow(totals.pools[position_pool], rest.pools[position_pool]);
    uvs_.grow(totals.pools[uv_pool], rest.pools[uv_pool]);
    normals_.grow(totals.pools[normal_pool], rest.pools[normal_pool]);
    for (CornerIndices& indices : indices_) indices.make_room(file, placed, rest, indices_[position_pool]);

    const std::span wave(file.pieces.data() + placed, file.before.size() - 1 - placed);
    if (!colors_.empty() || std::any_of(wave.begin(), wave.end(), [](const Piece& p) { return !p.colors.empty(); })) {
        const std::size_t uncolored = before.pools[position_pool];
        colors_.grow(uncolored, positions_.size() - uncolored + rest.pools[position_pool], glm::vec4(no_color));
        colors_.grow(positions_.size(), rest.pools[position_pool]);
    }
    if (totals.corners != 3 * totals.faces) {
        const std::size_t triangles = face_starts_.empty() ? before.faces : 0;
        face_starts_.grow(totals.faces + 1, rest.faces);
        parallel_for(triangles, [&](std::size_t face) { face_starts_[face] = static_cast<std::uint32_t>(3 * face); });
        face_starts_.back() = static_cast<std::uint32_t>(totals.corners);
    }
}

void Geometry::place(ParsedFile& file, std::size_t piece) {
    Piece& content = file.pieces[piece];
    const Totals& before = file.before[piece];
    move_to(content.positions, positions_.data() + before.pools[position_pool]);
    move_to(content.uvs, uvs_.data() + before.pools[uv_pool]);
    move_to(content.normals, normals_.data() + before.pools[normal_pool]);
    if (!colors_.empty()) {
        std::fill(move_to(content.colors, colors_.data() + before.pools[position_pool]),
                  colors_.data() + file.before[piece + 1].pools[position_pool], glm::vec4(no_color));
    }
    for (CornerIndices& indices : indices_) indices.place(file, piece, indices_[position_pool]);

    const Buffer<std::uint32_t> sizes = std::move(content.face_sizes);
    if (face_starts_.empty()) return;
    auto start = static_cast<std::uint32_t>(before.corners);
    for (std::size_t face = 0; face < content.face_count; ++face) {
        face_starts_[before.faces + face] = start;
        start += face < sizes.size() ? sizes[face] : 3;
    }
}

/// Some exporters write v/vt/vn whatever they left out of the file.
void Geometry::drop_references_to_nothing(const ParsedFile& file, Warnings& warnings) {
    std::size_t count = 0;
    for (const Pool pool : {uv_pool, normal_pool}) {
        if (file.totals().pools[pool] == 0) count += indices_[pool].drop();
    }
    if (count == 0) return;
    warnings.add({.code = Code::bad_index,
                  .message = "ignored an index to UVs or normals, of which the file has none",
                  .hint = "export it again with them, if it should have them",
                  .count = count});
}

RawMesh Geometry::finish(const ParsedFile& file, const TextInput& text, Warnings& warnings) {
    RawMesh mesh;
    Buffer<glm::vec4> colors = std::move(colors_);
    scale_colors(colors);
    if (colors.empty()) colors = join_polypaint(file, warnings);
    decode_srgb(colors);
    if (!colors.empty()) mesh.color_sets.push_back({.values = std::move(colors)});

    drop_references_to_nothing(file, warnings);
    for (std::size_t piece = 0; piece < file.pieces.size(); ++piece) {
        for (const CornerIndices& indices : indices_) {
            if (indices.is_out_of_range(file, piece)) fail_at_bad_index(text, file, piece);
        }
    }
    mesh.positions = std::move(positions_);
    mesh.corners = indices_[position_pool].take_corners();
    mesh.face_starts = std::move(face_starts_);
    mesh.normals = indices_[normal_pool].take_attribute<glm::vec3>(std::move(normals_), file);
    Attribute<glm::vec2> uv_set = indices_[uv_pool].take_attribute<glm::vec2>(std::move(uvs_), file);
    if (!uv_set.empty()) mesh.uv_sets.push_back(std::move(uv_set));
    return mesh;
}

}  // namespace kiln::offline::obj
