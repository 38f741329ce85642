#include "texture/choose_codec.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_set>
#include <utility>

namespace kiln::offline {
namespace {

/// Up to this many texels, compression saves 16 KB at most.
constexpr std::size_t small_texels = std::size_t{64} * 64;
/// Up to this many, the bytes are worth spending to avoid a stretch or a visible error.
constexpr std::size_t modest_texels = std::size_t{256} * 256;
/// Beyond this many, an uncompressed texture takes over 22 MB.
constexpr std::size_t most_flat_texels = std::size_t{2048} * 2048;

constexpr Tolerance no_error{0, 0};
/// 46 dB, which is the best that BC7 reaches on photographs.
constexpr Tolerance unseen_error{1.28F, 12};

/// Whether few columns differ from their left neighbours, or few rows from the rows above.
bool is_made_of_stripes(const Pixels& pixels) {
    const auto few = [](std::uint32_t side) { return std::min<std::size_t>(side / 8, 128); };
    const std::size_t width = pixels.width;
    std::size_t rows = 0, columns = 0;
    std::vector<bool> is_edge(width);
    for (std::size_t y = 0; y < pixels.height; ++y) {
        const Texel* row = &pixels.rgba[y * width];
        if (y != 0 && std::memcmp(row, row - width, width * sizeof(Texel)) == 0) continue;
        if (++rows > few(pixels.height) && columns > few(pixels.width)) return false;
        for (std::size_t x = 1; x < width; ++x) {
            if (is_edge[x] || std::bit_cast<std::uint32_t>(row[x]) == std::bit_cast<std::uint32_t>(row[x - 1]))
                continue;
            is_edge[x] = true;
            ++columns;
        }
    }
    return rows <= few(pixels.height) || columns <= few(pixels.width);
}

/// A grey photograph has only 256 colours too, and so has a mask of one colour, so those must have far fewer. So must
/// a large image in which most texels differ from their neighbours: that is a photograph that was quantised to save
/// space.
bool has_few_colors(const Pixels& pixels) {
    constexpr std::size_t most_colors = 256, most_shades = 32, largest_sprite_sheet = std::size_t{512} * 512;
    std::size_t runs = 0;
    std::unordered_set<std::uint32_t> texels, hues;
    std::uint32_t last = ~std::bit_cast<std::uint32_t>(pixels.rgba[0]);
    for (const Texel& texel : pixels.rgba) {
        const auto bits = std::bit_cast<std::uint32_t>(texel);
        if (std::exchange(last, bits) == bits) continue;
        ++runs;
        if (texel[alpha_channel] == 0 || !texels.insert(bits).second) continue;
        if (texels.size() > most_colors) return false;
        hues.insert(static_cast<std::uint32_t>((255 + texel[0] - texel[1]) << 16 | (255 + texel[2] - texel[1])));
    }
    const bool is_dithered = pixels.rgba.size() > largest_sprite_sheet && 2 * runs > pixels.rgba.size();
    return texels.size() <= most_shades || (hues.size() > 1 && !is_dithered);
}

}  // namespace

const std::vector<std::string_view>& codec_choices() {
    static const std::vector<std::string_view> choices = [] {
        std::vector<std::string_view> words{"auto", "none", "astc"};
        for (const Codec& codec : codecs()) {
            if (codec.can_encode() && codec.is_compressed()) words.push_back(codec.name);
        }
        return words;
    }();
    return choices;
}

const Codec* forced_codec(const TextureRecipe& recipe) {
    return find_codec(recipe.codec == "astc" ? "astc4x4" : recipe.codec);
}

bool takes_hdr(const TextureRecipe& recipe, bool is_hdr) {
    const Codec* forced = forced_codec(recipe);
    // ASTC is asked for because of the device, which is no reason to clip a sky.
    if (forced && !recipe.codec.starts_with("astc")) return forced->is_hdr();
    return is_hdr &&
           (recipe.usage == TextureUsage::color || (recipe.usage == TextureUsage::data && recipe.free_layout));
}

bool keeps_hdr_alpha(const TextureRecipe& recipe) {
    const Codec* forced = forced_codec(recipe);
    return !(forced && forced->is_hdr()) && (recipe.alpha_is_opacity || recipe.usage == TextureUsage::data);
}

bool is_flat_art(const Pixels& pixels) {
    return pixels.rgba.size() <= most_flat_texels && (is_made_of_stripes(pixels) || has_few_colors(pixels));
}

std::vector<Candidate> codec_candidates(const TextureRecipe& recipe, const ImageTraits& image) {
    const bool has_one_channel = recipe.usage == TextureUsage::scalar ||
                                 (recipe.usage == TextureUsage::data && recipe.free_layout && image.is_grey);
    const bool is_normal = recipe.usage == TextureUsage::normal;
    const Codec* plain = find_codec(image.is_hdr ? "rgba16f" : has_one_channel ? "r8" : is_normal ? "rg8" : "rgba8");
    if (const Codec* forced = forced_codec(recipe)) return {{forced->is_hdr() == image.is_hdr ? forced : plain}};

    const std::size_t texels = std::size_t{image.width} * image.height;
    const bool needs_stretch = recipe.whole_blocks && (image.width % 4 != 0 || image.height % 4 != 0);
    const bool prefers_exact = texels <= modest_texels || recipe.interface_art || image.is_flat_art;
    if (recipe.codec == "none" || texels <= small_texels || (needs_stretch && prefers_exact)) return {{plain}};
    // BC6H has no alpha, and no sign, which numbers may need.
    const bool fits_bc6h = recipe.usage == TextureUsage::color && !(image.has_alpha && keeps_hdr_alpha(recipe));
    if (image.is_hdr) return {{fits_bc6h ? find_codec("bc6h") : plain}};

    const Codec* usual = find_codec(has_one_channel ? "bc4" : is_normal ? "bc5" : "bc7");
    if (recipe.cube) return {{usual}};  // Its first face would decide for all.
    if (image.is_flat_art)
        return texels <= modest_texels ? std::vector<Candidate>{{plain}}
                                       : std::vector<Candidate>{{usual, no_error}, {plain}};
    std::vector<Candidate> candidates;
    // BC1 has one line of colours for a block, which unrelated values must not share.
    if (recipe.usage == TextureUsage::color && !image.has_alpha)
        candidates.push_back({find_codec("bc1"), unseen_error});
    if (prefers_exact) candidates.push_back({usual, recipe.interface_art ? unseen_error : visible_error});
    candidates.push_back({prefers_exact ? plain : usual});
    return candidates;
}

}  // namespace kiln::offline
