#pragma once

#include "gltf/document.hpp"

namespace kiln::offline::gltf {

/// The bytes of buffer views. A buffer is read, and a view decompressed, when it is first needed.
class Views {
public:
    Views(const Document& document, const Container& container, const Source& source);

    /// They last as long as this does.
    std::span<const char> bytes_of(int view);

    /// Counts numbers that are about to be made. Many things may name the same bytes, or none, so a small file could
    /// ask for any amount: this throws once that is out of all proportion to what has been read.
    void spend(std::uint64_t numbers);

    /// The bytes of the source, and of the files that have been read for it.
    std::uint64_t held() const { return held_; }

private:
    std::span<const char> buffer(int index);
    std::span<const char> range(int view, int buffer_index, std::size_t offset, std::size_t size);
    Buffer<char> decompress(int view, const tinygltf::Value& how);

    const Document& document_;
    const Container& container_;
    const Source& source_;
    std::map<int, Buffer<char>> buffers_, decompressed_;
    std::uint64_t held_ = 0, spent_ = 0;
};

}  // namespace kiln::offline::gltf
