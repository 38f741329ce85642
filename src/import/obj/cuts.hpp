// Cutting a file into pieces, and guessing what they hold, from a few bytes of each.
#pragma once

#include <span>
#include <vector>

#include "common/text_input.hpp"
#include "obj/piece.hpp"

namespace kiln::offline::obj {

/// Returns the start of each piece, then the end of the last. A piece has whole statements, of about `piece_size`
/// bytes.
std::vector<std::uint64_t> cut_into_pieces(const TextInput& text, std::size_t piece_size);

/// Returns, for each of these offsets, counts that the text from there to the last offset is unlikely to exceed.
std::vector<Totals> estimate_rest(const TextInput& text, std::span<const std::uint64_t> offsets);

}  // namespace kiln::offline::obj
