// Which of the savings a cook makes, and the passes that make them.
#pragma once

#include "pipeline/options.hpp"
#include "pipeline/report.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

struct Shipping {
    VertexSpec vertex;
    std::size_t lods = 0;
    bool meshlets = false;
    bool compress = false;
    Textures textures = Textures::copy;
};

/// The options, with the preset's value for each that was not given. Classic files take none of them.
Shipping shipping_of(const CookOptions& options);

/// Rounds the vertices, and adds levels of detail and meshlets. Comes after gather_joints().
void ship_meshes(Scene& scene, const Shipping& shipping, Report& report);

}  // namespace kiln::offline
