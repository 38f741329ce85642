#pragma once

#include <filesystem>
#include <vector>

#include "base/inputs.hpp"
#include "pipeline/options.hpp"

namespace kiln::offline {

/// Gives each image its content and path, and applies the source's override file. The paths are those in the output
/// folder; if `inputs` has none, those of external images are where they lie. A bump map that turns out to hold normals
/// becomes a normal map. Returns what is wrong with each image, which matters only if it is still used in the end.
std::vector<Warnings> find_images(Scene& scene, const std::filesystem::path& source, const CookOptions& options,
                                  Inputs& inputs, Warnings& warnings);

/// Once every edit has had its say.
void warn_of_guessed_normal_maps(const Scene& scene, Warnings& warnings);

/// The file name that the source gives the image, without its folders.
std::string written_name(const Image& image);

/// In rising order.
std::vector<std::uint32_t> used_images(const Scene& scene);

}  // namespace kiln::offline
