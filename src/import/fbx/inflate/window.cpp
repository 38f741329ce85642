#include "fbx/inflate/window.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>

namespace kiln::offline::deflate {
namespace {

constexpr std::size_t farthest_match = 32768, longest_match = 258;
constexpr std::size_t window_size = 6 * farthest_match;

}  // namespace

Window::Window(std::size_t size, const PieceReader& read_piece)
    : read_piece_(read_piece),
      left_(size),
      last_room_(start + static_cast<std::ptrdiff_t>(std::min(size, window_size))),
      bytes_(static_cast<std::size_t>(last_room_ + overrun) + longest_match) {
    for (std::size_t i = 0; i < start; ++i) bytes_[i] = static_cast<char>(i);
}

bool Window::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t count = bytes.copy(bytes_.data() + end, static_cast<std::size_t>(last_room_ + 1 - end));
        bytes.remove_prefix(count);
        end += static_cast<std::ptrdiff_t>(count);
        if (!make_room()) return false;
    }
    return true;
}

bool Window::finish(std::uint32_t checksum) {
    if (static_cast<std::size_t>(end - piece_) != left_) return false;
    pass_on(left_);
    return checksum == checksum_;
}

bool Window::slide() {
    const auto waiting = static_cast<std::size_t>(end - piece_);
    if (waiting > left_) return false;
    pass_on(waiting - waiting % piece_multiple);
    std::memcpy(bytes_.data() + start, bytes_.data() + end - farthest_match, farthest_match);
    end = start + farthest_match;
    piece_ = end - static_cast<std::ptrdiff_t>(waiting % piece_multiple);
    return true;
}

void Window::pass_on(std::size_t count) {
    const std::string_view piece(bytes_.data() + piece_, count);
    checksum_ = libdeflate_adler32(checksum_, piece.data(), count);
    left_ -= count;
    read_piece_(piece);
}

}  // namespace kiln::offline::deflate
