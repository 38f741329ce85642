// What the options and the [[image]] rules of kiln.toml ask of one image.
#pragma once

#include "cook/options.hpp"
#include "inputs/inputs.hpp"
#include "material/gpu_textures.hpp"

namespace kiln::offline {

/// The words of each setting, in the order of its enumeration.
extern const std::vector<std::string_view> textures_words, effort_words, image_role_words, wrap_words;

/// Each throws with what is wrong with the value.
std::uint32_t checked_max_size(double texels);
double checked_cutoff(double alpha);
void check_image_rule(const Rule& rule);

/// Returns why the settings contradict each other, or an empty string.
std::string image_conflict(const ImageSettings& settings);

/// Returns the options' settings under the rules for the image at this path, whose folder must be real.
ImageSettings image_settings(const CookOptions& options, const std::filesystem::path& image, Report& report);

/// Whether a cook's answer from the [[image]] rules would be another now.
bool is_outdated(const RuleAnswer& answer, const Rules& rules);

/// Returns the part of a recipe that the settings decide, or nothing if the image is to be copied. An image on its own
/// has no material to decide the rest, so its recipe is complete. Throws if the settings contradict each other.
std::optional<TextureRecipe> recipe_from(const ImageSettings& settings, const CookOptions& options, Space space,
                                         bool on_its_own);

/// Gives the recipes for the images of report.source. The arguments must outlive the result.
GpuTextures::RecipeOf material_recipes(const CookOptions& options, Space space, Inputs& inputs, Report& report);

}  // namespace kiln::offline
