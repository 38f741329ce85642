#pragma once

#include "draw/gl.hpp"
#include "stage/asset.hpp"

namespace kiln::viewer {

/// Uploads the pixels, and has the driver generate their mip levels.
GlTexture upload_pixels(const offline::Pixels& pixels, bool srgb);

/// Uploads a DDS or KTX2 file in its own codec where the driver has that codec, and with only the file's levels.
GlTexture upload_image(const DecodedImage& image, bool srgb);

}  // namespace kiln::viewer
