#pragma once

#include <span>
#include <vector>

#include "obj/growing.hpp"
#include "obj/parsed_file.hpp"

namespace kiln::offline::obj {

/// The indices into one pool, for the corners of the whole file. Geometry says when each member is called.
///
/// In a smooth mesh all corners at a position have one normal, and without seams one UV. While that holds, an index
/// is kept for each position, which takes a sixth of the memory and leaves nothing to weld.
class CornerIndices {
public:
    explicit CornerIndices(Pool pool) : pool_(pool), by_corner_(pool == position_pool) {}

    /// `positions` has the indices of the position pool; it may be this object.
    void make_room(ParsedFile& file, std::size_t placed, const Totals& rest, const CornerIndices& positions);
    void place(ParsedFile& file, std::size_t piece, const CornerIndices& positions);

    /// Whether a piece has an index past the end of the pool. Call once all pieces are placed.
    bool is_out_of_range(const ParsedFile& file, std::size_t piece) const;
    /// Forgets all indices, and returns how many the file gave.
    std::size_t drop();

    Buffer<std::uint32_t> take_corners() { return std::move(of_corners_); }
    /// Empty if no corner refers to the pool. A corner without an index gets a zero value.
    template <class T>
    Attribute<T> take_attribute(Buffer<T> values, const ParsedFile& file);

private:
    /// What placing a piece has found.
    struct Found {
        bool beyond = false;       ///< An index was past the pool's end so far.
        bool missing = false;      ///< A corner has no index.
        bool by_position = false;  ///< `of_positions_` has all of the piece's indices.
    };

    static Found resolve(std::span<const Reference> references, std::size_t pool_before, std::size_t pool_size,
                         std::span<std::uint32_t> indices);
    void switch_to_corners(ParsedFile& file, std::size_t placed, const CornerIndices& positions);
    bool agrees_with_positions(std::span<const std::uint32_t> indices, const std::uint32_t* positions);

    Pool pool_;
    bool by_corner_;
    bool used_ = false;
    std::size_t checked_ = 0;  ///< The pieces before this agree with `of_positions_`.
    Growing<std::uint32_t> of_corners_;
    Growing<std::uint32_t> of_positions_;  ///< `none` until a corner has the position.
    std::vector<Found> found_;             ///< For each piece.
};

}  // namespace kiln::offline::obj
