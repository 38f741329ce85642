#include "fbx/inflate/inflate.hpp"

#include "fbx/inflate/block_decoder.hpp"

namespace kiln::offline {
namespace deflate {
namespace {

bool read_zlib_header(BitCursor& cursor) {
    const std::uint32_t method = cursor.take(8), flags = cursor.take(8);
    const bool needs_dictionary = (flags & 32) != 0;
    return method % 16 == 8 && method / 16 <= 7 && (method * 256 + flags) % 31 == 0 && !needs_dictionary;
}

bool read_stored_block(BitCursor& cursor, Window& window) {
    cursor.skip_to_byte();
    const std::size_t size = cursor.take(16), complement = cursor.take(16), start = cursor.position / 8;
    cursor.position += 8 * size;
    return size + complement == 0xFFFF && !cursor.overran() && window.append(cursor.bytes.substr(start, size));
}

const BlockDecoder& fixed_decoder() {
    static const BlockDecoder decoder = [] {
        BlockDecoder made{};
        made.assign(CodeLengths::fixed());
        return made;
    }();
    return decoder;
}

bool read_block(BitCursor& cursor, Window& window) {
    const std::uint32_t type = cursor.take(2);
    if (type == 0) return read_stored_block(cursor, window);
    if (type == 1) return fixed_decoder().decode(cursor, window);
    CodeLengths lengths;
    BlockDecoder decoder;
    return type == 2 && lengths.read(cursor) && decoder.assign(lengths) && decoder.decode(cursor, window);
}

}  // namespace
}  // namespace deflate

bool inflate_in_pieces(std::string_view stream, std::size_t size, const PieceReader& read_piece) {
    deflate::BitCursor cursor{stream};
    if (!deflate::read_zlib_header(cursor)) return false;
    deflate::Window window(size, read_piece);
    for (bool is_last = false; !is_last;) {
        is_last = cursor.take(1) != 0;
        if (!deflate::read_block(cursor, window)) return false;
    }
    cursor.skip_to_byte();
    std::uint32_t checksum = 0;
    for (int i = 0; i < 4; ++i) checksum = checksum << 8 | cursor.take(8);
    return !cursor.overran() && window.finish(checksum);
}

}  // namespace kiln::offline
