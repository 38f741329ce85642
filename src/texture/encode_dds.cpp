#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/parallel.hpp"
#include "texture/dds.hpp"
#include "texture/gpu_texture.hpp"

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb_dxt.h>

namespace kiln::offline {
namespace {

constexpr std::size_t red = 0, green = 1, alpha = 3;
constexpr unsigned cutoff = 128;

template <class Change>
void change_texels(Pixels& pixels, const Change& change) {
    parallel_for(pixels.rgba.size(), [&](std::size_t i) { change(pixels.rgba[i]); });
}

/// A map that was saved with two channels has no blue, so its normals get the one that they imply.
void normalise(Texel& texel) {
    std::array<float, 3> v{};
    for (std::size_t k = 0; k < 3; ++k) v[k] = static_cast<float>(2 * texel[k] - 255);
    const float flat = v[0] * v[0] + v[1] * v[1];
    if (v[2] < 0) v[2] = std::sqrt(std::max(255 * 255 - flat, 0.0F));
    const float factor = 127.5F / std::sqrt(flat + v[2] * v[2]);
    for (std::size_t k = 0; k < 3; ++k) texel[k] = static_cast<std::uint8_t>(v[k] * factor + 128);
}

void move_mask_to_red(Pixels& pixels, Content content) {
    change_texels(pixels, [&](Texel& texel) {
        const int from_alpha = content == Content::opacity ? texel[alpha] : 255 - texel[alpha];
        const int brightness = (54 * texel[0] + 183 * texel[1] + 19 * texel[2] + 128) / 256;
        texel[red] = static_cast<std::uint8_t>(pixels.has_alpha ? from_alpha : brightness);
    });
}

/// For each value up to 256, how many texels have at least that.
std::array<std::size_t, 257> counts_from(const Pixels& pixels, std::size_t channel) {
    std::array<std::size_t, 257> counts{};
    for (const Texel& texel : pixels.rgba) ++counts[texel[channel]];
    std::partial_sum(counts.rbegin(), counts.rend(), counts.rbegin());
    return counts;
}

/// Averaging thins out leaves and fences until an alpha test drops them. This bends the channel's values, keeping
/// their order, 0 and 255, so that `share` of the texels reach the cutoff. Smooth alpha needs next to no bending.
void keep_coverage(Pixels& pixels, std::size_t channel, double share) {
    const std::array<std::size_t, 257> counts = counts_from(pixels, channel);
    const auto wanted = static_cast<std::size_t>(std::llround(share * static_cast<double>(pixels.rgba.size())));
    if (counts[cutoff] == wanted) return;
    unsigned border = cutoff;
    while (counts[border] < wanted) --border;
    while (counts[border + 1] > wanted) ++border;
    if (border == 0 || border == 255) return;

    // Of those with the border's value only some may pass, so they take turns.
    const std::size_t tied = counts[border] - counts[border + 1], passing = wanted - counts[border + 1];
    std::size_t turn = tied / 2;
    for (Texel& texel : pixels.rgba) {
        unsigned value = texel[channel];
        if (value == border) {
            turn += passing;
            value = turn >= tied ? cutoff : cutoff - 1;
            turn %= tied;
        } else {
            value =
                value < border ? value * cutoff / border : cutoff + (value - border) * (255 - cutoff) / (255 - border);
        }
        texel[channel] = static_cast<std::uint8_t>(value);
    }
}

struct Recipe {
    DdsFormat format = DdsFormat::bc4;
    Averaging averaging = Averaging::numbers;
    std::optional<std::size_t> tested = {};  ///< The channel that an alpha test may look at.
};

/// Rounding to a BC4 block's eight steps would carry some texels over the cutoff. This gives each the nearest step on
/// its own side. The block's ends are its greatest and least value, so there always is one.
void keep_sides(const std::array<Texel, 16>& texels, std::size_t channel, unsigned char* block) {
    const int high = block[0], low = block[1], limit = cutoff;
    if (high < limit || low >= limit) return;
    std::uint64_t indices = 0;
    for (std::size_t i = 0; i < texels.size(); ++i) {
        const int value = texels[i][channel];
        std::pair best{INT_MAX, 0};
        for (int index = 0; index < 8; ++index) {
            const int share = index < 2 ? 7 * index : index - 1, sevenths = (7 - share) * high + share * low;
            if (value >= limit ? sevenths < 7 * limit : sevenths > 7 * (limit - 1)) continue;
            best = std::min(best, {std::abs(sevenths - 7 * value), index});
        }
        indices |= static_cast<std::uint64_t>(best.second) << (3 * i);
    }
    std::memcpy(block + 2, &indices, 6);
}

void encode_block(const Recipe& recipe, const std::array<Texel, 16>& texels, unsigned char* out) {
    if (recipe.format <= DdsFormat::bc3) {
        stb_compress_dxt_block(out, reinterpret_cast<const unsigned char*>(&texels), recipe.format == DdsFormat::bc3,
                               STB_DXT_HIGHQUAL);
    } else {
        // BC5 is a BC4 block for red and another for green.
        for (std::size_t channel = red; channel <= (recipe.format == DdsFormat::bc5 ? green : red); ++channel) {
            std::array<unsigned char, 16> values{};
            for (std::size_t i = 0; i < values.size(); ++i) values[i] = texels[i][channel];
            stb_compress_bc4_block(out + 8 * channel, values.data());
        }
    }
    if (recipe.tested) keep_sides(texels, *recipe.tested, out);
}

Buffer<char> encode_level(const Pixels& pixels, const Recipe& recipe) {
    const DdsFormat format = recipe.format;
    Buffer<char> bytes(level_size(format, pixels.width, pixels.height));
    const std::size_t across = block_count(pixels.width, 4), size = level_size(format, 4, 4);
    constexpr std::size_t blocks_a_task = 2048;
    parallel_blocks(bytes.size() / size, blocks_a_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t block = begin; block < end; ++block) {
            const std::size_t left = block % across * 4, top = block / across * 4;
            std::array<Texel, 16> texels{};
            for (std::size_t i = 0; i < texels.size(); ++i) {
                texels[i] = pixels.rgba[std::min<std::size_t>(top + i / 4, pixels.height - 1) * pixels.width +
                                        std::min<std::size_t>(left + i % 4, pixels.width - 1)];
            }
            encode_block(recipe, texels, reinterpret_cast<unsigned char*>(&bytes[block * size]));
        }
    });
    return bytes;
}

Recipe recipe_for(Content content, bool has_alpha) {
    const DdsFormat color = has_alpha ? DdsFormat::bc3 : DdsFormat::bc1;
    if (content == Content::surface_color && has_alpha) return {color, Averaging::srgb_by_alpha, alpha};
    if (content == Content::surface_color || content == Content::color) return {color, Averaging::srgb};
    if (content == Content::normals) return {DdsFormat::bc5};
    if (content == Content::green_and_blue) return {DdsFormat::bc1};
    return content == Content::red ? Recipe{} : Recipe{.tested = red};
}

}  // namespace

Buffer<char> encode_dds(Pixels pixels, Content content, std::uint64_t key) {
    const Recipe recipe = recipe_for(content, pixels.has_alpha);
    if (recipe.tested == red) move_mask_to_red(pixels, content);
    if (content == Content::normals) change_texels(pixels, normalise);
    // A block's colours lie on one line, so a channel that nobody reads would cost the others precision.
    if (content == Content::green_and_blue) change_texels(pixels, [](Texel& texel) { texel[red] = 0; });
    const double share = static_cast<double>(recipe.tested ? counts_from(pixels, *recipe.tested)[cutoff] : 0) /
                         static_cast<double>(pixels.rgba.size());

    Dds dds{recipe.format, {}, key};
    std::vector<Buffer<char>> levels;
    for (std::uint32_t width = (pixels.width + 3) & ~3U, height = (pixels.height + 3) & ~3U; width + height != 0;
         width /= 2, height /= 2) {
        const bool is_original = levels.empty() && width == pixels.width && height == pixels.height;
        if (!is_original) pixels = resized(pixels, std::max(width, 1U), std::max(height, 1U), recipe.averaging);
        // The next level is averaged from this one as it is, so corrections go into a copy.
        std::optional<Pixels> corrected;
        if (!is_original && (recipe.tested || content == Content::normals)) {
            corrected = {pixels.width, pixels.height, Buffer<Texel>::copy_of(pixels.rgba)};
            recipe.tested ? keep_coverage(*corrected, *recipe.tested, share) : change_texels(*corrected, normalise);
        }
        levels.push_back(encode_level(corrected ? *corrected : pixels, recipe));
        dds.levels.push_back({pixels.width, pixels.height, levels.back()});
    }
    return write_dds(dds);
}

}  // namespace kiln::offline
