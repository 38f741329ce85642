#include "texture/gpu_texture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/diagnostics.hpp"
#include "base/discard.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/trace.hpp"
#include "texture/container.hpp"
#include "texture/cube_map.hpp"
#include "texture/decode_hdr.hpp"
#include "texture/image_file.hpp"
#include "texture/resize.hpp"
#include "texture_encoder.hpp"

namespace kiln::offline {
namespace {

float byte_as_number(std::size_t byte, bool srgb) {
    const double value = static_cast<double>(byte) / 255;
    return static_cast<float>(!srgb              ? value
                              : value <= 0.04045 ? value / 12.92
                                                 : std::pow((value + 0.055) / 1.055, 2.4));
}

void decode_srgb(Pixels& pixels) {
    std::array<std::uint8_t, 256> linear{};
    for (std::size_t i = 0; i < linear.size(); ++i)
        linear[i] = static_cast<std::uint8_t>(std::lround(255 * byte_as_number(i, true)));
    parallel_for(pixels.rgba.size(), [&](std::size_t i) {
        for (std::size_t k = 0; k < alpha_channel; ++k) pixels.rgba[i][k] = linear[pixels.rgba[i][k]];
    });
}

/// Puts the values that a shader reads where it expects them, and clears what would only cost a codec precision.
void arrange_channels(Pixels& pixels, const TextureRecipe& recipe) {
    if (recipe.usage == TextureUsage::scalar) {
        parallel_for(pixels.rgba.size(), [&](std::size_t i) {
            const std::uint8_t stored = pixels.rgba[i][recipe.channel];
            const auto value = static_cast<std::uint8_t>(recipe.inverts ? 255 - stored : stored);
            pixels.rgba[i] = {value, value, value, 255};
        });
    } else if (recipe.usage != TextureUsage::normal) {
        return;
    } else if (pixels.has_alpha) {
        parallel_for(pixels.rgba.size(), [&](std::size_t i) { pixels.rgba[i][alpha_channel] = 255; });
    }
    pixels.has_alpha = false;
}

/// Each decodes a file and brings its texels into the form that the texture has. A failure fills in `cause`.
bool load_image(std::span<const char> content, const TextureRecipe& recipe, const DecodeOptions& options,
                Pixels& pixels) {
    const TraceSpan span("decode");
    std::optional<Pixels> decoded = decode_image(content, options);
    if (!decoded) return false;
    pixels = std::move(*decoded);
    const Codec* forced = forced_codec(recipe);
    const bool has_srgb_form =
        recipe.usage == TextureUsage::color && (!forced || forced->is_hdr() || forced->channels >= 3);
    if (recipe.srgb && !has_srgb_form) decode_srgb(pixels);
    arrange_channels(pixels, recipe);
    return true;
}

bool load_image(std::span<const char> content, const TextureRecipe& recipe, DecodeOptions options, HdrPixels& pixels) {
    const bool reads_all = recipe.usage == TextureUsage::color || recipe.usage == TextureUsage::data;
    if (const std::optional<ImageSize> size = image_size(content); size && size->is_hdr && reads_all) {
        const TraceSpan span("decode");
        options.is_data = recipe.usage == TextureUsage::data;
        std::optional<HdrPixels> decoded = decode_hdr_image(content, options);
        if (decoded) pixels = std::move(*decoded);
        return decoded.has_value();
    }
    Pixels bytes;
    if (!load_image(content, recipe, options, bytes)) return false;
    std::array<std::uint16_t, 256> halves{};
    for (std::size_t i = 0; i < halves.size(); ++i)
        halves[i] = to_half(byte_as_number(i, recipe.srgb && recipe.usage == TextureUsage::color));
    pixels = {bytes.width, bytes.height, Buffer<HalfTexel>(bytes.rgba.size()), bytes.has_alpha};
    parallel_for(bytes.rgba.size(), [&](std::size_t i) {
        pixels.rgb[i] = {halves[bytes.rgba[i][0]], halves[bytes.rgba[i][1]], halves[bytes.rgba[i][2]]};
    });
    return true;
}

ImageTraits traits_of(const HdrPixels& pixels, Extent size, const TextureRecipe& /*recipe*/) {
    return {.width = size.width, .height = size.height, .is_hdr = true, .has_alpha = pixels.has_alpha};
}

ImageTraits traits_of(const Pixels& pixels, Extent size, const TextureRecipe& recipe) {
    const auto is_grey = [](const Texel& t) { return t[0] == t[1] && t[1] == t[2] && t[alpha_channel] == 255; };
    const bool may_be_flat = recipe.codec == "auto" && !recipe.cube && size.width == pixels.width &&
                             size.height == pixels.height &&
                             (recipe.usage == TextureUsage::color || recipe.usage == TextureUsage::data);
    return {.width = size.width,
            .height = size.height,
            .has_alpha = pixels.has_alpha,
            .is_grey = recipe.usage == TextureUsage::data && std::ranges::all_of(pixels.rgba, is_grey),
            .is_flat_art = may_be_flat && is_flat_art(pixels)};
}

/// A palette of 16 KB would take megabytes as a texture with the same colours.
bool is_better_as_png(std::span<const char> content, const ImageTraits& traits, const TextureRecipe& recipe) {
    constexpr std::size_t least_saving = std::size_t{256} << 10, least_ratio = 32;
    const std::size_t uncompressed = std::size_t{traits.width} * traits.height * sizeof(Texel);
    return recipe.may_keep_png && traits.is_flat_art && !recipe.premultiply && uncompressed > least_saving &&
           uncompressed >= least_ratio * content.size() && image_extension(content, "") == ".png";
}

Pixels panorama_face(const Pixels& panorama, std::uint32_t face, std::uint32_t side, const TextureRecipe& recipe) {
    return cube_face(panorama, face, side, recipe.panorama_space, recipe.srgb);
}

HdrPixels panorama_face(const HdrPixels& panorama, std::uint32_t face, std::uint32_t side,
                        const TextureRecipe& recipe) {
    return cube_face(panorama, face, side, recipe.panorama_space);
}

[[noreturn]] void refuse_cube(std::string message) {
    throw Failure({Code::texture_invalid, std::move(message),
                   "a cube map takes one panorama that is twice as wide as high, or six square faces of one size whose "
                   "names end in px, nx, py, ny, pz and nz"});
}

CookedTexture in_container(EncodedTexture texture, const TextureRecipe& recipe, std::uint64_t key, LevelBytes bytes) {
    texture.key = key;
    return {TextureOutcome::written,
            recipe.container == Container::dds ? write_dds(texture, bytes) : write_ktx2(texture, recipe.zstd, bytes)};
}

template <class Image>
CookedTexture encode_source(const TextureSource& source, const TextureRecipe& recipe, std::uint64_t key,
                            const TextureProgress& progress) {
    CookedTexture failed;
    const DecodeOptions decoding{!recipe.srgb, &failed.cause, keeps_hdr_alpha(recipe), source.is_disposable};
    Image image;
    if (!load_image(source.files[0], recipe, decoding, image)) return failed;
    const std::uint32_t width = image.width, height = image.height;
    const bool is_panorama = recipe.cube && source.files.size() == 1;
    if (recipe.cube && width != (is_panorama ? 2 * height : height))
        refuse_cube(fmt::format("the {} is {} by {} pixels", is_panorama ? "image" : "+X face", width, height));
    const std::uint32_t side = (width + 15) / 16 * 4;  // A quarter of the horizon, in whole blocks.
    const Extent size =
        is_panorama ? fit_within(side, side, recipe.max_side) : fit_within(width, height, recipe.max_side);
    const ImageTraits traits = traits_of(image, size, recipe);
    if (is_better_as_png(source.files[0], traits, recipe)) return {TextureOutcome::png_kept};
    if (source.files.size() == 1 && source.release) {
        discard(source.files[0]);  // A freed Buffer alone would keep its pages for reuse.
        source.release();
    }

    TextureEncoder encoder(recipe, traits, progress);
    if (is_panorama) {
        for (std::uint32_t face = 0; face < 6; ++face) encoder.add_face(panorama_face(image, face, side, recipe));
        image = {};
    } else {
        if (recipe.bottom_up) reverse_rows(image);
        encoder.add_face(std::move(image));
    }
    for (std::size_t face = 1; face < source.files.size(); ++face) {
        Image next;
        if (!load_image(source.files[face], recipe, decoding, next)) return failed;
        if (next.width != width || next.height != height) {
            refuse_cube(fmt::format("the {}{} face is {} by {} pixels, and the +X face {} by {}", "+-"[face % 2],
                                    "XYZ"[face / 2], next.width, next.height, width, height));
        }
        encoder.add_face(std::move(next));
    }
    return in_container(encoder.finish(), recipe, key, LevelBytes::discard);
}

bool needs_reversing(const EncodedTexture& texture, const TextureRecipe& recipe) {
    return texture.faces == 1 && texture.bottom_up != recipe.bottom_up;
}

CookedTexture repack(std::span<const char> content, const TextureRecipe& recipe, std::uint64_t key) {
    EncodedTexture texture = parse_texture(content).value();
    if (!recipe.mips) {
        std::vector<EncodedLevel> tops;
        tops.reserve(texture.faces);
        for (std::size_t face = 0; face < texture.faces; ++face) tops.push_back(texture.level(face, 0));
        texture.levels = std::move(tops);
    }
    if (needs_reversing(texture, recipe)) texture = with_rows_reversed(texture).value();
    const bool has_srgb_form = texture.codec->channels >= 3 && !texture.codec->is_hdr();
    texture.srgb = recipe.usage == TextureUsage::color && recipe.srgb && has_srgb_form;
    return in_container(std::move(texture), recipe, key, LevelBytes::keep);
}

}  // namespace

std::string_view extension_of(Container container) {
    return container == Container::dds ? ".dds" : ".ktx2";
}

Treatment treatment_of(std::span<const char> content, const TextureRecipe& recipe) {
    const std::string extension = image_extension(content, "").value_or("");
    if (extension != ".dds" && extension != ".ktx2") return Treatment::encode;
    const bool is_in_container = extension == extension_of(recipe.container);
    const std::optional<EncodedTexture> texture = parse_texture(content);
    if (!texture) {
        // An array or an unknown format may be right for the game. A damaged file is refused as it is decoded.
        const Result<TextureFile> view = TextureFile::open(std::as_bytes(content));
        const bool is_whole = view || view.error().code == ErrorCode::unsupported;
        return is_whole && is_in_container && !recipe.bottom_up ? Treatment::copy : Treatment::encode;
    }

    const Codec& codec = *texture->codec;
    const bool suits = (recipe.codec == "auto" || forced_codec(recipe) == &codec) &&
                       (texture->premultiplied || !recipe.premultiply) &&
                       std::max(texture->levels[0].width, texture->levels[0].height) <= recipe.max_side &&
                       (texture->faces == 6 || !recipe.cube) &&
                       (recipe.container == Container::dds ? fits_dds(codec) : fits_ktx2(codec));
    const bool reverses = needs_reversing(*texture, recipe);
    if (!suits || (reverses && !with_rows_reversed(*texture))) return Treatment::encode;
    // A KTX2 file may have Zstandard where the game expects none, or the reverse.
    const bool is_right =
        is_in_container && extension == ".dds" && !reverses && (recipe.mips || texture->level_count() == 1);
    return is_right ? Treatment::copy : Treatment::repack;
}

std::uint64_t texture_key(std::uint64_t source_hash, const TextureRecipe& recipe, Treatment treatment) {
    const TextureRecipe& r = recipe;
    std::string text = fmt::format("{} {} {} {} {} {}", source_hash, extension_of(r.container), r.zstd, r.bottom_up,
                                   r.mips, r.usage == TextureUsage::color && r.srgb);
    if (treatment != Treatment::encode) return hash_bytes(text);
    const auto number = [](auto value) { return static_cast<int>(value); };
    text += fmt::format(" {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", number(r.usage), r.srgb, r.channel,
                        r.inverts, r.alpha_is_opacity, r.premultiply, r.cutoff, r.free_layout, r.cube,
                        number(r.panorama_space), number(r.wrap_u), number(r.wrap_v), r.max_side, r.whole_blocks,
                        r.interface_art, r.codec, number(r.effort));
    if (r.may_keep_png) text += " png";
    for (const Codec& codec : codecs()) {
        const Codec* forced = forced_codec(recipe);
        if (codec.can_encode() && (!forced || forced == &codec))
            text += fmt::format(" {}{}", codec.name, codec.revision);
    }
    return hash_bytes(text);
}

CookedTexture cook_texture(const TextureSource& source, const TextureRecipe& recipe, std::uint64_t key,
                           const TextureProgress& progress) {
    const std::span<const char> first = source.files[0];
    if (source.files.size() == 1 && treatment_of(first, recipe) != Treatment::encode) return repack(first, recipe, key);
    const std::optional<ImageSize> size = image_size(first);
    return takes_hdr(recipe, size && size->is_hdr) ? encode_source<HdrPixels>(source, recipe, key, progress)
                                                   : encode_source<Pixels>(source, recipe, key, progress);
}

}  // namespace kiln::offline
