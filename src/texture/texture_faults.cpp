#include "texture/texture_faults.hpp"

#include <fmt/core.h>

#include "texture/choose_codec.hpp"

namespace kiln::offline {

void warn_of_losses(std::string_view name, const ImageInfo& image, const TextureRecipe& recipe,
                    const ImageInfo& texture, Warnings& warnings) {
    const Codec& codec = *texture.codec;
    const bool is_forced = forced_codec(recipe) != nullptr;
    const auto warn = [&](const std::string& loss, std::string_view way_out) {
        warnings.add({Code::texture_quality, fmt::format("as {}, {} {}", codec.name, name, loss),
                      fmt::format("{}, with --texture-codec or an [[image]] rule", way_out)});
    };
    if (const auto& error = texture.error;
        error && (error->rms > visible_error.rms || error->peak > visible_error.peak)) {
        warn(fmt::format("has a visible error: {:.1f} dB, and up to {:.0f} of 255", error->psnr(), error->peak),
             is_forced ? "set its codec to auto or none" : "set its codec to none");
    }
    const std::uint32_t needed = recipe.usage == TextureUsage::scalar   ? 1
                                 : recipe.usage == TextureUsage::normal ? 2
                                                                        : 3;
    if (is_forced && codec.channels < needed && !(recipe.usage == TextureUsage::data && recipe.free_layout))
        warn(codec.channels == 1 ? "keeps only its red" : "keeps only its red and green", "set its codec to auto");
    if (needed == 3 && !texture.opaque && codec.is_hdr() && !keeps_hdr_alpha(recipe))
        warn("loses its alpha",
             is_forced ? "set its codec to auto" : "for alpha in place of its range, set its codec to bc7");
    if (image.is_hdr && !codec.is_hdr() && recipe.usage == TextureUsage::color)
        warn("is clipped to the range from 0 to 1", "set its codec to auto or bc6h");
    if (recipe.whole_blocks && recipe.container == Container::dds &&
        (texture.width % codec.block.width != 0 || texture.height % codec.block.height != 0)) {
        warn("keeps its size, and Direct3D 11 refuses sides that are no multiples of 4", "set its codec to auto");
    }
}

}  // namespace kiln::offline
