#pragma once

#include <map>
#include <memory>
#include <string>

#include "preview/preview.hpp"
#include "texture/codec.hpp"

namespace kiln::viewer {

struct DecodedImage {
    offline::Pixels pixels;                          ///< For a DDS or KTX2 file, the top level.
    std::optional<offline::EncodedTexture> encoded;  ///< That file's levels, which may point into Preview::images.

    /// Whether the texture on the GPU starts with the image's bottom row.
    bool bottom_up() const { return encoded && encoded->bottom_up; }

    /// Returns the texture's size on the GPU, including its mip levels.
    std::size_t gpu_bytes() const;
};

/// Returns a copy, scaled down if necessary so that neither dimension exceeds `side`.
offline::Pixels downscaled(const offline::Pixels& pixels, std::uint32_t side);

/// A preview with its images decoded. Loading one needs no graphics context, so any thread can do it.
struct Asset {
    offline::Preview preview;
    std::map<std::string, DecodedImage, std::less<>> images;  ///< Keyed by Texture::path.
};

struct LoadResult {
    std::unique_ptr<Asset> asset;  ///< Null if loading failed. The report says why.
    offline::Report report;
    std::vector<offline::Dependency> dependencies;
    bool only_clips = false;
};

LoadResult load_asset(const std::filesystem::path& file, const offline::PreviewOptions& options);

}  // namespace kiln::viewer
