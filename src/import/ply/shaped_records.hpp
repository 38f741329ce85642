#pragma once

#include "common/line_shapes.hpp"
#include "ply/body.hpp"
#include "ply/text_cursor.hpp"

namespace kiln::offline::ply {

/// Reads runs of an element's records, each on a line of its own, by their shapes.
class ShapedRecords {
public:
    /// Later calls must have sinks of the same kinds.
    ShapedRecords(const Element& element, std::span<const Sink> sinks);

    /// Reads records from `first` on, where the cursor is, and before `end`. Returns their number, which may be zero.
    std::size_t take(TextCursor& cursor, std::size_t first, std::size_t end, std::span<Sink> sinks);

private:
    LineShapes shapes_;
    std::size_t column_count_ = 0;
    Buffer<float> columns_;  ///< Those of one record after another.
};

}  // namespace kiln::offline::ply
