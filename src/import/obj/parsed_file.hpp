#pragma once

#include <glm/ext/vector_double3.hpp>
#include <vector>

#include "base/diagnostics.hpp"
#include "common/text_input.hpp"
#include "obj/piece.hpp"

namespace kiln::offline::obj {

/// Small enough that a piece's text and parsed data stay in a core's own cache.
inline constexpr std::size_t default_piece_size = std::size_t{256} << 10;

/// An OBJ file, parsed a piece at a time.
struct ParsedFile {
    std::vector<Piece> pieces;
    /// For each piece and then for the end of the file: the byte offset, and the totals of the earlier pieces.
    std::vector<std::uint64_t> offsets;
    std::vector<Totals> before;

    const Totals& totals() const { return before.back(); }
};

class Geometry;

/// Parses pieces of about `piece_size` bytes in parallel, and never holds the whole text. The pieces' vertices and
/// faces move to `geometry`.
ParsedFile parse_file(const TextInput& text, std::size_t piece_size, Geometry& geometry, Warnings& warnings);

/// Parses the positions again, as doubles.
Buffer<glm::dvec3> read_precise_positions(const TextInput& text, const ParsedFile& file);

/// Parses a piece again to find the line of its first index that is out of range.
[[noreturn]] void fail_at_bad_index(const TextInput& text, const ParsedFile& file, std::size_t piece);

}  // namespace kiln::offline::obj
