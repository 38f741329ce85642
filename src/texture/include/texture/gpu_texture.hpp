// From image files to one DDS or KTX2 file.
#pragma once

#include <functional>

#include "kiln/file.hpp"
#include "kiln/material.hpp"
#include "texture/codec.hpp"

namespace kiln::offline {

/// What an image's texels hold. That decides which codecs suit it, and how its mip levels are filtered.
enum class TextureUsage : std::uint8_t {
    color,
    normal,
    scalar,  ///< One linear value, which the texture holds in red.
    data,    ///< Unrelated linear values, each in its own channel.
};

enum class Container : std::uint8_t { dds, ktx2 };

/// With the images' bytes, a recipe decides a texture's bytes. A new member gets a place in texture_key().
struct TextureRecipe {
    TextureUsage usage = TextureUsage::color;
    bool srgb = true;                   ///< Of the image. A texture that holds no colours stores them decoded.
    std::size_t channel = red_channel;  ///< Where the image has a scalar.
    bool inverts = false;               ///< The texture holds one minus the scalar.

    bool alpha_is_opacity = false;  ///< The colours of transparent texels are never seen.
    bool premultiply = false;
    /// The lowest value that passes an alpha test on a colour's alpha or on a scalar, or 0 if there is no such test.
    unsigned cutoff = 0;

    /// No material fixes the channels, so grey data takes only one, and data of high dynamic range keeps that range.
    bool free_layout = false;
    bool cube = false;  ///< From six faces, or from one panorama.
    Space panorama_space = Space::d3d;
    bool mips = true;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    std::uint32_t max_side = max_image_side;
    bool whole_blocks = true;    ///< Direct3D 11 needs the sides of a compressed texture to be multiples of 4.
    bool interface_art = false;  ///< Seen texel for texel: never stretched, and compressed only if that does not show.
    bool bottom_up = false;

    std::string codec = "auto";  ///< One of codec_choices().
    Effort effort = Effort::normal;
    Container container = Container::dds;
    bool zstd = false;
    bool may_keep_png = false;  ///< Where only a far larger texture would keep the colours exact.
};

std::string_view extension_of(Container container);

/// A DDS or KTX2 image keeps its blocks and mip levels, which its author chose, unless the recipe rules those out.
enum class Treatment : std::uint8_t {
    copy,    ///< The file is right as it is.
    repack,  ///< Only the container or the row order changes.
    encode,
};

Treatment treatment_of(std::span<const char> content, const TextureRecipe& recipe);

/// Hashes everything that decides a cooked texture's bytes. `source_hash` covers the image files.
std::uint64_t texture_key(std::uint64_t source_hash, const TextureRecipe& recipe, Treatment treatment);

struct TextureSource {
    std::vector<std::span<const char>> files;  ///< One, or a cube map's six faces in their stored order.
    /// Called once the files are decoded and certain to be replaced, so that their memory can be freed.
    std::function<void()> release = {};
    bool is_disposable = false;  ///< The files lie in Buffers that nobody reads afterwards, whatever the outcome.
};

enum class TextureOutcome : std::uint8_t { written, undecodable, png_kept };

struct CookedTexture {
    TextureOutcome outcome = TextureOutcome::undecodable;
    Buffer<char> file = {};
    std::string cause = {};  ///< Why an image cannot be decoded.
};

/// Takes the share of the work that is done. Several threads may call it at once.
using TextureProgress = std::function<void(float)>;

/// Throws if the files do not make a cube map.
CookedTexture cook_texture(const TextureSource& source, const TextureRecipe& recipe, std::uint64_t key,
                           const TextureProgress& progress = {});

}  // namespace kiln::offline
