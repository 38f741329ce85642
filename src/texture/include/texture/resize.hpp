#pragma once

#include "kiln/material.hpp"
#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

struct ResizeOptions {
    bool srgb = false;            ///< Colours are decoded, and averaged as light. HDR texels are linear already.
    bool weigh_by_alpha = false;  ///< The colour of transparent texels does not bleed into visible ones.
    /// What lies beyond the edges, as for a sampler.
    Wrap wrap_u = Wrap::clamp;
    Wrap wrap_v = Wrap::clamp;
};

/// Resamples with a Lanczos filter that is kept from ringing, in parallel and in the image's own buffer.
void resize(Pixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options = {});
void resize(HdrPixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options = {});

/// The same into a new image.
Pixels resized(const Pixels& pixels, std::uint32_t width, std::uint32_t height, const ResizeOptions& options);

struct Extent {
    std::uint32_t width, height;

    bool operator==(const Extent&) const = default;
};

/// Returns the size, shrunk in proportion if a side exceeds `largest_side`. No side falls below 1.
Extent fit_within(std::uint32_t width, std::uint32_t height, std::uint32_t largest_side);

}  // namespace kiln::offline
