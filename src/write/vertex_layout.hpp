#pragma once

#include <string_view>
#include <vector>

#include "kiln/mesh.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {

/// Where each of a welded mesh's arrays goes in an interleaved vertex.
struct VertexLayout {
    struct Element {
        VertexAttribute attribute;
        const void* values;
    };
    std::vector<Element> elements;
    std::uint32_t stride = 0;
};

VertexLayout layout_of(const Mesh& mesh);

void interleave(const VertexLayout& layout, std::size_t vertex_count, char* out);

/// 2 where the vertices allow. Index 0xFFFF is never used, because a GPU may take it to restart a strip.
std::uint32_t index_size_of(const Mesh& mesh);

void write_indices(const Mesh& mesh, char* out);

}  // namespace kiln::offline
