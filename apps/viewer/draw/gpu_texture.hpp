#pragma once

#include "draw/gl.hpp"
#include "stage/asset.hpp"

namespace kiln::viewer {

/// With mipmaps that the driver makes.
GlTexture upload_pixels(const offline::Pixels& pixels, bool srgb);

/// A DDS file goes up as it is stored, with only the levels that it has.
GlTexture upload_picture(const Picture& picture, bool srgb);

}  // namespace kiln::viewer
