#pragma once

#include <atomic>

#include "texture/choose_codec.hpp"
#include "texture/mips.hpp"

namespace kiln::offline {

/// Encodes a texture face by face. The first face's largest level decides the codec.
class TextureEncoder {
public:
    /// `traits` are those of the first face. The recipe and `progress` must outlive the encoder.
    TextureEncoder(const TextureRecipe& recipe, const ImageTraits& traits, const TextureProgress& progress);

    /// The channels must be arranged as the texture has them.
    void add_face(Pixels pixels);
    void add_face(HdrPixels pixels);

    /// The result may point into the encoder.
    EncodedTexture finish();

private:
    template <class Image>
    void add_levels(Image image);
    template <class T>
    bool try_level(std::span<const T> texels, std::uint32_t width, const Candidate& candidate, bool is_top);
    void add_alpha(HdrPixels alpha);
    MipOptions mip_options() const;
    unsigned measured_channels(const Codec& codec) const;
    bool is_srgb() const;

    const TextureRecipe& recipe_;
    const TextureProgress& progress_;
    std::vector<Candidate> candidates_;
    std::uint32_t width_, height_;
    EncodeOptions options_;
    EncodedTexture texture_{};
    std::vector<Buffer<Texel>> kept_tops_;
    EncodingError error_;
    std::atomic<std::uint64_t> texels_done_ = 0;
};

}  // namespace kiln::offline
