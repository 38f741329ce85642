#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "base/hash.hpp"
#include "texture/cube_map.hpp"
#include "texture/mips.hpp"

namespace kiln::offline {
namespace {

using testing::ElementsAre;

template <class Paint>
Pixels drawn(std::uint32_t width, std::uint32_t height, const Paint& paint) {
    Pixels pixels{width, height, {}};
    for (unsigned i = 0; i < width * height; ++i) {
        pixels.rgba.push_back(paint(i % width, i / width));
        pixels.has_alpha |= pixels.rgba.back()[3] != 255;
    }
    return pixels;
}

Texel grey(double value) {
    const auto level = static_cast<std::uint8_t>(std::lround(value));
    return {level, level, level, 255};
}

Pixels noise(std::uint32_t width, std::uint32_t height) {
    std::mt19937 random(5);
    return drawn(width, height,
                 [&](unsigned, unsigned) { return std::bit_cast<Texel>(static_cast<std::uint32_t>(random())); });
}

std::vector<Pixels> mips_of(Pixels pixels, const MipOptions& options) {
    std::vector<Pixels> levels;
    const std::uint32_t width = pixels.width, height = pixels.height;
    generate_mips(std::move(pixels), width, height, options, [&](const Pixels& level) {
        levels.push_back({level.width, level.height, Buffer<Texel>::copy_of(level.rgba)});
    });
    return levels;
}

/// The filter along one axis, straight from its definition.
std::vector<double> obvious_resize(const std::vector<double>& values, std::size_t count, Wrap wrap) {
    if (count == values.size()) return values;
    const int size = static_cast<int>(values.size());
    const double step = size / static_cast<double>(count), width = std::max(step, 1.0);
    const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); };
    std::vector<double> result;
    for (std::size_t i = 0; i < count; ++i) {
        const double centre = (static_cast<double>(i) + 0.5) * step - 0.5;
        double sum = 0, total = 0, low = 1e9, high = -1e9;
        for (int at = static_cast<int>(centre - 3 * width) - 1; at <= centre + 3 * width; ++at) {
            int index = wrap == Wrap::clamp ? std::clamp(at, 0, size - 1) : at;
            while (index < 0 || index >= size) {
                const int mirrored = index < 0 ? -1 - index : 2 * size - 1 - index;
                index = wrap == Wrap::mirror ? mirrored : index + (index < 0 ? size : -size);
            }
            const double x = std::abs(at - centre) / width, value = values[static_cast<std::size_t>(index)];
            const double weight = x < 3 ? sinc(x) * sinc(x / 3) : 0;
            sum += weight * value;
            total += weight;
            if (x >= 1) continue;
            low = std::min(low, value);
            high = std::max(high, value);
        }
        result.push_back(std::clamp(sum / total, low, high));
    }
    return result;
}

TEST(Resize, MatchesTheObviousFilterAtAnySizeAndWrap) {
    // The tall ones span several chunks, which overwrite the source as they go.
    for (const auto& [from, to] : std::vector<std::pair<Extent, Extent>>{{{6, 700}, {3, 350}},
                                                                         {{5, 401}, {8, 404}},
                                                                         {{7, 90}, {7, 300}},
                                                                         {{40, 301}, {3, 17}},
                                                                         {{2, 1}, {1, 1}},
                                                                         {{1, 1}, {4, 4}}}) {
        for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
            Pixels pixels = noise(from.width, from.height);
            std::vector<std::vector<double>> narrowed(to.width);
            for (std::size_t y = 0; y < from.height; ++y) {
                std::vector<double> row(from.width);
                for (std::size_t x = 0; x < from.width; ++x) row[x] = pixels.rgba[y * from.width + x][1];
                row = obvious_resize(row, to.width, Wrap::repeat);
                for (std::size_t x = 0; x < to.width; ++x) narrowed[x].push_back(row[x]);
            }
            resize(pixels, to.width, to.height, {.wrap_u = Wrap::repeat, .wrap_v = wrap});
            ASSERT_EQ(pixels.rgba.size(), to.width * to.height);
            for (std::size_t x = 0; x < to.width; ++x) {
                const std::vector<double> column = obvious_resize(narrowed[x], to.height, wrap);
                for (std::size_t y = 0; y < to.height; ++y)
                    ASSERT_NEAR(pixels.rgba[y * to.width + x][1], column[y], 0.52) << from.height << " at " << y;
            }
        }
    }
}

TEST(Resize, KeepsEveryFlatColour) {
    for (int value = 0; value < 256; ++value) {
        const auto level = static_cast<std::uint8_t>(value);
        const Texel texel{level, 0, 255, level};
        Pixels pixels = drawn(3, 2, [&](unsigned, unsigned) { return texel; });
        resize(pixels, 1, 1, {.srgb = true, .weigh_by_alpha = true});
        ASSERT_EQ(pixels.rgba[0], texel);
    }
}

TEST(Resize, GivesTheSameBytesOnEverySystem) {
    Pixels pixels = noise(64, 37);
    resize(pixels, 32, 40, {true, true, Wrap::repeat, Wrap::mirror});
    pixels = cube_face(pixels, 2, 9, Space::d3d, true);
    EXPECT_EQ(hash_bytes({reinterpret_cast<const char*>(pixels.rgba.data()), 4 * pixels.rgba.size()}),
              11995935875025271253U);
}

TEST(Resize, FitsALargestSide) {
    EXPECT_EQ(fit_within(4000, 1001, 1024), (Extent{1024, 256}));
    EXPECT_EQ(fit_within(1, 16384, 64), (Extent{1, 64}));
    EXPECT_EQ(fit_within(30, 20, UINT32_MAX), (Extent{30, 20}));
}

TEST(Mips, KeepMoreDetailAndLessAliasingThanABox) {
    const auto contrast = [](double period) {
        const auto wave = [&](unsigned x, unsigned) {
            return grey(128 + 100 * std::sin(2 * std::numbers::pi * x / period));
        };
        const std::vector<Pixels> levels = mips_of(drawn(240, 1, wave), {.filter = {.wrap_u = Wrap::repeat}});
        double squares = 0;
        for (const Texel& texel : levels[1].rgba) squares += std::pow(texel[0] - 128, 2);
        return std::sqrt(2 * squares / 120) / 100;
    };
    // A box keeps cos(pi / period) of a wave.
    EXPECT_GT(contrast(8), 0.96);
    EXPECT_GT(contrast(6), 0.90);
    EXPECT_LT(contrast(3), 0.15);
}

TEST(Mips, AnEdgeGetsNoHalo) {
    const auto edge = [](unsigned x, unsigned) { return grey(x < 15 ? 60 : 240); };
    for (const Pixels& level : mips_of(drawn(32, 2, edge), {.filter = {.srgb = true}})) {
        for (const Texel& texel : level.rgba) ASSERT_TRUE(texel[0] >= 60 && texel[0] <= 240);
    }
}

TEST(Mips, WeighByAlphaOnlyWhenAsked) {
    const auto stripes = [](unsigned x, unsigned) {
        return x % 2 == 0 ? Texel{0, 255, 0, 255} : Texel{255, 0, 255, 0};
    };
    const auto mixed = [&](bool weigh) {
        return mips_of(drawn(8, 1, stripes), {.filter = {false, weigh, Wrap::repeat}})[1].rgba[0];
    };
    EXPECT_THAT(mixed(true), ElementsAre(0, 255, 0, testing::AnyOf(127, 128)));
    EXPECT_THAT(mixed(false), testing::Each(testing::AnyOf(127, 128)));
}

TEST(Mips, TheEdgesOfACutOutGetNoSpecks) {
    std::mt19937 random(3);
    const auto leaves = [&](unsigned, unsigned) {
        return Texel{static_cast<std::uint8_t>(100 + random() % 30), 0, 0,
                     random() % 8 == 0 ? std::uint8_t{255} : std::uint8_t{0}};
    };
    for (const Pixels& level : mips_of(drawn(50, 50, leaves), {.filter = {.weigh_by_alpha = true}})) {
        for (const Texel& texel : level.rgba) ASSERT_NEAR(texel[0], 115, 15) << level.width;
    }
}

TEST(Mips, PremultiplyAsLightAndStopWhereAsked) {
    const auto glass = [](unsigned, unsigned) { return Texel{255, 0, 188, 128}; };
    const std::vector<Pixels> levels =
        mips_of(drawn(8, 8, glass), {.filter = {.srgb = true}, .premultiply = true, .levels = 2});
    ASSERT_EQ(levels.size(), 2);
    for (const Pixels& level : levels) EXPECT_THAT(level.rgba[0], ElementsAre(188, 0, 138, 128));
}

TEST(Mips, PremultipliedColourFollowsRestoredCoverage) {
    const auto fence = [](unsigned x, unsigned) {
        return Texel{255, 0, 0, x % 4 == 0 ? std::uint8_t{255} : std::uint8_t{0}};
    };
    const std::vector<Pixels> levels = mips_of(
        drawn(32, 32, fence),
        {.filter = {.wrap_u = Wrap::repeat}, .premultiply = true, .alpha_test_channel = alpha_channel, .cutoff = 200});
    EXPECT_EQ(std::ranges::count_if(levels[2].rgba, [](const Texel& texel) { return texel[3] >= 200; }), 16);
    for (const Texel& texel : levels[2].rgba) ASSERT_NEAR(texel[0], texel[3], 1);
}

TEST(Mips, ASunKeepsItsLightAndDarkensNothing) {
    HdrPixels sky{64, 64, Buffer<HalfTexel>(4096, {half_one, half_one, 0})};
    sky.rgb[21 * 64 + 30] = {to_half(40960), half_one, to_half(8)};
    generate_mips(std::move(sky), 64, 64, {}, [](const HdrPixels& level) {
        double sum = 0;
        for (const HalfTexel& texel : level.rgb) {
            sum += from_half(texel[0]);
            ASSERT_GE(from_half(texel[0]), 1);
            ASSERT_EQ(texel[1], half_one);
            ASSERT_GE(from_half(texel[2]), 0);
        }
        EXPECT_NEAR(sum / static_cast<double>(level.rgb.size()), 11, 0.02) << level.width;
    });
}

TEST(CubeMap, EachTexelShowsTheDirectionThatAGpuLooksItUpBy) {
    // The panorama holds its own direction: right, up, and towards its centre.
    const Pixels panorama = drawn(128, 64, [](unsigned x, unsigned y) {
        const double turn = std::numbers::pi * ((x + 0.5) / 64 - 1), fall = std::numbers::pi * (y + 0.5) / 64;
        const auto stored = [](double value) { return grey(127.5 + 127.5 * value)[0]; };
        return Texel{stored(std::sin(turn) * std::sin(fall)), stored(std::cos(fall)),
                     stored(std::cos(turn) * std::sin(fall)), 255};
    });
    std::mt19937 random(1);
    for (const Space space : {Space::d3d, Space::opengl, Space::d3d_z_up}) {
        std::vector<Pixels> faces(6);
        for (std::uint32_t face = 0; face < 6; ++face) faces[face] = cube_face(panorama, face, 24, space, false);
        for (int trial = 0; trial < 200; ++trial) {
            std::normal_distribution<double> normal;
            const double x = normal(random), y = normal(random), z = normal(random), length = std::hypot(x, y, z);
            // The table of cube map faces in the OpenGL specification.
            const double major = std::max({std::abs(x), std::abs(y), std::abs(z)});
            const std::array axes{x, -x, y, -y, z, -z}, s{-z, z, x, x, x, -x}, t{-y, -y, z, -z, -y, -y};
            const auto face = static_cast<std::size_t>(std::ranges::max_element(axes) - axes.begin());
            const auto index = [&](double value) { return static_cast<std::size_t>(12 * (value / major + 1)); };
            const Texel texel = faces[face].rgba[index(t[face]) * 24 + index(s[face])];
            const std::array seen = space == Space::d3d      ? std::array{x, y, z}
                                    : space == Space::opengl ? std::array{x, y, -z}
                                                             : std::array{x, z, -y};
            for (std::size_t k = 0; k < 3; ++k) ASSERT_NEAR(texel[k] / 127.5 - 1, seen[k] / length, 0.06);
        }
    }
}

}  // namespace
}  // namespace kiln::offline
