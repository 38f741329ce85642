// Codecs are the encodings in which a GPU stores texels. They are independent of containers such as DDS.
#pragma once

#include <string_view>
#include <vector>

#include "base/instructions.hpp"
#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// How long an encoder searches. The size of its output is the same at each.
enum class Effort : std::uint8_t { fast, normal, best };

struct EncodeOptions {
    /// The channel that an alpha test reads, if any. Every BC codec keeps its values on their side of the cutoff, and
    /// BC1 makes the texels clear whose alpha fails. ASTC keeps nearly all of them.
    std::optional<std::size_t> alpha_test_channel = {};
    unsigned cutoff = alpha_test_cutoff;  ///< The lowest value that passes, from 1 to 255.
    Effort effort = Effort::normal;
    bool srgb = false;  ///< The GPU will read the texels as sRGB. ASTC then interpolates differently.
    Instructions instructions = Instructions::best;  ///< Each gives the same bytes.
};

/// Each converts a run of whole blocks. `texels` holds one block after another, each row by row.
using BlockEncoder = void(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks);
using BlockDecoder = void(std::span<const char> blocks, std::span<Texel> texels);
using HdrBlockEncoder = void(std::span<const HalfTexel> texels, const EncodeOptions& options, std::span<char> blocks);
using HdrBlockDecoder = void(std::span<const char> blocks, std::span<HalfTexel> texels);

/// One row of the table in codec_table.cpp.
struct Codec {
    struct Block {
        std::uint32_t width, height;  ///< In texels. An uncompressed codec has blocks of one texel.
        std::uint32_t bytes;
    };

    /// Where a 64-bit word of a block keeps the indices of its four rows of texels.
    struct RowBits {
        std::uint32_t first = 0, count = 0;
    };

    std::string_view name;
    /// Part of texture_key(). Raise it whenever the encoder's output changes.
    std::uint32_t revision = 1;
    Block block;
    /// How many channels are stored, counting from red. One decodes as grey, and two as a unit normal.
    std::uint32_t channels;
    BlockEncoder* encode = nullptr;  ///< Null if kiln only reads this codec, or if it is HDR.
    BlockDecoder* decode;            ///< An HDR codec's gives to_srgb8() of each texel.
    HdrBlockEncoder* encode_hdr = nullptr;
    HdrBlockDecoder* decode_hdr = nullptr;
    std::array<RowBits, 2> row_bits = {};  ///< For each word. Zero if a block's rows cannot be reordered as bits.

    bool is_compressed() const { return block.height > 1; }
    bool is_hdr() const { return decode_hdr != nullptr; }
    bool can_encode() const { return encode != nullptr || encode_hdr != nullptr; }
};

/// Every codec that kiln reads.
std::span<const Codec> codecs();

/// Returns null if no codec has this name.
const Codec* find_codec(std::string_view name);

struct EncodedLevel {
    std::uint32_t width;
    std::uint32_t height;
    std::span<const char> bytes;  ///< level_size() of them: rows of blocks.
};

/// A two-dimensional texture or a cube map, as a GPU takes it. Containers read and write this type.
struct EncodedTexture {
    const Codec* codec;
    /// At least one for each face, the largest first. A face's levels come before those of the next face.
    std::vector<EncodedLevel> levels;
    std::uint64_t key = 0;  ///< texture_key(), if kiln wrote the texture.
    /// Owns the levels' bytes, unless they point into a parsed file.
    std::vector<Buffer<char>> storage = {};
    bool bottom_up = false;  ///< The first row of texels is the image's bottom row, as OpenGL expects.
    bool srgb = false;
    bool premultiplied = false;             ///< The colours have been multiplied by alpha.
    std::uint32_t faces = 1;                ///< 6 for a cube map, in the order +X, -X, +Y, -Y, +Z, -Z.
    bool opaque = false;                    ///< Every texel is known to be opaque.
    float rms_error = -1, peak_error = -1;  ///< Of the top level, in steps of 1/255. Negative if unknown.

    std::size_t level_count() const { return levels.size() / faces; }
    const EncodedLevel& level(std::size_t face, std::size_t mip) const { return levels[face * level_count() + mip]; }
};

/// Returns a level's size in bytes. A partial block at an edge counts as a whole one.
std::size_t level_size(const Codec& codec, std::uint32_t width, std::uint32_t height);

/// Encodes whole rows of `width` texels in parallel, and pads partial blocks by repeating the edge texels. `blocks`
/// takes level_size() bytes for those rows. A level may be encoded in strips, and the bytes are the same, if each
/// strip but the last has a multiple of the block's height. An HDR codec takes HalfTexel, and any other takes Texel.
void encode_rows(const Codec& codec, std::span<const Texel> rows, std::uint32_t width, const EncodeOptions& options,
                 std::span<char> blocks);
void encode_rows(const Codec& codec, std::span<const HalfTexel> rows, std::uint32_t width, const EncodeOptions& options,
                 std::span<char> blocks);

/// Calls encode_rows() on a whole image.
Buffer<char> encode_level(const Codec& codec, const Pixels& pixels, const EncodeOptions& options = {});
Buffer<char> encode_level(const Codec& codec, const HdrPixels& pixels, const EncodeOptions& options = {});

/// Both return the rows in their stored order. The second needs an HDR codec.
Pixels decode_level(const Codec& codec, const EncodedLevel& level);
HdrPixels decode_hdr_level(const Codec& codec, const EncodedLevel& level);

/// How far decoded texels lie from their source, in steps of 1/255. Channels that the codec lacks have no error.
/// HDR values are compared after tone mapping, as 255 * sqrt(v / (1 + v)).
struct EncodingError {
    std::uint64_t texels = 0;
    std::array<std::uint64_t, 4> squared = {};  ///< The sum over all texels, for each channel.
    std::array<std::uint8_t, 4> largest = {};
    /// The root mean square error in the worst channel of the worst block. An average hides a small ruined area.
    float worst_block = 0;

    /// Adds the error of another strip.
    EncodingError& operator+=(const EncodingError& other);

    /// Returns the peak signal-to-noise ratio in dB, or infinity for no error. Bit k of `channels` selects channel k.
    double psnr(unsigned channels = 0b0111) const;
};

/// Decodes what encode_rows() made of `rows`, in parallel and without a copy of the image, and compares the two.
EncodingError measure_error(const Codec& codec, std::span<const Texel> rows, std::uint32_t width,
                            std::span<const char> blocks);
EncodingError measure_error(const Codec& codec, std::span<const HalfTexel> rows, std::uint32_t width,
                            std::span<const char> blocks);

/// Returns the same texels with their rows in the opposite order, without encoding them again. Returns nothing if the
/// codec does not allow that, or if a level has several rows of blocks and the last of them is not full.
std::optional<EncodedTexture> with_rows_reversed(const EncodedTexture& texture);

}  // namespace kiln::offline
