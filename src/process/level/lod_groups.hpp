#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// One thing at several levels of detail, with the instances that each level shows.
struct LodSet {
    struct Level : LodGroup::Level {
        std::vector<std::uint32_t> instances = {};
    };

    std::vector<Level> levels;  ///< The finest first. Any may be empty.
    bool by_name = false;
};

struct LodSets {
    std::vector<LodSet> sets;
    std::vector<std::uint32_t> surplus;  ///< Instances of the coarser levels of a set that lies inside another.
};

/// Finds the scene's LOD groups, and the nodes that are named as levels. No instance is listed twice.
LodSets find_lod_sets(const SceneBase& scene, std::span<const RawInstance> instances, Warnings& warnings);

/// Returns "Rock" for "Rock_LOD0", and any other name as it is.
std::string_view without_lod_suffix(std::string_view name);

}  // namespace kiln::offline
