#pragma once

#include <string_view>
#include <vector>

#include "kiln/mesh.hpp"
#include "scene/cooked_scene.hpp"

namespace kiln::offline {

/// Where each of a welded mesh's arrays goes in an interleaved vertex.
struct VertexLayout {
    struct Element {
        VertexAttribute attribute;
        const void* values;
    };
    std::vector<Element> elements;
    std::uint32_t stride = 0;
    std::vector<Buffer<char>> packed;  ///< The values that the mesh does not hold as they are stored.
};

/// Returns the format of joint indices, which is the same for all of a model's meshes.
VertexFormat joint_format_of(const CookedScene& scene);

/// Returns the lossless layout, with `influence_sets` sets of four joints and weights.
VertexLayout layout_of(const CookedMesh& mesh, VertexFormat joint_format, std::size_t influence_sets);

/// 2 where the vertices allow. Index 0xFFFF is never used, because a GPU may take it to restart a strip.
std::uint32_t index_size_of(const CookedMesh& mesh);

/// The full mesh's, then those of its levels of detail.
std::size_t index_bytes_of(const CookedMesh& mesh);

}  // namespace kiln::offline
