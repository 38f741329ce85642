#pragma once

#include <map>
#include <memory>
#include <string>

#include "kiln/pose.hpp"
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

struct Asset;

/// A node that stands for another model.
struct Prop {
    std::uint32_t node;
    const Asset* asset;
};

/// A preview with its images decoded. Loading one needs no graphics context, so any thread can do it.
struct Asset {
    offline::Preview preview;
    std::map<std::string, DecodedImage, std::less<>> images;  ///< Keyed by Texture::path.
    Pose rest_pose;
    std::size_t index = 0;  ///< Numbers the assets of one load, from 0 for the one that was opened.
    float exposure = 0;     ///< See metered_exposure(). Only the asset that was opened has one.
    std::vector<Prop> props = {};
    /// In the asset that was opened: each model that it refers to, directly or not, once.
    std::vector<std::unique_ptr<Asset>> referenced = {};
};

struct LoadResult {
    std::unique_ptr<Asset> asset;  ///< Null if loading failed. The report says why.
    offline::Report report;
    std::vector<offline::Dependency> dependencies;
    bool only_clips = false;
};

/// Also loads the models that the file refers to. One that cannot be loaded is left out with a warning.
LoadResult load_asset(const std::filesystem::path& file, const offline::PreviewOptions& options);

}  // namespace kiln::viewer
