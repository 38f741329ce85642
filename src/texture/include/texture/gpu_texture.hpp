#pragma once

#include "texture/pixels.hpp"

namespace kiln::offline {

/// What an image holds, which decides how it is filtered and compressed.
enum class Content : std::uint8_t {
    surface_color,  ///< sRGB, whose alpha is opacity.
    color,          ///< sRGB, whose alpha is some other number.
    normals,
    red,
    green_and_blue,  ///< Two numbers.
    opacity,         ///< Alpha if the image has any, or else its brightness.
    transparency,    ///< The reverse of alpha if the image has any, or else its brightness.
};

/// A DDS file with every mip level: BC5 for normals, BC4 for one number, and BC1 or BC3 for the rest. The sides grow to
/// multiples of four, as Direct3D 11 demands. In each level, as much passes an alpha test at one half as in the image.
Buffer<char> encode_dds(Pixels pixels, Content content, std::uint64_t key = 0);

}  // namespace kiln::offline
