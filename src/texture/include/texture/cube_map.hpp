#pragma once

#include "kiln/file.hpp"
#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// Projects an equirectangular panorama onto one face of a cube map: +X, -X, +Y, -Y, +Z or -Z. A game that samples the
/// cube with a direction in `space` sees the panorama upright and not mirrored, and sees its centre along +Z in d3d,
/// -Z in gltf and opengl, and -Y in d3d_z_up. A `side` of a quarter of the panorama's width keeps its detail.
/// Every API takes a face with its top row first.
Pixels cube_face(const Pixels& panorama, std::uint32_t face, std::uint32_t side, Space space, bool srgb);
HdrPixels cube_face(const HdrPixels& panorama, std::uint32_t face, std::uint32_t side, Space space);

}  // namespace kiln::offline
