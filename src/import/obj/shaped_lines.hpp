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
        while (*text == 'v' ? vertices_.worth_trying() && take_vertices(text, end, piece)
                            : *text == 'f' && faces_.worth_trying() && take_faces(text, end, piece)) {
        }
        return text;
    }

private:
    bool take_vertices(const char*& text, const char* end, Piece& piece);
    bool take_faces(const char*& text, const char* end, Piece& piece);

    // Apart, so that vertices of countless shapes leave room for the faces.
    LineShapes vertices_;
    LineShapes faces_;
};

}  // namespace kiln::offline::obj
