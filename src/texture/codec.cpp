// Converts between an image's rows and the runs of blocks that a codec takes, for any block size.
#include "texture/codec.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/parallel.hpp"

namespace kiln::offline {
namespace {

/// An image's rows, seen as a grid of blocks that are numbered row by row.
template <class T>
struct BlockGrid {
    std::span<T> texels;
    std::size_t width;
    Codec::Block block;
    std::size_t height = texels.size() / width;
    std::size_t across = block_count(width, block.width);
    std::size_t area = std::size_t{block.width} * block.height;

    std::size_t count() const { return across * block_count(height, block.height); }

    /// Copies blocks from `first` on, until `out` is full. Texels beyond an edge repeat the edge.
    void gather(std::size_t first, std::span<std::remove_const_t<T>> out) const {
        std::size_t left = first % across * block.width, top = first / across * block.height;
        for (auto* to = out.data(); to != out.data() + out.size(); top += block.height, left = 0) {
            const std::size_t count =
                std::min(across - left / block.width, static_cast<std::size_t>(out.data() + out.size() - to) / area);
            for (std::size_t y = 0; y < block.height; ++y)
                gather_row(texels.data() + std::min(top + y, height - 1) * width, left, count, to + y * block.width);
            to += count * area;
        }
    }

    /// Copies one row of texels into `count` blocks.
    void gather_row(const T* row, std::size_t left, std::size_t count, std::remove_const_t<T>* to) const {
        // The usual blocks are one move each.
        const std::size_t usual = block.width == 4 && area == 16 ? std::min(count, (width - left) / 4) : 0;
        for (std::size_t i = 0; i < usual; ++i) std::memcpy(to + 16 * i, row + left + 4 * i, 4 * sizeof(T));
        for (std::size_t i = usual; i < count; ++i) {
            for (std::size_t x = 0; x < block.width; ++x)
                to[i * area + x] = row[std::min(left + i * block.width + x, width - 1)];
        }
    }

    /// Calls visit(row, offset) for each row of a block that lies in the image. `offset` is the row's in the block.
    template <class Visit>
    void each_row(std::size_t index, const Visit& visit) const {
        const std::size_t left = index % across * block.width, top = index / across * block.height;
        const std::size_t columns = std::min<std::size_t>(block.width, width - left);
        for (std::size_t y = top; y < std::min(top + block.height, height); ++y)
            visit(texels.subspan(y * width + left, columns), (y - top) * block.width);
    }
};

constexpr std::size_t texels_per_task = 16384, texels_per_run = 4096;

/// Calls run(task, first, texels, bytes) in parallel on runs of blocks. `texels` is room for the run's texels.
template <class T, class Byte, class Run>
void each_run(const BlockGrid<T>& grid, std::span<Byte> blocks, const Run& run) {
    const std::size_t per_task = texels_per_task / grid.area, per_run = texels_per_run / grid.area;
    parallel_blocks(grid.count(), per_task, [&](std::size_t begin, std::size_t end) {
        Buffer<std::remove_const_t<T>> texels(std::min(per_run, end - begin) * grid.area);
        for (std::size_t first = begin; first < end; first += per_run) {
            const std::size_t count = std::min(per_run, end - first);
            run(begin / per_task, first, std::span(texels.data(), count * grid.area),
                blocks.subspan(first * grid.block.bytes, count * grid.block.bytes));
        }
    });
}

template <class T, class Encoder>
void encode_grid(const BlockGrid<const T>& grid, Encoder* encode, const EncodeOptions& options,
                 std::span<char> blocks) {
    if (grid.area == 1) return encode(grid.texels, options, blocks);
    each_run(grid, blocks, [&](std::size_t, std::size_t first, std::span<T> texels, std::span<char> bytes) {
        grid.gather(first, texels);
        encode(texels, options, bytes);
    });
}

template <class T, class Decoder>
void decode_grid(const BlockGrid<T>& grid, Decoder* decode, std::span<const char> blocks) {
    if (grid.area == 1) return decode(blocks, grid.texels);
    each_run(grid, blocks, [&](std::size_t, std::size_t first, std::span<T> texels, std::span<const char> bytes) {
        decode(bytes, texels);
        for (std::size_t i = 0; i * grid.area < texels.size(); ++i) {
            grid.each_row(first + i, [&](std::span<T> row, std::size_t offset) {
                std::copy_n(&texels[i * grid.area + offset], row.size(), row.data());
            });
        }
    });
}

int channel_difference(std::uint8_t a, std::uint8_t b) {
    return a - b;
}

int channel_difference(std::uint16_t a, std::uint16_t b) {
    if (a == b) return 0;
    const auto shown = [](std::uint16_t half) {
        const float value = std::min(65504.0F, std::max(0.0F, from_half(half)));
        return 255 * std::sqrt(value / (1 + value));
    };
    return static_cast<int>(std::rint(shown(a) - shown(b)));
}

template <class T>
EncodingError measure_block(const BlockGrid<const T>& grid, std::size_t index, const T* decoded, std::size_t channels) {
    std::array<int, 4> squared{}, largest{};
    EncodingError error;
    grid.each_row(index, [&](std::span<const T> row, std::size_t offset) {
        error.texels += row.size();
        for (std::size_t x = 0; x < row.size(); ++x) {
            for (std::size_t k = 0; k < std::tuple_size_v<T>; ++k) {
                const int difference = channel_difference(row[x][k], decoded[offset + x][k]);
                squared[k] += difference * difference;
                largest[k] = std::max(largest[k], std::abs(difference));
            }
        }
    });
    for (std::size_t k = 0; k < channels; ++k) {
        error.squared[k] = static_cast<std::uint64_t>(squared[k]);
        error.largest[k] = static_cast<std::uint8_t>(largest[k]);
    }
    error.worst_block =
        std::sqrt(static_cast<float>(std::ranges::max(error.squared)) / static_cast<float>(error.texels));
    return error;
}

/// The same for a run of whole blocks of 4 by 4, in loops that a compiler turns into vector instructions.
EncodingError measure_whole_blocks(std::span<const Texel> source, std::span<const Texel> decoded,
                                   std::size_t channels) {
    constexpr std::size_t area = 16, size = area * sizeof(Texel);
    const auto* a = reinterpret_cast<const std::uint8_t*>(source.data());
    const auto* b = reinterpret_cast<const std::uint8_t*>(decoded.data());
    std::array<std::uint8_t, size> largest{};
    std::array<std::uint32_t, 4> squared{}, worst{};
    for (std::size_t block = 0; block < source.size() / area; ++block, a += size, b += size) {
        std::array<std::uint16_t, size> squares;
        for (std::size_t i = 0; i < size; ++i) {
            const std::uint8_t x = a[i], y = b[i], high = x > y ? x : y, low = x < y ? x : y;
            const auto difference = static_cast<std::uint8_t>(high - low);
            largest[i] = difference > largest[i] ? difference : largest[i];
            squares[i] = static_cast<std::uint16_t>(difference * difference);
        }
        std::array<std::uint32_t, size / 2> pairs;
        for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = std::uint32_t{squares[i]} + squares[i + size / 2];
        std::array<std::uint32_t, 4> sums{};
        for (std::size_t i = 0; i < pairs.size(); i += 4) {
            for (std::size_t k = 0; k < 4; ++k) sums[k] += pairs[i + k];
        }
        for (std::size_t k = 0; k < 4; ++k) {
            squared[k] += sums[k];
            worst[k] = std::max(worst[k], sums[k]);
        }
    }
    EncodingError error{.texels = source.size()};
    for (std::size_t k = 0; k < channels; ++k) {
        error.squared[k] = squared[k];
        for (std::size_t i = k; i < size; i += 4) error.largest[k] = std::max(error.largest[k], largest[i]);
        error.worst_block = std::max(error.worst_block, std::sqrt(static_cast<float>(worst[k]) / area));
    }
    return error;
}

template <class T, class Decoder>
EncodingError measure_grid(const BlockGrid<const T>& grid, Decoder* decode, std::size_t channels,
                           std::span<const char> blocks) {
    std::vector<EncodingError> errors(block_count(grid.count(), texels_per_task / grid.area));
    each_run(grid, blocks, [&](std::size_t task, std::size_t first, std::span<T> texels, std::span<const char> bytes) {
        decode(bytes, texels);
        if constexpr (std::is_same_v<T, Texel>) {
            if (grid.block.width == 4 && grid.block.height == 4 && grid.width % 4 == 0 && grid.height % 4 == 0) {
                Buffer<Texel> source(texels.size());
                grid.gather(first, source);
                errors[task] += measure_whole_blocks(source, texels, channels);
                return;
            }
        }
        EncodingError run;
        for (std::size_t i = 0; i * grid.area < texels.size(); ++i)
            run += measure_block(grid, first + i, &texels[i * grid.area], channels);
        errors[task] += run;
    });
    EncodingError total;
    for (const EncodingError& error : errors) total += error;
    return total;
}

/// Reverses the first `rows` rows of texels in each block.
void reverse_in_blocks(const Codec& codec, std::uint32_t rows, std::span<char> blocks) {
    for (std::size_t at = 0; at < blocks.size(); at += sizeof(std::uint64_t)) {
        const auto [first, count] = codec.row_bits[at % codec.block.bytes / sizeof(std::uint64_t)];
        const std::uint64_t mask = (std::uint64_t{1} << count) - 1;
        std::uint64_t word = 0;
        std::memcpy(&word, &blocks[at], sizeof word);
        for (std::uint32_t row = 0; row < rows / 2; ++row) {
            const std::uint32_t upper = first + row * count, lower = first + (rows - 1 - row) * count;
            const std::uint64_t difference = (word >> upper ^ word >> lower) & mask;
            word ^= difference << upper | difference << lower;
        }
        std::memcpy(&blocks[at], &word, sizeof word);
    }
}

}  // namespace

std::optional<EncodedTexture> with_rows_reversed(const EncodedTexture& texture) {
    const Codec& codec = *texture.codec;
    const std::uint32_t block_rows = codec.block.height;
    if (block_rows > 1 && codec.row_bits[0].count == 0) return std::nullopt;
    EncodedTexture reversed{.codec = &codec,
                            .levels = {},
                            .bottom_up = !texture.bottom_up,
                            .srgb = texture.srgb,
                            .premultiplied = texture.premultiplied,
                            .faces = texture.faces,
                            .opaque = texture.opaque,
                            .rms_error = texture.rms_error,
                            .peak_error = texture.peak_error};
    for (const EncodedLevel& level : texture.levels) {
        if (level.height > block_rows && level.height % block_rows != 0) return std::nullopt;
        const std::size_t pitch = level_size(codec, level.width, 1);
        Buffer<char>& bytes = reversed.storage.emplace_back();
        for (std::size_t end = level.bytes.size(); end > 0; end -= pitch)
            bytes.append(level.bytes.subspan(end - pitch, pitch));
        if (block_rows > 1) reverse_in_blocks(codec, std::min(level.height, block_rows), bytes);
        reversed.levels.push_back({level.width, level.height, bytes});
    }
    return reversed;
}

std::size_t level_size(const Codec& codec, std::uint32_t width, std::uint32_t height) {
    return block_count(width, codec.block.width) * block_count(height, codec.block.height) * codec.block.bytes;
}

void encode_rows(const Codec& codec, std::span<const Texel> rows, std::uint32_t width, const EncodeOptions& options,
                 std::span<char> blocks) {
    encode_grid<Texel>({rows, width, codec.block}, codec.encode, options, blocks);
}

void encode_rows(const Codec& codec, std::span<const HalfTexel> rows, std::uint32_t width, const EncodeOptions& options,
                 std::span<char> blocks) {
    encode_grid<HalfTexel>({rows, width, codec.block}, codec.encode_hdr, options, blocks);
}

Buffer<char> encode_level(const Codec& codec, const Pixels& pixels, const EncodeOptions& options) {
    Buffer<char> bytes(level_size(codec, pixels.width, pixels.height));
    encode_rows(codec, pixels.rgba, pixels.width, options, bytes);
    return bytes;
}

Buffer<char> encode_level(const Codec& codec, const HdrPixels& pixels, const EncodeOptions& options) {
    Buffer<char> bytes(level_size(codec, pixels.width, pixels.height));
    encode_rows(codec, pixels.rgb, pixels.width, options, bytes);
    return bytes;
}

Pixels decode_level(const Codec& codec, const EncodedLevel& level) {
    Pixels pixels{level.width, level.height, Buffer<Texel>(std::size_t{level.width} * level.height)};
    decode_grid<Texel>({pixels.rgba, level.width, codec.block}, codec.decode, level.bytes);
    pixels.has_alpha = std::ranges::any_of(pixels.rgba, [](const Texel& texel) { return texel[3] != 255; });
    return pixels;
}

HdrPixels decode_hdr_level(const Codec& codec, const EncodedLevel& level) {
    HdrPixels pixels{level.width, level.height, Buffer<HalfTexel>(std::size_t{level.width} * level.height)};
    decode_grid<HalfTexel>({pixels.rgb, level.width, codec.block}, codec.decode_hdr, level.bytes);
    return pixels;
}

EncodingError& EncodingError::operator+=(const EncodingError& other) {
    texels += other.texels;
    for (std::size_t k = 0; k < squared.size(); ++k) {
        squared[k] += other.squared[k];
        largest[k] = std::max(largest[k], other.largest[k]);
    }
    worst_block = std::max(worst_block, other.worst_block);
    return *this;
}

double EncodingError::psnr(unsigned channels) const {
    std::uint64_t sum = 0, values = 0;
    for (std::size_t k = 0; k < squared.size(); ++k) {
        if ((channels >> k & 1) == 0) continue;
        sum += squared[k];
        values += texels;
    }
    if (sum == 0) return std::numeric_limits<double>::infinity();
    return 10 * std::log10(255.0 * 255.0 * static_cast<double>(values) / static_cast<double>(sum));
}

EncodingError measure_error(const Codec& codec, std::span<const Texel> rows, std::uint32_t width,
                            std::span<const char> blocks) {
    return measure_grid<Texel>({rows, width, codec.block}, codec.decode, codec.channels, blocks);
}

EncodingError measure_error(const Codec& codec, std::span<const HalfTexel> rows, std::uint32_t width,
                            std::span<const char> blocks) {
    return measure_grid<HalfTexel>({rows, width, codec.block}, codec.decode_hdr, codec.channels, blocks);
}

}  // namespace kiln::offline
