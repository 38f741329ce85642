#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace kiln::offline {

/// Every piece but the last holds a multiple of this, and so whole vectors of one to four floats or doubles.
inline constexpr std::size_t piece_multiple = 96;

using PieceReader = std::function<void(std::string_view)>;

/// Inflates a zlib stream (RFC 1950), and passes its bytes on in order, in pieces that are still in the processor's
/// cache. Returns false unless the stream is valid and holds `size` bytes. The checksum comes last, so the pieces of a
/// damaged stream may hold anything, but never more than `size` bytes in all.
[[nodiscard]] bool inflate_in_pieces(std::string_view stream, std::size_t size, const PieceReader& read_piece);

}  // namespace kiln::offline
