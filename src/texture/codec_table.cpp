// The only file that lists codecs. Containers, the viewer, the cache and the tests all go through this table.
#include <algorithm>

#include "texture/codec.hpp"

namespace kiln::offline {

// Defined in codecs/.
BlockEncoder encode_bc1, encode_bc3, encode_bc4, encode_bc5, encode_bc7, encode_rgba8, encode_r8, encode_rg8;
BlockDecoder decode_bc1, decode_bc2, decode_bc3, decode_bc4, decode_bc5, decode_bc7;
BlockDecoder decode_rgba8, decode_r8, decode_rg8, decode_bgra8, decode_bgrx8, decode_bgr8;
BlockDecoder decode_bc6h_as_srgb, decode_bc6h_signed_as_srgb, decode_rgba16f_as_srgb;
HdrBlockEncoder encode_bc6h, encode_rgba16f;
HdrBlockDecoder decode_bc6h, decode_bc6h_signed, decode_rgba16f;
void encode_astc(unsigned side, std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks);
void decode_astc(unsigned side, std::span<const char> blocks, std::span<Texel> texels);

namespace {

constexpr Codec::RowBits color_rows{32, 8}, explicit_alpha_rows{0, 16}, channel_rows{16, 12};

template <unsigned Side>
constexpr Codec astc_row(std::string_view name) {
    return {.name = name,
            .revision = 2,
            .block = {Side, Side, 16},
            .channels = 4,
            .encode = [](std::span<const Texel> texels, const EncodeOptions& options,
                         std::span<char> blocks) { encode_astc(Side, texels, options, blocks); },
            .decode = [](std::span<const char> blocks, std::span<Texel> texels) { decode_astc(Side, blocks, texels); }};
}

constexpr std::array codec_table{
    Codec{.name = "bc1",
          .revision = 2,
          .block = {4, 4, 8},
          .channels = 4,
          .encode = encode_bc1,
          .decode = decode_bc1,
          .row_bits = {color_rows}},
    Codec{.name = "bc2",
          .block = {4, 4, 16},
          .channels = 4,
          .decode = decode_bc2,
          .row_bits = {explicit_alpha_rows, color_rows}},
    Codec{.name = "bc3",
          .revision = 2,
          .block = {4, 4, 16},
          .channels = 4,
          .encode = encode_bc3,
          .decode = decode_bc3,
          .row_bits = {channel_rows, color_rows}},
    Codec{.name = "bc4",
          .revision = 2,
          .block = {4, 4, 8},
          .channels = 1,
          .encode = encode_bc4,
          .decode = decode_bc4,
          .row_bits = {channel_rows}},
    Codec{.name = "bc5",
          .revision = 2,
          .block = {4, 4, 16},
          .channels = 2,
          .encode = encode_bc5,
          .decode = decode_bc5,
          .row_bits = {channel_rows, channel_rows}},
    Codec{.name = "bc6h",
          .revision = 2,
          .block = {4, 4, 16},
          .channels = 3,
          .decode = decode_bc6h_as_srgb,
          .encode_hdr = encode_bc6h,
          .decode_hdr = decode_bc6h},
    Codec{.name = "bc6h_signed",
          .block = {4, 4, 16},
          .channels = 3,
          .decode = decode_bc6h_signed_as_srgb,
          .decode_hdr = decode_bc6h_signed},
    Codec{.name = "bc7", .block = {4, 4, 16}, .channels = 4, .encode = encode_bc7, .decode = decode_bc7},
#ifdef KILN_ASTC
    astc_row<4>("astc4x4"),
    astc_row<5>("astc5x5"),
    astc_row<6>("astc6x6"),
    astc_row<8>("astc8x8"),
#endif
    Codec{.name = "rgba8", .block = {1, 1, 4}, .channels = 4, .encode = encode_rgba8, .decode = decode_rgba8},
    Codec{.name = "r8", .block = {1, 1, 1}, .channels = 1, .encode = encode_r8, .decode = decode_r8},
    Codec{.name = "rg8", .block = {1, 1, 2}, .channels = 2, .encode = encode_rg8, .decode = decode_rg8},
    Codec{.name = "rgba16f",
          .block = {1, 1, 8},
          .channels = 4,
          .decode = decode_rgba16f_as_srgb,
          .encode_hdr = encode_rgba16f,
          .decode_hdr = decode_rgba16f},
    Codec{.name = "bgra8", .block = {1, 1, 4}, .channels = 4, .decode = decode_bgra8},
    Codec{.name = "bgrx8", .block = {1, 1, 4}, .channels = 3, .decode = decode_bgrx8},
    Codec{.name = "bgr8", .block = {1, 1, 3}, .channels = 3, .decode = decode_bgr8},
};

}  // namespace

std::span<const Codec> codecs() {
    return codec_table;
}

const Codec* find_codec(std::string_view name) {
    const auto found = std::ranges::find(codec_table, name, &Codec::name);
    return found == codec_table.end() ? nullptr : &*found;
}

}  // namespace kiln::offline
