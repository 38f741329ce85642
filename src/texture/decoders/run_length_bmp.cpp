// BMP files in BI_RLE8 and BI_RLE4, which stb does not read. Their bottom row is first.
#include "decoders/image_bytes.hpp"

namespace kiln::offline {
namespace {

constexpr std::uint32_t bmp_file_header_size = 14, bmp_info_size = 40, bmp_rle8 = 1, bmp_rle4 = 2;

struct BmpHeader {
    explicit BmpHeader(std::string_view file) {
        ImageBytes bytes{file};
        bytes.take(10);
        data_offset = bytes.number(4);
        info_size = bytes.number(4);
        size = {bytes.number(4), bytes.number(4)};
        bytes.take(4);
        compression = bytes.number(4);
    }

    std::uint32_t data_offset, info_size, compression;
    ImageSize size = {};
};

std::array<Texel, 256> bmp_palette(std::string_view file, const BmpHeader& header) {
    std::array<Texel, 256> palette{};
    palette.fill({0, 0, 0, 255});
    ImageBytes bytes{file.substr(0, header.data_offset)};
    bytes.take(std::size_t{bmp_file_header_size} + header.info_size);
    for (std::size_t i = 0; i < palette.size() && bytes.rest.size() >= 4; ++i) {
        const std::uint8_t blue = bytes.byte(), green = bytes.byte(), red = bytes.byte();
        bytes.take(1);
        palette[i] = {red, green, blue, 255};
    }
    return palette;
}

/// Calls put(x, y, index) for each pixel that the runs give.
template <class Put>
void read_bmp_runs(std::string_view file, const BmpHeader& header, const Put& put) {
    constexpr std::uint8_t end_of_line = 0, end_of_image = 1, jump = 2;
    const bool has_nibbles = header.compression == bmp_rle4;
    const auto index_in = [&](unsigned byte, std::size_t i) {
        return !has_nibbles ? byte : i % 2 == 0 ? byte >> 4 : byte & 15;
    };
    ImageBytes bytes{file};
    bytes.take(header.data_offset);
    for (std::size_t x = 0, y = 0; y < header.size.height;) {
        const std::uint8_t count = bytes.byte(), code = bytes.byte();
        if (count != 0) {
            for (std::size_t i = 0; i < count; ++i) put(x++, y, index_in(code, i));
        } else if (code == end_of_line) {
            x = 0;
            ++y;
        } else if (code == end_of_image) {
            return;
        } else if (code == jump) {
            x += bytes.byte();
            y += bytes.byte();
        } else {
            const std::size_t per_byte = has_nibbles ? 2 : 1, size = (code + per_byte - 1) / per_byte;
            const std::string_view literals = bytes.take(size + size % 2);
            for (std::size_t i = 0; i < code; ++i)
                put(x++, y, index_in(static_cast<std::uint8_t>(literals[i / per_byte]), i));
        }
    }
}

void decode_run_length_bmp(std::string_view file, Pixels& pixels) {
    const BmpHeader header(file);
    const std::array<Texel, 256> palette = bmp_palette(file, header);
    read_bmp_runs(file, header, [](std::size_t, std::size_t, unsigned) {});  // Refuses before memory is touched.
    std::ranges::fill(pixels.rgba, palette[0]);                              // For the pixels that are skipped.
    read_bmp_runs(file, header, [&](std::size_t x, std::size_t y, unsigned index) {
        if (x < pixels.width) pixels.rgba[(pixels.height - 1 - y) * pixels.width + x] = palette[index];
    });
}

}  // namespace

bool is_run_length_bmp(std::string_view file) {
    if (file.size() < bmp_file_header_size + bmp_info_size) return false;
    const BmpHeader header(file);
    return header.info_size >= bmp_info_size && (header.compression == bmp_rle8 || header.compression == bmp_rle4);
}

const ImageDecoder run_length_bmp_decoder{[](std::string_view file) { return BmpHeader(file).size; },
                                          decode_run_length_bmp};

}  // namespace kiln::offline
