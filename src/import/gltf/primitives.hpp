#pragma once

#include "gltf/accessors.hpp"

namespace kiln::offline::gltf {

struct MergedMesh {
    RawMesh mesh;                 ///< The morph indices of its targets start at 0.
    std::vector<Json> materials;  ///< The `material` property of each slot's primitive, which may be absent.
    std::size_t joint_count = 0;  ///< The highest joint index that the weights use, plus one.
};

/// False for points and lines, and for a primitive without positions.
bool has_triangles(const Json& primitive);

/// Merges a glTF mesh's triangle primitives into one mesh, with a material slot for each. Reads the skin weights only
/// if `skinned` is set.
MergedMesh merge_primitives(const Json& from, bool skinned, Accessors& accessors, const DracoMeshes& draco,
                            Budget& budget, Warnings& warnings);

}  // namespace kiln::offline::gltf
