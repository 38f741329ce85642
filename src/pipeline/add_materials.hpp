#pragma once

#include "make_asset.hpp"

namespace kiln::offline {

/// Finds the images, brings the scene's materials and the XML into line with the user's edits, and adds the XML and
/// the images to the product.
void add_materials(Scene& scene, const Job& job, OutputFolder& folder, Inputs& inputs, Product& product,
                   Report& report);

}  // namespace kiln::offline
