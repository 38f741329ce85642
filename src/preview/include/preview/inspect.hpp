#pragma once

#include <filesystem>
#include <functional>

#include "base/report.hpp"
#include "cook/options.hpp"
#include "export/glb.hpp"
#include "import/cooked.hpp"
#include "scene/joint_match.hpp"
#include "texture/image_info.hpp"

namespace kiln::offline {

/// Opens and verifies report.source if it is a cooked file, and otherwise cooks it in memory. The paths of a source's
/// external images then say where they were found.
Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report);

struct DescribedImage {
    std::string path;
    std::optional<ImageInfo> info = {};  ///< Unless the file is missing, unreadable or no image.
};

struct Inspection {
    Cooked cooked;
    std::vector<DescribedImage> images;        ///< The model's.
    std::optional<DescribedImage> lone_image;  ///< The file is an image, and the rest is empty.
};

/// Shows `visit` a cooked file, or what a source would cook to with its textures. Does not throw.
Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Inspection&)>& visit);

/// Cooks a source's clips in memory for options.skeleton, and shows `visit` how the joints matched. Does not throw.
Report inspect_match(const std::filesystem::path& file, const CookOptions& options,
                     const std::function<void(const JointMatch&)>& visit);

}  // namespace kiln::offline
