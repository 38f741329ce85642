// These tests go over the codec table, so a new row is tested without an edit here.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "shared/texture_formats.hpp"
#include "texture/container.hpp"
#include "texture/gpu_texture.hpp"

namespace kiln::offline {
namespace {

std::string random_bytes(std::size_t size) {
    std::mt19937 random(3);
    std::string bytes(size, '\0');
    for (char& c : bytes) c = static_cast<char>(random());
    return bytes;
}

/// Smooth enough for any codec, and different in each channel and direction, so that a misplaced texel shows.
Pixels gradient(std::uint32_t width, std::uint32_t height) {
    Pixels pixels{width, height, {}};
    for (unsigned y = 0; y < height; ++y) {
        for (unsigned x = 0; x < width; ++x) {
            pixels.rgba.push_back({static_cast<std::uint8_t>(x + y), static_cast<std::uint8_t>(250 - x),
                                   static_cast<std::uint8_t>(2 * y), 255});
        }
    }
    return pixels;
}

Buffer<char> written(const EncodedTexture& texture) {
    return fits_dds(*texture.codec) ? write_dds(texture) : write_ktx2(texture);
}

class EachCodec : public testing::TestWithParam<std::size_t> {
protected:
    const Codec& codec = codecs()[GetParam()];
};

INSTANTIATE_TEST_SUITE_P(Codecs, EachCodec, testing::Range(std::size_t{0}, codecs().size()),
                         [](const auto& row) { return std::string(codecs()[row.param].name); });

TEST_P(EachCodec, LevelsSurviveTheContainerAndDecode) {
    const std::string top = random_bytes(level_size(codec, 13, 7)), next = random_bytes(level_size(codec, 6, 3));
    const Buffer<char> file = written({&codec, {{13, 7, top}, {6, 3, next}}, 0x0123456789ABCDEF});
    const EncodedTexture parsed = parse_texture(file).value();
    EXPECT_EQ(parsed.codec, &codec);
    EXPECT_EQ(parsed.key, 0x0123456789ABCDEF);
    ASSERT_EQ(parsed.levels.size(), 2);
    EXPECT_TRUE(std::ranges::equal(parsed.levels[0].bytes, top));
    EXPECT_TRUE(std::ranges::equal(parsed.levels[1].bytes, next));
    EXPECT_FALSE(parse_texture({file.data(), file.size() - 1}));

    const Pixels pixels = decode_image(file).value();
    EXPECT_EQ(pixels.rgba.size(), 13 * 7);
    EXPECT_TRUE(codec.channels == 4 || !pixels.has_alpha);
    for (const Texel& texel : pixels.rgba)
        ASSERT_TRUE(codec.channels > 1 || (texel[0] == texel[1] && texel[0] == texel[2]));
}

TEST(Codecs, EachEncoderRoundTripsThroughTheContainer) {
    for (const Codec& codec : codecs()) {
        if (!codec.encode) continue;
        const Pixels source = gradient(131, 70);  // Partial blocks at two edges.
        const Buffer<char> blocks = encode_level(codec, source);
        const Pixels back = decode_image(written({&codec, {{source.width, source.height, blocks}}})).value();
        ASSERT_EQ(back.rgba.size(), source.rgba.size()) << codec.name;
        for (std::size_t i = 0; i < back.rgba.size(); ++i) {
            for (std::size_t k = 0; k < codec.channels; ++k)
                ASSERT_NEAR(back.rgba[i][k], source.rgba[i][k], 8) << codec.name << " at " << i;
        }

        if (!codec.is_compressed()) continue;
        const std::string png = encode_png(gradient(45, 6));
        const Buffer<char> file =
            cook_texture({{png}}, {.codec = std::string(codec.name), .container = Container::ktx2}, 0).file;
        const EncodedTexture parsed = parse_texture(file).value();
        EXPECT_EQ(parsed.codec, &codec);
        EXPECT_EQ(parsed.levels.front().width, fits_dds(codec) ? 48 : 45) << codec.name;
        EXPECT_EQ(decode_level(codec, parsed.levels.back()).rgba.size(), 1) << codec.name;
    }
}

void expect_strips_like_the_whole(Pixels source) {
    source.rgba[100] = {9, 0, 200, 40};
    for (const Codec& codec : codecs()) {
        if (!codec.encode) continue;
        const Buffer<char> whole = encode_level(codec, source);
        Buffer<char> joined;
        EncodingError error;
        const std::uint32_t step = 2 * codec.block.height;
        for (std::uint32_t top = 0; top < source.height; top += step) {
            const std::uint32_t height = std::min(step, source.height - top);
            const std::span<const Texel> rows(&source.rgba[top * source.width], height * source.width);
            Buffer<char> strip(level_size(codec, source.width, height));
            encode_rows(codec, rows, source.width, {}, strip);
            error += measure_error(codec, rows, source.width, strip);
            joined.append(strip);
        }
        EXPECT_TRUE(std::ranges::equal(joined, whole)) << codec.name;

        const Pixels back = decode_level(codec, {source.width, source.height, whole});
        EncodingError expected;
        for (std::size_t i = 0; i < back.rgba.size(); ++i) {
            for (std::size_t k = 0; k < codec.channels; ++k) {
                const auto difference = static_cast<std::uint8_t>(std::abs(back.rgba[i][k] - source.rgba[i][k]));
                expected.squared[k] += std::uint64_t{difference} * difference;
                expected.largest[k] = std::max(expected.largest[k], difference);
            }
        }
        EXPECT_EQ(error.texels, source.rgba.size()) << codec.name;
        EXPECT_EQ(error.squared, expected.squared) << codec.name;
        EXPECT_EQ(error.largest, expected.largest) << codec.name;
        EXPECT_TRUE(codec.is_compressed() || std::isinf(error.psnr(0b1111))) << codec.name;
    }
}

TEST(Codecs, StripsGiveTheBytesAndTheErrorOfTheWhole) {
    expect_strips_like_the_whole(gradient(21, 29));
    expect_strips_like_the_whole(gradient(24, 28));  // Whole blocks are measured in another way.
}

TEST(Codecs, TheErrorIsInDecibelsAndKnowsItsWorstBlock) {
    const Codec& codec = *find_codec("bc4");
    Pixels pixels{8, 4, Buffer<Texel>(32, {100, 0, 0, 255})};
    const Buffer<char> blocks = encode_level(codec, pixels);
    pixels.rgba[5][red_channel] = 108;
    const EncodingError error = measure_error(codec, pixels.rgba, 8, blocks);
    EXPECT_NEAR(error.psnr(0b0001), 45.12, 0.01);
    EXPECT_EQ(error.worst_block, 2);
}

TEST(Half, EveryFiniteValueSurvivesAndOthersRoundToTheNearest) {
    for (unsigned bits = 0; bits < 0x7C00; ++bits) {
        const auto half = static_cast<std::uint16_t>(bits);
        ASSERT_EQ(to_half(from_half(half)), half);
    }
    EXPECT_EQ(to_half(-2.0F), 0xC000);
    EXPECT_EQ(to_half(1 + 0x1p-11F), half_one);  // A tie goes to the even neighbour.
    EXPECT_EQ(to_half(1 + 0x3p-11F), half_one + 2);
    EXPECT_EQ(to_half(0x1.8p-24F), 2);
    EXPECT_EQ(to_half(1e9F), 0x7BFF);
    EXPECT_EQ(to_half(std::nanf("")), 0);
    EXPECT_EQ(to_srgb8({to_half(0.2159F), to_half(7), to_half(-1)}), (Texel{128, 255, 0, 255}));
}

TEST(Codecs, BitMasksDescribeWhatTheDecoderReads) {
    for (const Codec& codec : codecs()) {
        for (std::size_t channel = 0; channel < 4; ++channel) {
            const std::uint32_t mask = format::row_of(format_of(codec)).legacy.bit_masks[channel];
            if (mask == 0) continue;
            std::string bytes(codec.block.bytes, '\0');
            std::memcpy(bytes.data(), &mask, bytes.size());
            Texel expected{0, 0, 0, static_cast<std::uint8_t>(codec.channels == 4 ? 0 : 255)};
            expected[channel] = 255;
            EXPECT_EQ(decode_level(codec, {1, 1, bytes}).rgba[0], expected) << codec.name;
        }
    }
}

}  // namespace
}  // namespace kiln::offline
