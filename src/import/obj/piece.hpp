// The parsed content of one piece of an OBJ file. Pieces are parsed independently.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scene/mesh.hpp"

namespace kiln::offline::obj {

/// The vertex lists that a corner indexes, in the order of v/vt/vn.
enum Pool : std::uint8_t { position_pool, uv_pool, normal_pool, pool_count };

inline constexpr std::array<std::string_view, pool_count> pool_keywords{"v", "vt", "vn"};

using PoolSizes = std::array<std::size_t, pool_count>;

/// A corner's index as a piece stores it: 0 for none, a positive index as written, and for a negative one
/// `relative_origin` plus its element's place counted from the piece's first element.
using Reference = std::uint32_t;
inline constexpr std::uint32_t max_pool_size = std::uint32_t{1} << 30;
inline constexpr Reference relative_origin = 3 * max_pool_size;

using Corner = std::array<Reference, pool_count>;

/// Encodes the index -`steps`, down to -max_pool_size, when the piece has `pool_size` elements so far.
constexpr Reference relative_reference(std::size_t pool_size, std::uint32_t steps) {
    return relative_origin + static_cast<std::uint32_t>(pool_size) - steps;
}

/// A statement that applies to the faces after it.
struct StateChange {
    enum class Kind : std::uint8_t { object, group, material, smoothing, library };
    Kind kind;
    std::size_t face;
    std::uint64_t line;
    std::string name = {};
    std::uint32_t smoothing_group = 0;
};

/// The kinds of content that the reader skips or repairs. Each kind gives one counted warning.
enum class WarningKind : std::uint8_t {
    line,
    point,
    free_form,
    short_face,
    unknown,
    extra_numbers,
    not_finite,
    zero_index,
    count
};

struct WarningCount {
    std::size_t count = 0;
    std::uint64_t first_line = 0;
    std::string first_text;
};

/// Stands for a colour component that the file does not give.
inline constexpr float no_color = -1;

/// The vertices, faces and state changes of one piece. Lines and faces count from the piece's start.
struct Piece {
    Buffer<glm::vec3> positions;
    Buffer<glm::vec2> uvs;
    Buffer<glm::vec3> normals;
    Buffer<glm::vec4> colors;     ///< For each position, up to the last that has one.
    Buffer<glm::vec4> polypaint;  ///< ZBrush's colours, which come apart from their positions.

    /// One reference for each corner. The UV and normal lists stop after the last face that has any.
    std::array<Buffer<Reference>, pool_count> references;
    Buffer<std::uint32_t> face_sizes;  ///< May stop where only triangles follow.
    std::size_t face_count = 0;

    std::vector<StateChange> state_changes;
    std::array<WarningCount, static_cast<std::size_t>(WarningKind::count)> warning_counts;
    std::uint64_t line_count = 0;

    PoolSizes pool_sizes() const { return {positions.size(), uvs.size(), normals.size()}; }
    std::size_t corner_count() const { return references[position_pool].size(); }

    /// Whether such a face can be appended as it is, with no list to pad first.
    bool can_append(bool has_uvs, bool has_normals, std::size_t corners) const {
        return (!has_uvs || references[uv_pool].size() == corner_count()) &&
               (!has_normals || references[normal_pool].size() == corner_count()) &&
               (corners == 3 || face_sizes.size() == face_count);
    }

    /// Gives the last position a colour: RGB or RGBA.
    void add_color(std::span<const float> components);
    /// Gives the last positions an RGB colour each.
    void add_colors(std::span<const glm::vec3> rgb);
    void add_face(std::span<const Corner> corners);
    /// Counts faces whose references have been added.
    void add_face_sizes(std::span<const std::uint32_t> sizes);

    /// Moves the content into a piece whose buffers fit exactly. This piece is left empty, but keeps its capacity.
    Piece take();
};

/// The counts of elements, corners, faces and lines before a piece.
struct Totals {
    PoolSizes pools{};
    std::size_t corners = 0;
    std::size_t faces = 0;
    std::uint64_t lines = 0;
};

}  // namespace kiln::offline::obj
