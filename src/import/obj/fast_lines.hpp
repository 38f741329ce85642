#pragma once

#include <string_view>

#include "obj/shaped_lines.hpp"

namespace kiln::offline::obj {

/// Takes ordinary v, vt, vn and f lines off the text, with the result that Parser would give. Stops at the first line
/// that is anything else, or faulty. `scan_padding` zero bytes must follow the text. Returns whether any text is left.
bool take_ordinary_lines(std::string_view& text, ShapedLines& shaped, Piece& piece);

}  // namespace kiln::offline::obj
