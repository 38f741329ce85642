#pragma once

#include <functional>

#include "texture/resize.hpp"

namespace kiln::offline {

/// Only `filter` and `levels` apply to an HDR image.
struct MipOptions {
    ResizeOptions filter = {};
    /// The texels are normals, and get unit length in every level.
    bool renormalize = false;
    /// Every level's colours are multiplied by its alpha, as light if they are sRGB.
    bool premultiply = false;
    /// In every level, the same share of this channel's values reaches `cutoff` as in the image.
    std::optional<std::size_t> alpha_test_channel = {};
    unsigned cutoff = alpha_test_cutoff;
    std::uint32_t levels = UINT32_MAX;  ///< The most that are made. 1 means no mips.
    /// If given, takes over the texels of the largest level, which then stay where `visit` saw them.
    Buffer<Texel>* kept_top = nullptr;
};

/// Calls `visit` with each mip level in turn, from `width` by `height` down to one texel. The image is first resized
/// if it has another size. A level lives only for the duration of its call, because the next is made in its place.
void generate_mips(Pixels pixels, std::uint32_t width, std::uint32_t height, const MipOptions& options,
                   const std::function<void(const Pixels&)>& visit);
void generate_mips(HdrPixels pixels, std::uint32_t width, std::uint32_t height, const MipOptions& options,
                   const std::function<void(const HdrPixels&)>& visit);

}  // namespace kiln::offline
