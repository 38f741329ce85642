#pragma once

#include "common/line_shapes.hpp"
#include "obj/piece.hpp"

namespace kiln::offline::obj {

/// Reads runs of v, vt, vn and f lines by their shapes.
class ShapedLines {
public:
    ShapedLines();

    /// Adds lines from `text` on to the piece, as Parser would, and returns the start of the first line that is left.
    const char* take(const char* text, const char* end, Piece& piece) {
        while ((*text == 'v' || *text == 'f') && shapes_.worth_trying() && take_run(text, end, piece)) {
        }
        return text;
    }

private:
    bool take_run(const char*& text, const char* end, Piece& piece);

    LineShapes shapes_;
};

}  // namespace kiln::offline::obj
