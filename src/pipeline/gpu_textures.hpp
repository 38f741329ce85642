#pragma once

#include <functional>
#include <map>

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"
#include "texture/gpu_texture.hpp"

namespace kiln::offline {

/// Turns a scene's images into DDS files, one for each way in which an image is used.
class GpuTextures {
public:
    /// `earlier(path)` gives the file that this version of kiln has already written there, or no bytes.
    explicit GpuTextures(std::function<Buffer<char>(const std::string&)> earlier) : earlier_(std::move(earlier)) {}

    /// Points each texture at a DDS image, which it adds to the scene. `about` has the warnings of each image.
    /// It may be called again once materials have changed.
    void convert(Scene& scene, std::vector<Warnings>& about);

    /// The paths of those that it had to encode.
    std::vector<std::string> encoded;

private:
    /// An image of the source, and what it is taken to hold.
    using Use = std::pair<std::uint32_t, Content>;

    std::function<Buffer<char>(const std::string&)> earlier_;
    std::map<std::string, std::uint32_t> sources_;  ///< By their own paths, and those of the files made from them.
    std::map<Use, std::uint32_t> made_;
};

}  // namespace kiln::offline
