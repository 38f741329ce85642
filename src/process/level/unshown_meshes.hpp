#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace kiln::offline {

/// Spares the later passes the meshes that have lost their instances. Those stay, empty, until drop_unused().
template <class StageMesh>
void empty_unshown_meshes(SceneOf<StageMesh>& scene) {
    std::vector<bool> is_shown(scene.meshes.size(), false);
    for (const RawInstance& instance : scene.instances) is_shown[instance.mesh] = true;
    for (std::size_t i = 0; i < is_shown.size(); ++i) {
        if (!is_shown[i]) scene.meshes[i] = {};
    }
}

}  // namespace kiln::offline
