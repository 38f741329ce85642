// The shipping options, and the passes that apply them.
#pragma once

#include "base/report.hpp"
#include "cook/options.hpp"
#include "process/passes.hpp"

namespace kiln::offline {

struct Shipping {
    VertexSpec vertex;
    std::size_t lods = 0;
    bool meshlets = false;
    bool compress = false;
};

/// Returns the options, with the preset's value for each that was not given.
Shipping shipping_of(const CookOptions& options);

/// Makes authored levels of detail the levels of meshes or, for a format that has none, keeps the finest and warns.
void settle_authored_lods(SceneOf<OrderedMesh>& scene, std::vector<RawClip>& clips, const CookOptions& options,
                          Warnings& warnings);

/// Rounds the vertices, and adds levels of detail and meshlets.
void ship_meshes(CookedScene& scene, const Shipping& shipping, Report& report);

}  // namespace kiln::offline
