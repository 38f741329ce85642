// The only file that lists codecs. Containers, the viewer, the cache and the tests all go through this table.
#include <algorithm>

#include "texture/codec.hpp"

namespace kiln::offline {

// Defined in codecs/.
BlockEncoder encode_bc1, encode_bc3, encode_bc4, encode_bc5, encode_bc7;
BlockDecoder decode_bc1, decode_bc2, decode_bc3, decode_bc4, decode_bc5, decode_bc7;
BlockDecoder decode_rgba8, decode_bgra8, decode_bgrx8, decode_bgr8;
BlockEncoder encode_rgba8, encode_r8, encode_rg8;
BlockDecoder decode_r8, decode_rg8, decode_rgba16f_as_srgb;
HdrBlockEncoder encode_rgba16f;
HdrBlockDecoder decode_rgba16f;

namespace {

constexpr const char* s3tc = "GL_EXT_texture_compression_s3tc";
constexpr Codec::RowBits color_rows{32, 8}, explicit_alpha_rows{0, 16}, channel_rows{16, 12};

constexpr std::uint32_t gl_red = 0x1903, gl_rg = 0x8227, gl_rgba = 0x1908, gl_bgra = 0x80E1;
constexpr std::uint32_t gl_unsigned_byte = 0x1401, gl_half_float = 0x140B;

constexpr std::array codec_table{
    Codec{.name = "bc1",
          .revision = 1,
          .block = {4, 4, 8},
          .channels = 4,
          .encode = encode_bc1,
          .decode = decode_bc1,
          .four_ccs = {"DXT1"},
          .dxgi = {71, 72, 70},
          .vulkan = {133, 134},
          .opengl = {0x83F1, 0x8C4D, s3tc},
          .row_bits = {color_rows}},
    Codec{.name = "bc2",
          .block = {4, 4, 16},
          .channels = 4,
          .decode = decode_bc2,
          .four_ccs = {"DXT3"},
          .dxgi = {74, 75, 73},
          .vulkan = {135, 136},
          .opengl = {0x83F2, 0x8C4E, s3tc},
          .row_bits = {explicit_alpha_rows, color_rows}},
    Codec{.name = "bc3",
          .revision = 1,
          .block = {4, 4, 16},
          .channels = 4,
          .encode = encode_bc3,
          .decode = decode_bc3,
          .four_ccs = {"DXT5"},
          .dxgi = {77, 78, 76},
          .vulkan = {137, 138},
          .opengl = {0x83F3, 0x8C4F, s3tc},
          .row_bits = {channel_rows, color_rows}},
    Codec{.name = "bc4",
          .revision = 1,
          .block = {4, 4, 8},
          .channels = 1,
          .encode = encode_bc4,
          .decode = decode_bc4,
          .four_ccs = {"ATI1", "BC4U"},
          .dxgi = {80, 0, 79},
          .vulkan = {139},
          .opengl = {0x8DBB},
          .row_bits = {channel_rows}},
    Codec{.name = "bc5",
          .revision = 1,
          .block = {4, 4, 16},
          .channels = 2,
          .encode = encode_bc5,
          .decode = decode_bc5,
          .four_ccs = {"ATI2", "BC5U"},
          .dxgi = {83, 0, 82},
          .vulkan = {141},
          .opengl = {0x8DBD},
          .row_bits = {channel_rows, channel_rows}},
    Codec{.name = "bc7",
          .revision = 1,
          .block = {4, 4, 16},
          .channels = 4,
          .encode = encode_bc7,
          .decode = decode_bc7,
          .dxgi = {98, 99, 97},
          .vulkan = {145, 146},
          .opengl = {0x8E8C, 0x8E8D, "GL_ARB_texture_compression_bptc"}},
    Codec{.name = "rgba8",
          .block = {1, 1, 4},
          .channels = 4,
          .encode = encode_rgba8,
          .decode = decode_rgba8,
          .bit_masks = {0xFF, 0xFF00, 0xFF0000, 0xFF000000},
          .dxgi = {28, 29, 27},
          .vulkan = {37, 43},
          .opengl = {0x8058, 0x8C43, nullptr, gl_rgba, gl_unsigned_byte}},
    Codec{.name = "r8",
          .block = {1, 1, 1},
          .channels = 1,
          .encode = encode_r8,
          .decode = decode_r8,
          .dxgi = {61, 0, 60},
          .vulkan = {9},
          .opengl = {0x8229, 0, nullptr, gl_red, gl_unsigned_byte}},
    Codec{.name = "rg8",
          .block = {1, 1, 2},
          .channels = 2,
          .encode = encode_rg8,
          .decode = decode_rg8,
          .dxgi = {49, 0, 48},
          .vulkan = {16},
          .opengl = {0x822B, 0, nullptr, gl_rg, gl_unsigned_byte}},
    Codec{.name = "rgba16f",
          .block = {1, 1, 8},
          .channels = 4,
          .decode = decode_rgba16f_as_srgb,
          .encode_hdr = encode_rgba16f,
          .decode_hdr = decode_rgba16f,
          .dxgi = {10, 0, 9},
          .vulkan = {97},
          .opengl = {0x881A, 0, nullptr, gl_rgba, gl_half_float}},
    Codec{.name = "bgra8",
          .block = {1, 1, 4},
          .channels = 4,
          .decode = decode_bgra8,
          .bit_masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000},
          .dxgi = {87, 91, 90},
          .vulkan = {44, 50},
          .opengl = {0x8058, 0x8C43, nullptr, gl_bgra, gl_unsigned_byte}},
    Codec{.name = "bgrx8",
          .block = {1, 1, 4},
          .channels = 3,
          .decode = decode_bgrx8,
          .bit_masks = {0xFF0000, 0xFF00, 0xFF, 0},
          .dxgi = {88, 93, 92}},
    Codec{.name = "bgr8",
          .block = {1, 1, 3},
          .channels = 3,
          .decode = decode_bgr8,
          .bit_masks = {0xFF0000, 0xFF00, 0xFF, 0}},
};

}  // namespace

std::span<const Codec> codecs() {
    return codec_table;
}

const Codec* find_codec(std::string_view name) {
    const auto found = std::ranges::find(codec_table, name, &Codec::name);
    return found == codec_table.end() ? nullptr : &*found;
}

const Codec& choose_codec(TextureUsage usage, bool has_alpha) {
    switch (usage) {
        case TextureUsage::base_color:
        case TextureUsage::color:
            return *find_codec(has_alpha ? "bc3" : "bc1");
        case TextureUsage::normal:
            return *find_codec("bc5");
        case TextureUsage::metallic_roughness:
            return *find_codec("bc1");
        case TextureUsage::scalar:
        case TextureUsage::opacity:
        case TextureUsage::transparency:
            break;
    }
    return *find_codec("bc4");
}

}  // namespace kiln::offline
