#include <gmock/gmock.h>

#include <bit>
#include <bitset>
#include <cmath>
#include <random>

#include "base/hash.hpp"
#include "codecs/bc7.hpp"
#include "texture/codec.hpp"

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb/stb_dxt.h>

namespace kiln::offline {
namespace {

constexpr std::array every_effort{Effort::fast, Effort::normal, Effort::best};

/// An image four texels wide, so that each 16 texels in a row are a block.
template <class Paint>
Pixels column_of_blocks(unsigned count, const Paint& paint) {
    Pixels pixels{4, 4 * count, {}};
    for (unsigned i = 0; i < 16 * count; ++i) pixels.rgba.push_back(paint(i / 16, i % 16));
    return pixels;
}

/// Blocks like a photograph's: one to three noisy gradients, of every contrast. A third are opaque, and some clear.
Pixels varied_blocks(unsigned count, bool with_alpha) {
    std::mt19937 random(7);
    std::array<std::array<int, 8>, 3> gradients{};
    return column_of_blocks(count, [&](unsigned block, unsigned i) {
        for (std::size_t g = 0; i == 0 && g < 24; ++g) gradients[g / 8][g % 8] = static_cast<int>(random() % 256);
        const std::array<int, 8>& own = gradients[bptc::Partition{1 + block % 7 % 3, block % 64}.subset_of(i)];
        const int along = static_cast<int>(random() % 16), contrast = 1 + static_cast<int>(block % 5);
        Texel texel{};
        for (std::size_t k = 0; k < 4; ++k) {
            const int value = gradients[0][k] + (own[k] - gradients[0][k]) * contrast / 8 +
                              (own[4 + k] - 128) * along * contrast / 128;
            texel[k] = static_cast<std::uint8_t>(std::clamp(value + static_cast<int>(random() % 3), 0, 255));
        }
        if (!with_alpha || block % 3 == 0) texel[alpha_channel] = 255;
        if (with_alpha && block % 8 == 1) texel[alpha_channel] = 0;
        return texel;
    });
}

/// The same blocks in half floats, of every brightness, with contrasts from a thousandth of a stop to several stops.
HdrPixels varied_light(unsigned count) {
    const Pixels pixels = varied_blocks(count, false);
    HdrPixels light{pixels.width, pixels.height, Buffer<HalfTexel>(pixels.rgba.size())};
    for (std::size_t i = 0; i < pixels.rgba.size(); ++i) {
        const std::size_t block = i / 16;
        for (std::size_t k = 0; k < 3; ++k)
            light.rgb[i][k] = static_cast<std::uint16_t>(0x1400 + block % 11 * (block % 13) * 150 +
                                                         (pixels.rgba[i][k] * 100U >> block % 11));
    }
    return light;
}

Pixels round_trip(std::string_view name, const Pixels& pixels, const EncodeOptions& options = {}) {
    const Codec& codec = *find_codec(name);
    return decode_level(codec, {pixels.width, pixels.height, encode_level(codec, pixels, options)});
}

double psnr_of(std::string_view name, const Pixels& pixels, Effort effort, unsigned channels) {
    const Codec& codec = *find_codec(name);
    return measure_error(codec, pixels.rgba, pixels.width, encode_level(codec, pixels, {.effort = effort}))
        .psnr(channels);
}

Texel random_texel(std::mt19937& random) {
    return std::bit_cast<Texel>(static_cast<std::uint32_t>(random()));
}

TEST(BlockEncoders, EveryInstructionSetGivesTheSameBytes) {
    for (const Codec& codec : codecs()) {
        if (!codec.encode || !codec.name.starts_with("bc")) continue;
        for (const Effort effort : every_effort) {
            const Pixels pixels = varied_blocks(effort == Effort::best ? 5 : 43, true);
            for (const std::optional<std::size_t> tested : {std::optional<std::size_t>(), {codec.channels - 1}}) {
                EncodeOptions options{.alpha_test_channel = tested, .effort = effort};
                const Buffer<char> wide = encode_level(codec, pixels, options);
                options.instructions = Instructions::baseline;
                EXPECT_TRUE(std::ranges::equal(wide, encode_level(codec, pixels, options))) << codec.name;
            }
        }
    }
}

TEST(Bc7, MoreEffortGivesLessError) {
    const Pixels pixels = varied_blocks(24, true);
    const double fast = psnr_of("bc7", pixels, Effort::fast, 0b1111),
                 normal = psnr_of("bc7", pixels, Effort::normal, 0b1111);
    EXPECT_GT(fast, psnr_of("bc3", pixels, Effort::normal, 0b1111) + 2);
    EXPECT_GT(normal, fast + 0.3);
    EXPECT_GT(psnr_of("bc7", pixels, Effort::best, 0b1111), normal + 0.5);
}

TEST(Bc7, OpaqueAndClearBlocksStaySo) {
    const Pixels pixels = varied_blocks(24, true);
    for (const Effort effort : every_effort) {
        const Pixels back = round_trip("bc7", pixels, {.effort = effort});
        for (std::size_t i = 0; i < back.rgba.size(); ++i) {
            if (i / 16 % 3 != 0 && i / 16 % 8 != 1) continue;
            ASSERT_EQ(back.rgba[i][alpha_channel], pixels.rgba[i][alpha_channel]) << i;
        }
    }
}

TEST(Bc7, EveryFlatBlockIsExact) {
    const Pixels pixels = column_of_blocks(256, [](unsigned block, unsigned) {
        return std::bit_cast<Texel>(block | (255 - block) << 8 | block * 7 % 256 << 16 | block * 11 << 24);
    });
    EXPECT_TRUE(std::ranges::equal(round_trip("bc7", pixels).rgba, pixels.rgba));
}

/// Decoding a block with two different indices gives two colours that the format can hold.
TEST(Bc7, TwoColoursThatAModeCanHoldAreExact) {
    std::mt19937 random(1);
    constexpr std::uint32_t count = 400;
    std::string bytes(count * bptc::block_bytes, '\0');
    for (std::size_t i = 0; i < count; ++i) {
        bc7::Block block{.mode = std::array{1U, 3U, 5U, 6U}[i % 4]};
        const bc7::Mode& mode = bc7::modes[block.mode];
        block.rotation = static_cast<unsigned>(random()) % (1U << mode.rotation_bits);
        Texel from = random_texel(random), to = random_texel(random);
        if (mode.p_bits == bc7::PBits::each_subset) to[0] = static_cast<std::uint8_t>((to[0] & ~2) | (from[0] & 2));
        block.endpoints = {from, to, from, to};
        const std::array indices{random() >> (32 - mode.first_index_bits), random() >> (32 - mode.first_index_bits)};
        for (unsigned texel = 0; texel < 16; ++texel)
            block.color_indices |= bptc::Indices{indices[random() % 2]} << (4 * texel);
        bc7::pack(block, &bytes[i * bptc::block_bytes]);
    }
    const Pixels pixels = decode_level(*find_codec("bc7"), {4, 4 * count, bytes});
    const Pixels back = round_trip("bc7", pixels);
    for (std::size_t i = 0; i < back.rgba.size(); ++i) ASSERT_EQ(back.rgba[i], pixels.rgba[i]) << "block " << i / 16;
}

TEST(Bc7, TwoColoursOnAPartitionAreExact) {
    std::mt19937 random(2);
    std::array<Texel, 2> colors{};
    const Pixels pixels = column_of_blocks(256, [&](unsigned block, unsigned i) {
        if (i == 0) colors = {random_texel(random), random_texel(random)};
        Texel texel = colors[bptc::Partition{2, block % 64}.subset_of(i)];
        texel[alpha_channel] = 255;
        return texel;
    });
    EXPECT_TRUE(std::ranges::equal(round_trip("bc7", pixels).rgba, pixels.rgba));
}

/// A change of these hashes needs a new `revision` in the codec's row. They also show that every platform agrees.
TEST(BlockEncoders, TheBytesAreThoseOfTheRevision) {
    const std::vector<std::pair<std::string_view, std::uint64_t>> hashes{{"bc1", 619666885548654268U},
                                                                         {"bc3", 143075350557714078U},
                                                                         {"bc4", 10129412161598511146U},
                                                                         {"bc5", 1384955354923770114U},
                                                                         {"bc7", 8580350945752103062U}};
    const Pixels pixels = varied_blocks(200, true);
    for (const auto& [name, hash] : hashes)
        EXPECT_EQ(hash_bytes(encode_level(*find_codec(name), pixels)), hash) << name;
    EXPECT_EQ(hash_bytes(encode_level(*find_codec("bc6h"), varied_light(200))), 10389651495525207166U);
}

TEST(BlockEncoders, TheErrorIsNoLargerThanThatOfStbDxt) {
    Pixels pixels = varied_blocks(500, true);
    for (const bool flat : {false, true}) {
        for (std::size_t i = 0; flat && i < pixels.rgba.size(); ++i) pixels.rgba[i] = pixels.rgba[i / 16 * 16];
        const Codec& bc3 = *find_codec("bc3");
        Buffer<char> theirs(level_size(bc3, pixels.width, pixels.height));
        for (std::size_t i = 0; i < pixels.rgba.size(); i += 16) {
            stb_compress_dxt_block(reinterpret_cast<unsigned char*>(&theirs[i]),
                                   reinterpret_cast<const unsigned char*>(&pixels.rgba[i]), 1, STB_DXT_HIGHQUAL);
        }
        const EncodingError error = measure_error(bc3, pixels.rgba, pixels.width, theirs);
        EXPECT_GE(psnr_of("bc1", pixels, Effort::normal, 0b0111), error.psnr(0b0111)) << flat;
        EXPECT_GE(psnr_of("bc3", pixels, Effort::normal, 0b0111), error.psnr(0b0111)) << flat;
        EXPECT_GE(psnr_of("bc3", pixels, Effort::normal, 0b1000), error.psnr(0b1000)) << flat;
    }
}

TEST(Bc1, TexelsAreOpaqueUnlessAlphaIsTestedAndKeepTheirColourIfItIs) {
    const Pixels pixels = column_of_blocks(50, [](unsigned block, unsigned i) {
        const auto grey = static_cast<std::uint8_t>(block % 2 == 0 ? block + i % 3 * 60 : 255 - block - i % 3 * 60);
        return i < block % 17 ? Texel{255, 0, 255, 0} : Texel{grey, grey, grey, 255};
    });
    EXPECT_FALSE(round_trip("bc1", pixels).has_alpha);
    const Pixels back = round_trip("bc1", pixels, {alpha_channel});
    for (std::size_t i = 0; i < back.rgba.size(); ++i) {
        if (pixels.rgba[i][alpha_channel] == 0 || i / 16 % 17 == 0) continue;
        for (std::size_t k = 0; k < 4; ++k) ASSERT_NEAR(back.rgba[i][k], pixels.rgba[i][k], 6) << i;
    }
}

TEST(Bc4, BlackAndWhiteStayExact) {
    Pixels pixels = varied_blocks(40, false);
    for (std::size_t i = 0; i < pixels.rgba.size(); i += 7) pixels.rgba[i][red_channel] = i % 3 == 0 ? 0 : 255;
    const Pixels back = round_trip("bc4", pixels);
    for (std::size_t i = 0; i < pixels.rgba.size(); i += 7)
        ASSERT_EQ(back.rgba[i][red_channel], pixels.rgba[i][red_channel]) << i;
}

TEST(Bc4, RangesOfUpToSevenAreExact) {
    const Pixels pixels = column_of_blocks(256, [](unsigned block, unsigned i) {
        const auto value = static_cast<std::uint8_t>(std::min(block + i % (1 + block % 8), 255U));
        return Texel{value, value, value, 255};
    });
    EXPECT_TRUE(std::ranges::equal(round_trip("bc4", pixels).rgba, pixels.rgba));
}

TEST(Bc6h, EveryModeIsUsedAndTheErrorFollowsTheContrast) {
    const Codec& codec = *find_codec("bc6h");
    const HdrPixels pixels = varied_light(1000);
    double previous = 0.06;
    for (const Effort effort : every_effort) {
        const Buffer<char> blocks = encode_level(codec, pixels, {.effort = effort});
        const HdrPixels back = decode_hdr_level(codec, {pixels.width, pixels.height, blocks});
        double share = 0;  // The root mean square error as a share of a block's range, on average.
        for (std::size_t first = 0; first < back.rgb.size(); first += 16) {
            double squared = 0;
            int range = 512;  // Half a stop. Below that, the endpoints' precision sets the error.
            for (std::size_t i = 3 * first; i < 3 * (first + 16); ++i) {
                squared += std::pow(back.rgb[i / 3][i % 3] - pixels.rgb[i / 3][i % 3], 2);
                range = std::max(range, std::abs(pixels.rgb[i / 3][i % 3] - pixels.rgb[first][i % 3]));
            }
            share += std::sqrt(squared / 48) / range / 1000;
        }
        EXPECT_LT(share, effort == Effort::fast ? 0.1 : previous);
        previous = std::min(previous, share);
        if (effort != Effort::normal) continue;
        std::bitset<32> modes;
        for (std::size_t at = 0; at < blocks.size(); at += 16)
            modes.set(static_cast<std::size_t>(blocks[at] & ((blocks[at] & 2) == 0 ? 3 : 31)));
        EXPECT_EQ(modes.count(), 14) << modes;
        EXPECT_TRUE(std::ranges::equal(blocks, encode_level(codec, pixels, {.instructions = Instructions::baseline})));
    }
}

TEST(Bc6h, FlatBlocksAreExactAndValuesOutOfRangeAreClamped) {
    const Codec& codec = *find_codec("bc6h");
    std::vector<std::pair<HalfTexel, HalfTexel>> cases{{{0x7C00, 0x7E00, 0xBC00}, {largest_half, 0, 0}}};
    for (std::uint16_t half = 0; half < largest_half; half += 97) {
        const HalfTexel texel{half, static_cast<std::uint16_t>(largest_half - half), half_one};
        cases.emplace_back(texel, texel);
    }
    HdrPixels pixels{4, static_cast<std::uint32_t>(4 * cases.size()), {}};
    for (std::size_t i = 0; i < 16 * cases.size(); ++i) pixels.rgb.push_back(cases[i / 16].first);
    const HdrPixels back = decode_hdr_level(codec, {pixels.width, pixels.height, encode_level(codec, pixels)});
    for (std::size_t i = 0; i < back.rgb.size(); ++i) ASSERT_EQ(back.rgb[i], cases[i / 16].second) << i;
}

TEST(BlockEncoders, TexelsStayOnTheirSideOfTheCutoff) {
    const Pixels pixels = varied_blocks(64, true);
    const std::vector<std::pair<std::string_view, std::size_t>> cases{{"bc7", alpha_channel},
                                                                      {"bc7", red_channel},
                                                                      {"bc1", alpha_channel},
                                                                      {"bc3", alpha_channel},
                                                                      {"bc4", red_channel}};
    for (const auto& [name, channel] : cases) {
        for (const unsigned cutoff : {1U, 100U, 128U, 255U}) {
            const Effort effort = cutoff == 100 ? Effort::fast : Effort::normal;
            const Pixels back = round_trip(name, pixels, {channel, cutoff, effort});
            for (std::size_t i = 0; i < back.rgba.size(); ++i)
                ASSERT_EQ(back.rgba[i][channel] >= cutoff, pixels.rgba[i][channel] >= cutoff) << name << " " << cutoff;
        }
    }
}

TEST(BlockEncoders, AstcKeepsNearlyAllTexelsOnTheirSideOfTheCutoff) {
    if (!find_codec("astc4x4")) GTEST_SKIP();
    const Pixels pixels = varied_blocks(256, true);
    const auto crossings = [&](std::optional<std::size_t> channel) {
        const Pixels back = round_trip("astc4x4", pixels, {channel, 100, Effort::fast});
        std::size_t count = 0;
        for (std::size_t i = 0; i < back.rgba.size(); ++i)
            count += (back.rgba[i][alpha_channel] >= 100) != (pixels.rgba[i][alpha_channel] >= 100) ? 1 : 0;
        return count;
    };
    EXPECT_GT(crossings({}), 10);
    EXPECT_EQ(crossings(alpha_channel), 0);
}

}  // namespace
}  // namespace kiln::offline
