#pragma once

#include <filesystem>
#include <span>

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// Gives each image its content and path, or a warning. The paths are those in `output`; if that is empty, those of
/// external images are where they lie. A bump map that turns out to hold normals becomes a normal map.
void find_images(Scene& scene, const std::filesystem::path& source,
                 std::span<const std::filesystem::path> extra_folders, const std::filesystem::path& output,
                 Warnings& warnings);

}  // namespace kiln::offline
