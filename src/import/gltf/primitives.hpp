#pragma once

#include "gltf/accessors.hpp"

namespace kiln::offline::gltf {

struct Joined {
    Mesh mesh;                    ///< Its targets' morphs count from 0.
    std::vector<int> materials;   ///< For each slot, the file's material or -1.
    std::size_t joint_count = 0;  ///< How many its weights need.
};

/// One mesh from all the primitives that have triangles. Weights are read only if it is `skinned`.
Joined join_primitives(const tinygltf::Mesh& from, bool skinned, Accessors& accessors, Warnings& warnings);

}  // namespace kiln::offline::gltf
