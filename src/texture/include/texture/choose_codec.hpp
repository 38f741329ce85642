// Which codec an image gets.
#pragma once

#include "texture/gpu_texture.hpp"

namespace kiln::offline {

/// The words for TextureRecipe::codec: auto, none, astc, and the name of each codec that has an encoder.
const std::vector<std::string_view>& codec_choices();

/// Returns the one codec that a recipe forces, or null if the choice is left to kiln.
const Codec* forced_codec(const TextureRecipe& recipe);

/// Whether the texture holds half floats. `is_hdr` is about its image.
bool takes_hdr(const TextureRecipe& recipe, bool is_hdr);

/// Whether an HDR image keeps its alpha, which takes rgba16f. Otherwise nothing shows that alpha, or BC6H is forced.
bool keeps_hdr_alpha(const TextureRecipe& recipe);

/// Whether an image is a palette of swatches and gradients, or pixel art. Such an image's colours were picked one by
/// one, and a whole surface shows a single texel, so any error is seen.
bool is_flat_art(const Pixels& pixels);

/// A limit on the error of a texture's largest level, in steps of 1/255.
struct Tolerance {
    float rms;
    float peak;
};

/// An error beyond this is taken to be visible. The first number is 33 dB.
inline constexpr Tolerance visible_error{5.7F, 96};

struct Candidate {
    const Codec* codec;
    std::optional<Tolerance> tolerance = {};  ///< The last candidate has none.
};

/// What the choice needs to know of an image.
struct ImageTraits {
    std::uint32_t width;  ///< Of the texture, before any stretching to whole blocks.
    std::uint32_t height;
    bool is_hdr = false;
    bool has_alpha = false;
    bool is_grey = false;
    bool is_flat_art = false;
};

/// Returns the codecs to try in turn; the first that keeps within its tolerance is taken. If the texture must be
/// stretched for one of them, all have blocks of the same size.
std::vector<Candidate> codec_candidates(const TextureRecipe& recipe, const ImageTraits& image);

}  // namespace kiln::offline
