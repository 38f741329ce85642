#pragma once

#include "base/diagnostics.hpp"
#include "texture/gpu_texture.hpp"
#include "texture/image_info.hpp"

namespace kiln::offline {

/// Warns of a visible error in a texture, and of whatever it lacks of its image. `name` is the image's.
void warn_of_losses(std::string_view name, const ImageInfo& image, const TextureRecipe& recipe,
                    const ImageInfo& texture, Warnings& warnings);

}  // namespace kiln::offline
