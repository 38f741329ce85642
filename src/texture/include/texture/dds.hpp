#pragma once

#include <vector>

#include "texture/pixels.hpp"

namespace kiln::offline {

enum class DdsFormat : std::uint8_t { bc1, bc2, bc3, bc4, bc5, rgba, bgra, bgrx, bgr };

/// A two-dimensional texture in a DDS file, whose bytes it points into.
struct Dds {
    struct Level {
        std::uint32_t width;
        std::uint32_t height;
        std::span<const char> bytes;
    };
    DdsFormat format = DdsFormat::bc1;
    std::vector<Level> levels;  ///< The largest first; at least one.
    std::uint64_t key = 0;      ///< What kiln made it from, in a field that loaders ignore.
};

/// Nothing if the file is damaged, or has another format or shape.
std::optional<Dds> parse_dds(std::span<const char> content);

/// For the block formats only.
Buffer<char> write_dds(const Dds& dds);

constexpr bool has_blocks(DdsFormat format) {
    return format <= DdsFormat::bc5;
}

std::size_t level_size(DdsFormat format, std::uint32_t width, std::uint32_t height);

/// BC4 becomes grey, and BC5 gets the blue that makes its normals unit length.
Pixels decode_level(DdsFormat format, const Dds::Level& level);

}  // namespace kiln::offline
