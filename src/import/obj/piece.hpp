// What one stretch of an OBJ file says, before anything is known of the others.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "scene/mesh.hpp"

namespace kiln::offline::obj {

/// The lists that a corner indexes, in the order in which it does.
enum Pool : std::uint8_t { position_pool, uv_pool, normal_pool, pool_count };

using PoolSizes = std::array<std::size_t, pool_count>;

/// A corner's index as a piece stores it: 0 for none, a positive index as written, and for a negative one
/// `relative_origin` plus its element's place counted from the piece's first element.
using Reference = std::uint32_t;
inline constexpr std::uint32_t largest_pool = std::uint32_t{1} << 30;
inline constexpr Reference relative_origin = 3 * largest_pool;

using Corner = std::array<Reference, pool_count>;

/// For an index from -1 down to -largest_pool, when the piece has `pool_size` elements so far.
constexpr Reference count_back(std::size_t pool_size, std::uint32_t steps) {
    return relative_origin + static_cast<std::uint32_t>(pool_size) - steps;
}

/// A statement that applies to the faces after it.
struct Setting {
    enum class Kind : std::uint8_t { object, group, material, smoothing, library };
    Kind kind;
    std::size_t face;
    std::uint64_t line;
    std::string name = {};
    std::uint32_t smoothing_group = 0;
};

/// What the reader leaves out or repairs. Each is one warning, however often it happens.
enum class Oddity : std::uint8_t { line, point, free_form, short_face, unknown, extra_numbers, not_finite, count };

struct Tally {
    std::size_t count = 0;
    std::uint64_t first_line = 0;
    std::string first_text;
};

/// Stands for a colour component that the file does not give.
inline constexpr float no_color = -1;

/// Lines and faces count from the piece's start.
struct Piece {
    Buffer<glm::vec3> positions;
    Buffer<glm::vec2> uvs;
    Buffer<glm::vec3> normals;
    Buffer<glm::vec4> colors;     ///< For each position, up to the last that has one.
    Buffer<glm::vec4> polypaint;  ///< ZBrush's colours, which come apart from their positions.

    /// For each corner. Those for UVs and normals stop after the last face that has any.
    std::array<Buffer<Reference>, pool_count> references;
    Buffer<std::uint32_t> face_sizes;  ///< Stops after the last face that is not a triangle.
    std::size_t face_count = 0;

    std::vector<Setting> settings;
    std::array<Tally, static_cast<std::size_t>(Oddity::count)> oddities;
    std::uint64_t line_count = 0;

    PoolSizes pool_sizes() const { return {positions.size(), uvs.size(), normals.size()}; }
    std::size_t corner_count() const { return references[position_pool].size(); }

    /// Whether such a face can be appended as it is, with no list to pad first.
    bool in_step(bool has_uvs, bool has_normals, std::size_t corners) const {
        return (!has_uvs || references[uv_pool].size() == corner_count()) &&
               (!has_normals || references[normal_pool].size() == corner_count()) &&
               (corners == 3 || face_sizes.size() == face_count);
    }

    /// Gives the last position a colour: RGB or RGBA.
    void add_color(std::span<const float> components);
    void add_face(std::span<const Corner> corners);

    /// Moves the content into a piece whose buffers fit exactly. This one is left empty, but keeps its room.
    Piece take();
};

/// How much of everything comes before a piece.
struct Totals {
    PoolSizes pools{};
    std::size_t corners = 0;
    std::size_t faces = 0;
    std::uint64_t lines = 0;
};

}  // namespace kiln::offline::obj
