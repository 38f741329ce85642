#pragma once

#include <string_view>

#include "obj/piece.hpp"

namespace kiln::offline::obj {

/// Takes ordinary v, vt, vn and f lines off the text, with the result that Parser would give. Stops at the first line
/// that is anything else, or faulty. `scan_padding` zero bytes must follow the text.
void take_ordinary_lines(std::string_view& text, Piece& piece);

}  // namespace kiln::offline::obj
