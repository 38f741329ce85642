#include <gmock/gmock.h>
#include <squish.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <set>

#include "base/discard.hpp"
#include "support/files.hpp"
#include "texture/choose_codec.hpp"
#include "texture/container.hpp"
#include "texture/gpu_texture.hpp"

namespace kiln::offline {
namespace {

using testing::ElementsAre;

std::uint8_t byte(double value) {
    return static_cast<std::uint8_t>(std::lround(value));
}

Pixels painted(std::uint32_t width, std::uint32_t height, const std::function<Texel(unsigned, unsigned)>& paint) {
    Pixels pixels{width, height, {}};
    for (unsigned y = 0; y < height; ++y) {
        for (unsigned x = 0; x < width; ++x) pixels.rgba.push_back(paint(x, y));
    }
    for (const Texel& texel : pixels.rgba) pixels.has_alpha |= texel[3] != 255;
    return pixels;
}

Pixels plain(Texel texel, std::uint32_t width = 8, std::uint32_t height = 8) {
    return painted(width, height, [&](unsigned, unsigned) { return texel; });
}

Pixels sample(const std::string& name) {
    return decode_image(test::read_file(test::in_repository("samples/house/textures/" + name))).value();
}

Pixels squish_decoded(std::string_view codec, const EncodedLevel& level) {
    Pixels pixels = plain({}, level.width, level.height);
    const auto decode = [&](Pixels& into, const char* blocks, int flags) {
        squish::DecompressImage(into.rgba[0].data(), static_cast<int>(level.width), static_cast<int>(level.height),
                                blocks, flags);
    };
    if (codec != "bc4" && codec != "bc5") {
        decode(pixels, level.bytes.data(),
               codec == "bc1"   ? squish::kDxt1
               : codec == "bc2" ? squish::kDxt3
                                : squish::kDxt5);
        return pixels;
    }
    // squish reads a BC4 block only as the alpha half of a BC3 one.
    const std::size_t channels = codec == "bc5" ? 2 : 1;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        std::string blocks;
        for (std::size_t at = 8 * channel; at < level.bytes.size(); at += 8 * channels) {
            blocks.append(&level.bytes[at], 8).append(8, '\0');
        }
        Pixels alpha = plain({}, level.width, level.height);
        decode(alpha, blocks.data(), squish::kDxt5);
        for (std::size_t i = 0; i < alpha.rgba.size(); ++i) pixels.rgba[i][channel] = alpha.rgba[i][3];
    }
    return pixels;
}

const TextureRecipe as_color{.codec = "bc1"}, as_data{.usage = TextureUsage::data, .srgb = false, .codec = "bc1"},
    as_normals{.usage = TextureUsage::normal, .srgb = false, .codec = "bc5"},
    as_scalar{.usage = TextureUsage::scalar, .srgb = false, .codec = "bc4"},
    as_cut_out{.alpha_is_opacity = true, .cutoff = alpha_test_cutoff, .codec = "bc3"},
    as_mask{.usage = TextureUsage::scalar,
            .srgb = false,
            .channel = alpha_channel,
            .cutoff = alpha_test_cutoff,
            .codec = "bc4"};

Buffer<char> encode_dds(const Pixels& pixels, const TextureRecipe& recipe) {
    const std::string png = encode_png(pixels);
    return cook_texture({{png}}, recipe, 0).file;
}

TEST(Discard, LeavesTheCopyAndTheNeighboursWhole) {
    constexpr std::size_t size = std::size_t{5} << 20;
    const std::string expected = std::string(size / 2, 'a') + std::string(size / 2, 'b');
    Buffer<char> from = Buffer<char>::copy_of(expected), to;
    append_and_discard(to, std::span(from).subspan(1, size - 2));
    EXPECT_TRUE(std::string_view(to.data(), to.size()) == expected.substr(1, size - 2));
    EXPECT_EQ(from[0], 'a');
    EXPECT_EQ(from.back(), 'b');
}

struct Encoded {
    std::string_view codec;
    std::vector<Pixels> levels;
};

Encoded encoded(const Pixels& pixels, const TextureRecipe& recipe) {
    const Buffer<char> file = encode_dds(pixels, recipe);
    test::keep_as_seed("dds", {file.begin(), file.end()});
    const EncodedTexture dds = parse_texture(file).value();
    Encoded result{dds.codec->name, {}};
    for (const EncodedLevel& level : dds.levels) result.levels.push_back(squish_decoded(dds.codec->name, level));
    return result;
}

double psnr(const Pixels& a, const Pixels& b, std::size_t channels) {
    double sum = 0;
    for (std::size_t i = 0; i < a.rgba.size(); ++i) {
        for (std::size_t k = 0; k < channels; ++k) sum += std::pow(a.rgba[i][k] - b.rgba[i][k], 2);
    }
    return 10 * std::log10(255.0 * 255 * static_cast<double>(a.rgba.size() * channels) / sum);
}

double coverage(const Pixels& pixels, std::size_t channel) {
    double passing = 0;
    for (const Texel& texel : pixels.rgba) passing += texel[channel] >= 128;
    return passing / static_cast<double>(pixels.rgba.size());
}

TEST(Pixels, SurviveBeingWrittenAsPng) {
    for (const int alpha : {255, 7}) {
        const Pixels pixels = painted(5, 3, [&](unsigned x, unsigned y) {
            return Texel{byte(x * 50), byte(y * 90), 3, byte(alpha)};
        });
        const Pixels back = decode_image(encode_png(pixels)).value();
        EXPECT_EQ(back.width, 5);
        EXPECT_EQ(back.has_alpha, alpha != 255);
        EXPECT_TRUE(std::ranges::equal(back.rgba, pixels.rgba));
    }
}

TEST(Pixels, ATgaHasAlphaOnlyIfItDeclaresAttributeBits) {
    std::string tga = test::tga_image(1, 2, 3) + 'x';
    tga[16] = 32;
    EXPECT_EQ(decode_image(tga).value().rgba[0], (Texel{1, 2, 3, 255}));
    tga[17] = 8;
    EXPECT_EQ(decode_image(tga).value().rgba[0], (Texel{1, 2, 3, 'x'}));
}

TEST(Pixels, AFileThatIsCutShortIsNotDecoded) {
    std::string tga = test::tga_image(1, 2, 3).substr(0, 18);
    tga[12] = 50;
    tga[14] = 4;
    tga.append(50 * 4 * static_cast<std::size_t>(tga[16] / 8), 'x');
    const Buffer<char> dds = encode_dds(plain({1, 2, 3, 255}), as_color);
    for (const std::string& file : {tga, "P6 9 9 255\n" + std::string(243, 'x'), encode_png(plain({1, 2, 3, 255})),
                                    std::string(dds.begin(), dds.end())}) {
        EXPECT_TRUE(decode_image(file)) << file.substr(0, 3);
        for (std::size_t size = 0; size < file.size(); ++size) {
            ASSERT_FALSE(decode_image({file.data(), size})) << file.substr(0, 3) << " at " << size;
        }
    }
}

TEST(Dds, AnyBlocksDecodeAsInAnIndependentReader) {
    std::mt19937 random(1);
    for (const std::string_view name : {"bc1", "bc2", "bc3", "bc4", "bc5"}) {
        const Codec& codec = *find_codec(name);
        std::string bytes(level_size(codec, 30, 21), '\0');
        for (char& c : bytes) c = static_cast<char>(random());
        const Pixels ours = decode_image(write_dds({&codec, {{30, 21, bytes}}})).value();
        const Pixels theirs = squish_decoded(name, {30, 21, bytes});
        const std::size_t channels = name == "bc4" ? 1 : name == "bc5" ? 2 : 4;
        for (std::size_t i = 0; i < ours.rgba.size(); ++i) {
            // Readers round the ends and the steps between them in their own ways.
            for (std::size_t k = 0; k < channels; ++k) ASSERT_NEAR(ours.rgba[i][k], theirs.rgba[i][k], 2) << i;
        }
    }
}

TEST(Dds, ReadsUncompressedFiles) {
    std::array<std::uint32_t, 33> words{0x20534444, 124, 0x100F, 1, 1};
    const std::array<std::uint32_t, 8> format{32, 0x41, 0, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000};
    std::ranges::copy(format, words.begin() + 19);
    words[32] = 0x04010203;
    const auto read = [&] { return decode_image({reinterpret_cast<const char*>(words.data()), sizeof words}); };
    EXPECT_THAT(read().value().rgba[0], ElementsAre(1, 2, 3, 4));
    words[20] = 0x40;
    EXPECT_THAT(read().value().rgba[0], ElementsAre(1, 2, 3, 255));
    words[28] = 0xFE00;  // A cube map.
    EXPECT_FALSE(read());
}

TEST(GpuTexture, EachUsageStaysNearTheImage) {
    const Encoded color = encoded(sample("Brick.png"), as_color);
    EXPECT_EQ(color.codec, "bc1");
    EXPECT_GT(psnr(color.levels[0], sample("Brick.png"), 3), 32);
    const Encoded normals = encoded(sample("Brick_normal.png"), as_normals);
    EXPECT_EQ(normals.codec, "bc5");
    EXPECT_GT(psnr(normals.levels[0], sample("Brick_normal.png"), 2), 36);
    const Encoded height = encoded(sample("Brick.png"), as_scalar);
    EXPECT_EQ(height.codec, "bc4");
    EXPECT_GT(psnr(height.levels[0], sample("Brick.png"), 1), 38);
    const Encoded glass = encoded(plain({255, 0, 0, 77}), as_cut_out);
    EXPECT_EQ(glass.codec, "bc3");
    for (const Pixels& level : glass.levels) EXPECT_THAT(level.rgba[0], ElementsAre(255, 0, 0, 77));
}

TEST(FlatArt, IsToldFromPhotographsThatHaveFewColours) {
    std::mt19937 random(3);
    const auto speckled = [&](std::uint32_t width, std::uint32_t height, unsigned colors, bool is_grey) {
        return painted(width, height, [&](unsigned, unsigned) {
            const auto value = static_cast<std::uint8_t>(random() % colors);
            return Texel{value, is_grey ? value : std::uint8_t{7}, value, 255};
        });
    };
    EXPECT_TRUE(is_flat_art(speckled(80, 80, 200, false)));
    EXPECT_TRUE(is_flat_art(speckled(80, 80, 4, true)));
    EXPECT_FALSE(is_flat_art(speckled(80, 80, 200, true)));
    EXPECT_FALSE(is_flat_art(speckled(513, 512, 200, false)));
    EXPECT_TRUE(is_flat_art(painted(128, 128, [](unsigned x, unsigned y) {
        return Texel{byte(x >> 4), byte(y), 0, 255};
    })));
    EXPECT_FALSE(is_flat_art(painted(128, 128, [](unsigned x, unsigned y) {
        return Texel{byte(x), byte(y), 0, 255};
    })));
}

TEST(GpuTexture, AScalarMovesToRed) {
    TextureRecipe recipe = as_mask;
    EXPECT_EQ(encoded(plain({10, 10, 10, 200}), recipe).levels[0].rgba[0][0], 200);
    recipe.inverts = true;
    EXPECT_EQ(encoded(plain({10, 10, 10, 200}), recipe).levels[0].rgba[0][0], 55);
}

TEST(GpuTexture, TheKeyCoversEachPartOfTheRecipe) {
    const std::vector<TextureRecipe> recipes{{},
                                             {.usage = TextureUsage::data},
                                             {.srgb = false},
                                             {.channel = 1},
                                             {.inverts = true},
                                             {.alpha_is_opacity = true},
                                             {.premultiply = true},
                                             {.cutoff = 9},
                                             {.free_layout = true},
                                             {.cube = true},
                                             {.panorama_space = Space::gltf},
                                             {.mips = false},
                                             {.wrap_u = Wrap::clamp},
                                             {.wrap_v = Wrap::clamp},
                                             {.max_side = 8},
                                             {.whole_blocks = false},
                                             {.interface_art = true},
                                             {.bottom_up = true},
                                             {.codec = "bc7"},
                                             {.effort = Effort::best},
                                             {.container = Container::ktx2},
                                             {.zstd = true},
                                             {.may_keep_png = true}};
    std::set<std::uint64_t> keys{texture_key(2, {}, Treatment::encode), texture_key(1, {}, Treatment::repack)};
    for (const TextureRecipe& recipe : recipes) keys.insert(texture_key(1, recipe, Treatment::encode));
    EXPECT_EQ(keys.size(), recipes.size() + 2);
}

TEST(GpuTexture, EverySizeGetsAWholeChainOfItsColour) {
    for (const unsigned width : {1U, 2U, 3U, 7U, 12U, 45U, 100U}) {
        for (const unsigned height : {1U, 4U, 6U, 67U, 131U, 300U}) {
            const Encoded result = encoded(plain({99, 0, 0, 255}, width, height), as_scalar);
            EXPECT_EQ(result.levels[0].width, (width + 3) / 4 * 4);
            EXPECT_EQ(result.levels.back().rgba.size(), 1);
            for (const Pixels& level : result.levels) {
                for (const Texel& texel : level.rgba) ASSERT_EQ(texel[0], 99) << width << 'x' << height;
            }
        }
    }
}

TEST(GpuTexture, RowsStayInPlaceAcrossTasks) {
    const auto ramp = [](unsigned, unsigned y) { return Texel{byte(y / 2.0), 0, 0, 255}; };
    TextureRecipe clamped = as_scalar;
    clamped.wrap_v = Wrap::clamp;
    const Encoded result = encoded(painted(4, 510, ramp), clamped);
    for (std::size_t level = 0; level < 3; ++level) {
        const Pixels& pixels = result.levels[level];
        for (std::size_t y = 0; y < pixels.height; ++y) {
            ASSERT_NEAR(pixels.rgba[y * pixels.width][0], (static_cast<double>(y) + 0.5) * 255 / pixels.height, 1.5);
        }
    }
}

TEST(GpuTexture, ColoursAreAveragedAsLightAndNumbersAsNumbers) {
    const auto checker = [](unsigned x, unsigned y) {
        const std::uint8_t value = (x + y) % 2 == 0 ? 0 : 255;
        return Texel{value, value, value, 255};
    };
    EXPECT_NEAR(encoded(painted(8, 8, checker), as_color).levels[1].rgba[0][1], 188, 1);
    EXPECT_NEAR(encoded(painted(8, 8, checker), as_scalar).levels[1].rgba[0][0], 128, 1);
    EXPECT_NEAR(encoded(painted(8, 8, checker), as_data).levels[1].rgba[0][1], 128, 1);
}

TEST(GpuTexture, TheColourUnderClearTexelsDoesNotBleed) {
    const auto stripes = [](unsigned x, unsigned) { return x % 2 == 0 ? Texel{0, 255, 0, 255} : Texel{255, 0, 0, 0}; };
    const Texel texel = encoded(painted(8, 8, stripes), as_cut_out).levels[1].rgba[0];
    EXPECT_THAT(std::span(texel).first(3), ElementsAre(0, 255, 0));
}

TEST(GpuTexture, NormalsKeepUnitLength) {
    // The mean of (1, 0, 0) and (0, 0, 1) points along (0.707, 0, 0.707).
    const auto ridges = [](unsigned x, unsigned) {
        return x % 2 == 0 ? Texel{255, 128, 128, 255} : Texel{128, 128, 255, 255};
    };
    const Encoded result = encoded(painted(8, 8, ridges), as_normals);
    for (const Pixels& level : std::span(result.levels).subspan(1)) {
        EXPECT_NEAR(level.rgba[0][0], 127.5 * 1.7071, 1);
    }
    EXPECT_NEAR(encoded(plain({200, 128, 0, 255}), as_normals).levels[0].rgba[0][0], 200, 1);
}

TEST(GpuTexture, LeavesAndFencesDoNotFadeUnderAnAlphaTest) {
    std::mt19937 random(2);
    const std::function<bool(unsigned, unsigned)> fence = [](unsigned x, unsigned) { return x % 4 == 0; };
    const std::function<bool(unsigned, unsigned)> leaves = [&](unsigned, unsigned) { return random() % 5 == 0; };
    for (const auto& solid : {fence, leaves}) {
        for (const TextureRecipe& recipe : {as_cut_out, as_mask}) {
            Pixels pixels = painted(128, 128, [&](unsigned x, unsigned y) {
                return Texel{0, 99, 0, byte(255 * solid(x, y))};
            });
            const double before = coverage(pixels, 3);
            const Encoded result = encoded(pixels, recipe);
            for (const Pixels& level : std::span(result.levels).first(5)) {
                EXPECT_NEAR(coverage(level, recipe.usage == TextureUsage::scalar ? 0 : 3), before, 0.01) << level.width;
            }
        }
    }
}

TEST(RowOrder, ReversingBlocksLosesNothingInAnyCodec) {
    std::mt19937 random(2);
    for (const Codec& codec : codecs()) {
        if (codec.is_compressed() && codec.row_bits[0].count == 0) continue;
        for (const std::uint32_t height : {1U, 2U, 3U, 4U, 12U}) {
            std::string bytes(level_size(codec, 8, height), '\0');
            for (char& c : bytes) c = static_cast<char>(random());
            const EncodedTexture texture{&codec, {{8, height, bytes}}};
            const EncodedTexture reversed = with_rows_reversed(texture).value();
            const Pixels before = decode_level(codec, texture.levels[0]),
                         after = decode_level(codec, reversed.levels[0]);
            for (std::size_t i = 0; i < before.rgba.size(); ++i)
                ASSERT_EQ(after.rgba[i], before.rgba[(height - 1 - i / 8) * 8 + i % 8]) << codec.name << " " << height;
            EXPECT_TRUE(std::ranges::equal(decode_image(write_dds(reversed)).value().rgba, before.rgba));
        }
    }
    const std::string blocks(16, '\0');
    EXPECT_FALSE(with_rows_reversed({find_codec("bc1"), {{4, 6, blocks}}}));
}

TEST(Cutoff, CoverageIsKeptAtTheMaterialsOwn) {
    const auto fence = [](unsigned x, unsigned) { return Texel{0, 0, 0, byte(x % 4 == 0 ? 255 : 0)}; };
    const Encoded result = encoded(painted(32, 32, fence), {.alpha_is_opacity = true, .cutoff = 200, .codec = "bc3"});
    for (std::size_t level = 0; level < 4; ++level) {
        const Pixels& pixels = result.levels[level];
        const auto passing = std::ranges::count_if(pixels.rgba, [](const Texel& texel) { return texel[3] >= 200; });
        EXPECT_EQ(4 * passing, std::ssize(pixels.rgba)) << level;
    }
}

}  // namespace
}  // namespace kiln::offline
