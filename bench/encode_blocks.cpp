// Encodes an image's top level on one core, writes the blocks, and prints the best round's millions of texels a second.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>

#include "base/parallel.hpp"
#include "texture/codec.hpp"

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb/stb_dxt.h>

namespace {

using namespace kiln::offline;

/// Takes the place of a codec's encoder, so that both are fed their blocks by the same code.
template <std::size_t Channels>
void encode_with_stb(std::span<const Texel> texels, const EncodeOptions&, std::span<char> blocks) {
    const std::size_t count = texels.size() / 16, size = blocks.size() / count;
    for (std::size_t i = 0; i < count; ++i) {
        auto* block = reinterpret_cast<unsigned char*>(&blocks[i * size]);
        std::array<unsigned char, 16 * std::size_t{Channels == 3 ? 4 : Channels}> values{};
        const std::size_t stride = values.size() / 16;
        for (std::size_t j = 0; j < 16; ++j) std::memcpy(&values[j * stride], &texels[16 * i + j], stride);
        if (Channels == 1) stb_compress_bc4_block(block, values.data());
        if (Channels == 2) stb_compress_bc5_block(block, values.data());
        if (Channels >= 3) stb_compress_dxt_block(block, values.data(), Channels == 4, STB_DXT_HIGHQUAL);
    }
}

BlockEncoder* stb_encoder(std::string_view codec) {
    return codec == "bc1"   ? encode_with_stb<3>
           : codec == "bc3" ? encode_with_stb<4>
           : codec == "bc4" ? encode_with_stb<1>
           : codec == "bc5" ? encode_with_stb<2>
                            : nullptr;
}

}  // namespace

int main(int argc, char** argv) {
    const Codec* found = argc == 6 ? find_codec(argv[2]) : nullptr;
    if (!found) {
        std::fputs("usage: bench_encode_blocks IMAGE CODEC fast|normal|best|stb_dxt ROUNDS OUTPUT\n", stderr);
        return 2;
    }
    const std::string_view encoder = argv[3];
    Codec codec = *found;
    if (encoder == "stb_dxt") codec.encode = stb_encoder(codec.name);
    const EncodeOptions options{.effort = encoder == "fast"   ? Effort::fast
                                          : encoder == "best" ? Effort::best
                                                              : Effort::normal};
    std::ifstream file(argv[1], std::ios::binary);
    const std::optional<Pixels> pixels = decode_image(std::string(std::istreambuf_iterator<char>(file), {}));
    if (!pixels || !codec.encode) {
        std::fprintf(stderr, "%s: cannot be encoded so\n", argv[1]);
        return 1;
    }
    Buffer<char> blocks;
    std::clock_t best = std::numeric_limits<std::clock_t>::max();
    with_threads(1, [&] {
        for (int round = std::stoi(argv[4]); round > 0; --round) {
            const std::clock_t start = std::clock();
            blocks = encode_level(codec, *pixels, options);
            best = std::min(best, std::clock() - start);
        }
    });
    std::ofstream(argv[5], std::ios::binary).write(blocks.data(), static_cast<std::streamsize>(blocks.size()));
    std::printf("%f\n", static_cast<double>(pixels->rgba.size()) / static_cast<double>(best) * CLOCKS_PER_SEC / 1e6);
}
