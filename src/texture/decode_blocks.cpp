#include <algorithm>
#include <cmath>
#include <cstring>

#include "texture/dds.hpp"

namespace kiln::offline {
namespace {

using Block = std::array<Texel, 16>;

std::uint8_t mixed(unsigned from, unsigned to, unsigned step, unsigned steps) {
    return static_cast<std::uint8_t>((from * (steps - step) + to * step + steps / 2) / steps);
}

/// Two 5:6:5 colours and two between them. In BC1, ends in rising order mean one between them and a clear black.
void read_colors(std::uint64_t bits, bool is_bc1, Block& block) {
    const std::array<unsigned, 2> ends{static_cast<std::uint16_t>(bits), static_cast<std::uint16_t>(bits >> 16)};
    std::array<Texel, 4> palette{};
    for (std::size_t i = 0; i < 2; ++i) {
        palette[i] = {mixed(0, 255, ends[i] >> 11, 31), mixed(0, 255, ends[i] >> 5 & 63, 63),
                      mixed(0, 255, ends[i] & 31, 31), 255};
    }
    const unsigned steps = is_bc1 && ends[0] <= ends[1] ? 2 : 3;
    for (unsigned step = 1; step < steps; ++step) {
        for (std::size_t k = 0; k < 4; ++k) palette[1 + step][k] = mixed(palette[0][k], palette[1][k], step, steps);
    }
    for (std::size_t i = 0; i < block.size(); ++i) block[i] = palette[bits >> (32 + 2 * i) & 3];
}

/// Two values and six between them, or in rising order four between them, 0 and 255.
void read_channel(std::uint64_t bits, std::size_t channel, Block& block) {
    std::array<std::uint8_t, 8> palette{static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8)};
    palette[7] = 255;
    const unsigned steps = palette[0] <= palette[1] ? 5 : 7;
    for (unsigned step = 1; step < steps; ++step) palette[1 + step] = mixed(palette[0], palette[1], step, steps);
    for (std::size_t i = 0; i < block.size(); ++i) block[i][channel] = palette[bits >> (16 + 3 * i) & 7];
}

std::uint8_t blue_of_normal(const Texel& texel) {
    const int x = 2 * texel[0] - 255, y = 2 * texel[1] - 255;
    return static_cast<std::uint8_t>(std::lround((std::sqrt(std::max(255 * 255 - x * x - y * y, 0)) + 255) / 2));
}

Block read_block(DdsFormat format, std::span<const char> bytes) {
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), bytes.data(), bytes.size());
    Block block{};
    if (format <= DdsFormat::bc3) read_colors(halves[bytes.size() / 16], format == DdsFormat::bc1, block);
    if (format >= DdsFormat::bc3) read_channel(halves[0], format == DdsFormat::bc3 ? 3 : 0, block);
    if (format == DdsFormat::bc5) read_channel(halves[1], 1, block);
    for (std::size_t i = 0; i < block.size(); ++i) {
        Texel& texel = block[i];
        if (format == DdsFormat::bc2) texel[3] = mixed(0, 255, halves[0] >> (4 * i) & 15, 15);
        if (format == DdsFormat::bc4) texel = {texel[0], texel[0], texel[0], 255};
        if (format == DdsFormat::bc5) texel = {texel[0], texel[1], blue_of_normal(texel), 255};
    }
    return block;
}

void read_blocks(DdsFormat format, std::span<const char> bytes, Pixels& pixels) {
    const std::size_t size = level_size(format, 4, 4);
    for (std::size_t y = 0; y < pixels.height; y += 4) {
        for (std::size_t x = 0; x < pixels.width; x += 4, bytes = bytes.subspan(size)) {
            const Block block = read_block(format, bytes.first(size));
            for (std::size_t row = 0; row < 4 && y + row < pixels.height; ++row) {
                std::copy_n(&block[4 * row], std::min<std::size_t>(4, pixels.width - x),
                            &pixels.rgba[(y + row) * pixels.width + x]);
            }
        }
    }
}

void read_plain(DdsFormat format, std::span<const char> bytes, Pixels& pixels) {
    const std::size_t size = level_size(format, 1, 1);
    for (std::size_t i = 0; i < pixels.rgba.size(); ++i) {
        Texel& texel = pixels.rgba[i];
        std::memcpy(texel.data(), &bytes[i * size], size);
        if (format != DdsFormat::rgba) std::swap(texel[0], texel[2]);
        if (format >= DdsFormat::bgrx) texel[3] = 255;
    }
}

}  // namespace

Pixels decode_level(DdsFormat format, const Dds::Level& level) {
    Pixels pixels{level.width, level.height, Buffer<Texel>(std::size_t{level.width} * level.height)};
    has_blocks(format) ? read_blocks(format, level.bytes, pixels) : read_plain(format, level.bytes, pixels);
    pixels.has_alpha = std::ranges::any_of(pixels.rgba, [](const Texel& texel) { return texel[3] != 255; });
    return pixels;
}

}  // namespace kiln::offline
