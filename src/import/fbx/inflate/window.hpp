#pragma once

#include <cstdint>

#include "base/buffer.hpp"
#include "fbx/inflate/inflate.hpp"

namespace kiln::offline::deflate {

/// The latest part of a stream's output, which is small enough to stay in the processor's cache.
class Window {
public:
    /// The bytes before this hold their own index, so that a literal can be copied like a match.
    static constexpr std::ptrdiff_t start = 256;
    /// The most that a copy may write beyond its end.
    static constexpr std::ptrdiff_t overrun = 32;

    Window(std::size_t size, const PieceReader& read_piece);

    char* bytes() { return bytes_.data(); }
    /// From as far on as this, a caller may write one match of any length, or two of up to `overrun` bytes.
    std::ptrdiff_t last_room() const { return last_room_; }

    /// Returns false if the output has outgrown its size.
    bool make_room() { return end <= last_room_ || slide(); }
    bool append(std::string_view bytes);
    /// Passes on the last piece. Returns whether the output has its full size, and this Adler-32.
    bool finish(std::uint32_t checksum);

    std::ptrdiff_t end = start;  ///< Of the output so far.

private:
    bool slide();
    void pass_on(std::size_t count);

    const PieceReader& read_piece_;
    std::size_t left_;  ///< The bytes that have not been passed on, written or not.
    std::ptrdiff_t last_room_;
    Buffer<char> bytes_;
    std::ptrdiff_t piece_ = start;  ///< The first byte that has not been passed on.
    std::uint32_t checksum_ = 1;
};

}  // namespace kiln::offline::deflate
