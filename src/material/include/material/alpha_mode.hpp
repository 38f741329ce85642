#pragma once

#include <functional>
#include <span>

#include "scene/material.hpp"

namespace kiln::offline {

class Memo;

/// Returns the bytes of a texture's image file, or none if the image was not found.
using ImageContent = std::function<std::span<const char>(const SceneTexture&)>;

/// Settles what a source left unsaid about alpha: the channel of each opacity and transparency map, and the alpha mode,
/// from the opacity and the texels. A cut-out becomes double-sided, since leaves, hair and fences are single cards.
/// `memo` keeps what the texels show for other models.
void decide_alpha_modes(std::span<SceneMaterial> materials, const ImageContent& content_of, Memo* memo = nullptr);
void decide_alpha_modes(std::span<SceneMaterial> materials, std::span<const Image> images, Memo* memo = nullptr);

}  // namespace kiln::offline
